import type { Host } from "../base/host.ts";
import { assembleSquad, type Squad } from "../runner/squad.ts";
import type { Plugin } from "./plugin.ts";
import { ToolCalls } from "./tool-calls.ts";
import type { Tool } from "./tools/contract.ts";
import { runTool } from "./tools/index.ts";
import type { ToolContext } from "./tools/tool.ts";
import { Turns } from "./turns.ts";

/** All that an adapter calls once a conversation is under way. */
export class Core {
  readonly calls: ToolCalls;
  readonly turns: Turns;
  private readonly squad: Squad;

  constructor({ packageRoot, place, crew, faults }: Plugin, host: Host) {
    this.squad = assembleSquad(packageRoot, place, host, crew);
    this.calls = new ToolCalls(this.squad);
    this.turns = new Turns(this.squad, this.calls, faults);
  }

  async runTool(
    tool: Tool,
    input: unknown,
    context: Omit<ToolContext, "squad" | "session"> & { session: string },
  ): Promise<string> {
    const { squad } = this;
    return runTool(tool, input, { ...context, squad, session: await squad.sessions.get(context.session) });
  }

  close(): void {
    this.squad.workspaces.close();
    this.squad.teammates.close();
    this.squad.roster.close();
  }
}
