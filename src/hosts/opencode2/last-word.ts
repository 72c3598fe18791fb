import type { Plugin } from "../../plugin/plugin.ts";
import type { Agents } from "./agents.ts";
import type { Context, Registration } from "./context.ts";
import type { Providers } from "./providers.ts";

/** Transforms run in the order of their registration. These are registered once all plugins have loaded, the config's too. */
export class LastWord {
  private latest?: Promise<Registration[]>;
  private generation = 0;

  constructor(
    private readonly ctx: Context,
    private readonly plugin: Plugin,
    private readonly agents: Agents,
    private readonly providers: Providers,
  ) {}

  /** For hooks, since a first prompt overtakes the event that says that the plugins have loaded. */
  async taken(): Promise<void> {
    await (this.latest ?? this.take());
  }

  /** Again after each change of the plugins, which may have put the config's transforms behind ours. */
  async take(): Promise<void> {
    const earlier = this.latest ?? Promise.resolve([]);
    this.latest = earlier.then((old) => this.replace(old));
    await this.latest;
  }

  private async replace(old: Registration[]): Promise<Registration[]> {
    const { ctx, plugin, agents, providers } = this;
    const generation = this.generation + 1;
    // The old one stays until the new one is in place, so that no call in between sees roles that are not settled.
    const settling = ctx.agent.transform((editor) => {
      if (this.generation <= generation) agents.settle(editor);
    });
    this.generation = generation;
    const added = [await settling];
    if (Object.keys(plugin.crew.settings.providers).length > 0) {
      added.push(await ctx.provider.transform((editor) => providers.apply(editor)));
      await ctx.provider.list();
    }
    await Promise.all(old.map((one) => one.dispose()));
    await ctx.agent.list();
    plugin.faults.push(...providers.skipped.filter((fault) => !plugin.faults.includes(fault)));
    return added;
  }

  async dispose(): Promise<void> {
    await Promise.all((await (this.latest ?? [])).map((one) => one.dispose()));
  }
}
