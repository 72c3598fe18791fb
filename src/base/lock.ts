import { randomUUID } from "node:crypto";
import { unlinkSync, utimes, writeFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { codeOf, readJson, readText, statOf, unlessMissing, withFolder } from "./files.ts";

// A lock names its process, so a killed host frees it at once. The heartbeat covers a reused process id.
export const HEARTBEAT_MS = 2000;
const SILENCE_MS = 60_000;

export type Release = () => void;

interface Holder<Note> {
  note?: Note;
  alive: boolean;
  seenAtMs: number;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

export function holderOf<Note>(path: string): Holder<Note> | undefined {
  const seenAtMs = statOf(path)?.mtimeMs;
  if (seenAtMs === undefined) return undefined;
  const held = readJson<{ pid: number; note?: Note }>(path);
  const silentMs = Date.now() - seenAtMs;
  // An empty file is a lock whose holder is between creating and writing it.
  const alive = held ? isRunning(held.pid) && silentMs < SILENCE_MS : silentMs < HEARTBEAT_MS;
  return { note: held?.note, alive, seenAtMs };
}

/** `onLost` is called if another process has taken the lock over, as it may after a suspend. */
export function tryLock(path: string, note?: unknown, onLost?: () => void): Release | undefined {
  const content = JSON.stringify({ pid: process.pid, token: randomUUID(), note });
  try {
    withFolder(path, () => writeFileSync(path, content, { flag: "wx" }));
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    return clearAbandoned(path) ? tryLock(path, note, onLost) : undefined;
  }
  const isOurs = (): boolean => readText(path) === content;
  const heartbeat = setInterval(() => {
    if (isOurs()) return utimes(path, new Date(), new Date(), () => {});
    clearInterval(heartbeat);
    onLost?.();
  }, HEARTBEAT_MS).unref();
  return () => {
    clearInterval(heartbeat);
    if (isOurs()) unlessMissing(() => unlinkSync(path));
  };
}

/** Under a lock of its own, or two takers could each remove the lock that the other has just made. */
export function clearAbandoned(path: string): boolean {
  if (holderOf(path)?.alive) return false;
  const release = tryLock(`${path}.clearing`);
  if (release && holderOf(path)?.alive === false) unlinkSync(path);
  release?.();
  return release !== undefined;
}

/** Waits for as long as `patience` says: a number of milliseconds, or until a signal fires. */
export async function waitForLock(
  path: string,
  patience: number | AbortSignal,
  note?: unknown,
  onLost?: () => void,
): Promise<Release | undefined> {
  const startMs = Date.now();
  for (;;) {
    const release = tryLock(path, note, onLost);
    if (release || (typeof patience === "number" ? Date.now() - startMs >= patience : patience.aborted)) return release;
    await delay(10);
  }
}

/** For a few synchronous file operations that two processes must not interleave. */
export function exclusively<T>(path: string, work: () => T): T {
  const deadline = Date.now() + 10_000;
  let release = tryLock(path);
  while (!release) {
    if (Date.now() > deadline) throw new Error(`Another process does not let go of ${path}.`);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    release = tryLock(path);
  }
  try {
    return work();
  } finally {
    release();
  }
}
