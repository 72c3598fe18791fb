/** Places for agents that work at once. Unlike a plain limiter, a holder can step out while it waits for others. */
export class Slots {
  private readonly holders = new Set<unknown>();
  private readonly queue: { holder: unknown; admit(): void }[] = [];

  constructor(private readonly size: () => number) {}

  /** Resolves without a place if the signal fires first. */
  take(holder: unknown, signal: AbortSignal, place: "first" | "last" = "last"): Promise<void> {
    return new Promise((resolve) => {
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
      this.queue[place === "first" ? "unshift" : "push"]({ holder, admit });
      this.admitNext();
    });
  }

  /** Whether it held one. */
  give(holder: unknown): boolean {
    const held = this.holders.delete(holder);
    this.admitNext();
    return held;
  }

  private admitNext(): void {
    while (this.holders.size < this.size()) {
      const waiter = this.queue.shift();
      if (!waiter) return;
      this.holders.add(waiter.holder);
      waiter.admit();
    }
  }
}
