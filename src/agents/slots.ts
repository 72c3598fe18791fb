import { type Release, tryLock } from "../base/lock.ts";
import { createStateFolder, type ProjectDirs } from "../base/project-dirs.ts";
import { statePath } from "../store/paths.ts";

const POLL_MS = 100;

/**
 * Places for agents that work at once, shared by all jobs and hosts of a worktree.
 * Unlike a plain limiter, a holder can step out while it waits for others.
 */
export class Slots {
  private readonly holders = new Map<unknown, Release>();
  private readonly queue: { holder: unknown; admit(): void; fail(error: unknown): void }[] = [];
  private poll?: NodeJS.Timeout;

  constructor(
    private readonly dirs: ProjectDirs,
    private readonly size: () => number,
  ) {}

  /** Resolves without a slot if the signal fires first. */
  take(holder: unknown, signal: AbortSignal, position: "first" | "last" = "last"): Promise<void> {
    return new Promise((resolve, fail) => {
      const leave = (): void => {
        const index = this.queue.findIndex((waiter) => waiter.admit === admit);
        if (index >= 0) this.queue.splice(index, 1);
        resolve();
      };
      const admit = (): void => {
        signal.removeEventListener("abort", leave);
        resolve();
      };
      if (signal.aborted) return resolve();
      signal.addEventListener("abort", leave, { once: true });
      this.queue[position === "first" ? "unshift" : "push"]({ holder, admit, fail });
      this.admitNext();
    });
  }

  /** Returns whether the session held a slot. */
  give(holder: unknown): boolean {
    this.holders.get(holder)?.();
    const held = this.holders.delete(holder);
    this.admitNext();
    return held;
  }

  private freeSlot(): Release | undefined {
    createStateFolder(this.dirs);
    for (let number = 0; number < this.size(); number++) {
      const release = tryLock(statePath(this.dirs, "slots", String(number)));
      if (release) return release;
    }
    return undefined;
  }

  private admitNext(): void {
    clearTimeout(this.poll);
    for (let waiter = this.queue[0]; waiter; waiter = this.queue[0]) {
      try {
        const release = this.freeSlot();
        if (!release) break;
        this.holders.set(waiter.holder, release);
        waiter.admit();
      } catch (error) {
        waiter.fail(error);
      }
      this.queue.shift();
    }
    // Another host process does not say when it frees a slot.
    if (this.queue.length > 0) this.poll = setTimeout(() => this.admitNext(), POLL_MS);
  }
}
