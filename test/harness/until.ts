import { setTimeout as delay } from "node:timers/promises";

type Truthy<T> = Exclude<T, false | 0 | "" | null | undefined>;

/** Polls until `check` gives something truthy, and returns that. `what` names the wait when it runs out. */
export async function until<T>(
  check: () => T | Promise<T>,
  what: string | (() => string) = String(check),
  timeoutMs = 30_000,
): Promise<Truthy<T>> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await check();
    if (value) return value as Truthy<T>;
    if (Date.now() > deadline) {
      throw new Error(`Waited ${timeoutMs} ms for ${typeof what === "string" ? what : what()}`);
    }
    await delay(25);
  }
}
