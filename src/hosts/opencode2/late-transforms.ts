import type { Context, Registration } from "./context.ts";

/** Transforms run in the order of their registration. These are registered once all plugins have loaded, the config's too. */
export class LateTransforms {
  private latest?: Promise<Registration[]>;
  private generation = 0;

  constructor(
    private readonly ctx: Context,
    private readonly add: (isLatest: () => boolean) => Promise<Registration[]>,
  ) {}

  /** For hooks, since a first prompt overtakes the event that says that the plugins have loaded. */
  async registered(): Promise<void> {
    await (this.latest ?? this.register());
  }

  /** Again after each change of the plugins, which may have put the config's transforms behind ours. */
  async register(): Promise<void> {
    const earlier = this.latest ?? Promise.resolve([]);
    this.latest = earlier.then((old) => this.replace(old));
    await this.latest;
  }

  private async replace(old: Registration[]): Promise<Registration[]> {
    const generation = ++this.generation;
    // The old ones stay until the new ones are in place, so that no call in between sees roles that are not settled.
    const added = await this.add(() => this.generation <= generation);
    await Promise.all(old.map((one) => one.dispose()));
    await this.ctx.agent.list();
    return added;
  }

  async dispose(): Promise<void> {
    await Promise.all((await (this.latest ?? [])).map((one) => one.dispose()));
  }
}
