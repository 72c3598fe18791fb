import type { Host } from "../base/host.ts";
import { assembleSquad, type Squad } from "../runner/squad.ts";
import { Commands } from "./commands/index.ts";
import type { Plugin } from "./plugin.ts";
import { Prompts } from "./prompts.ts";
import { Questions } from "./questions.ts";
import { SetupFaults } from "./setup-faults.ts";
import { Spending } from "./spending.ts";
import { ToolCalls } from "./tool-calls.ts";
import type { Tool } from "./tools/contract.ts";
import { runTool } from "./tools/index.ts";
import type { ToolContext } from "./tools/tool.ts";
import { Turns } from "./turns.ts";

/** All that an adapter calls once a conversation is under way. */
export class Core {
  readonly calls: ToolCalls;
  readonly commands: Commands;
  readonly turns: Turns;
  private readonly squad: Squad;
  private readonly prompts: Prompts;
  private readonly questions: Questions;

  constructor({ packageRoot, dirs, squadConfig, faults: startFaults }: Plugin, host: Host) {
    const squad = assembleSquad(packageRoot, dirs, host, squadConfig);
    const spending = new Spending(squad);
    const prompts = new Prompts(host, squad.roster);
    const questions = new Questions(squad, (session) => spending.userAnswered(session));
    const calls = new ToolCalls(squad, questions, prompts);
    const commands = new Commands(squad);
    const faults = new SetupFaults(squad, startFaults);
    this.squad = squad;
    this.prompts = prompts;
    this.questions = questions;
    this.calls = calls;
    this.commands = commands;
    this.turns = new Turns(squad, { calls, commands, prompts, questions, spending, faults });
  }

  async runTool(
    tool: Tool,
    input: unknown,
    context: Pick<ToolContext, "agent" | "signal" | "progress" | "confirm"> & { session: string },
  ): Promise<string> {
    const { squad, prompts, questions } = this;
    return runTool(tool, input, {
      ...context,
      squad,
      prompts,
      questions,
      session: await squad.sessions.get(context.session),
    });
  }

  close(): void {
    this.squad.workspaces.close();
    this.squad.teammates.close();
    this.squad.roster.close();
  }
}
