import { EventEmitter, once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";

const MAX_START_MS = 3000;
/** From the host's event to where it waits for the shell, which raises none. */
const SETTLE_MS = 200;

/** The host (2.2.5) leaves a shell running if its session is interrupted while it starts, and a plugin cannot end one. */
export class ShellStarts {
  private readonly created = new EventEmitter();
  private readonly starting = new Map<string, Promise<void>>();

  expect(session: string): void {
    const start: Promise<void> = once(this.created, session, { signal: AbortSignal.timeout(MAX_START_MS) })
      .then(() => delay(SETTLE_MS))
      .catch(() => {})
      .finally(() => this.starting.get(session) === start && this.starting.delete(session));
    this.starting.set(session, start);
  }

  hear(session: string): void {
    this.created.emit(session);
  }

  /** Resolves once an interruption would end the session's shells. */
  async settled(session: string): Promise<void> {
    await this.starting.get(session);
  }
}
