import { giveMessagesToJob } from "../agents/user-messages.ts";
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

  constructor({ packageRoot, dirs, squadConfig, faults }: Plugin, host: Host) {
    this.squad = assembleSquad(packageRoot, dirs, host, squadConfig);
    this.calls = new ToolCalls(this.squad);
    this.turns = new Turns(this.squad, this.calls, faults);
  }

  async runTool(
    tool: Tool,
    input: unknown,
    context: Omit<ToolContext, "squad" | "session"> & { session: string },
  ): Promise<string> {
    const { squad } = this;
    const session = await squad.sessions.get(context.session);
    let [doing, waiting] = ["", ""];
    const show = (): void => context.progress([doing, waiting].filter(Boolean).join("; "));
    const progress = (text: string): void => {
      doing = text;
      show();
    };
    if (tool.name === "squad_run")
      session.showWait = (text = "") => {
        waiting = text;
        show();
      };
    try {
      const output = await runTool(tool, input, { ...context, progress, squad, session });
      const file = tool.name === "squad_start" && !output.startsWith("Refused") && squad.jobs.openOf(session.id);
      // At once, since another job may be opened, or another session take this one over, before its first assignment.
      if (file) giveMessagesToJob(squad.dirs, session.id, file.id);
      return output;
    } finally {
      if (tool.name === "squad_run") session.showWait = undefined;
    }
  }

  close(): void {
    this.squad.workspaces.close();
    this.squad.teammates.close();
    this.squad.roster.close();
  }
}
