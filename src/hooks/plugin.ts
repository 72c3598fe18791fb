import type { Host } from "../base/host.ts";
import { locate, type Place, redact } from "../base/place.ts";
import { messageOf } from "../base/text.ts";
import { type CommandFile, loadCommands } from "../commands/command.ts";
import { Protected } from "../guard/protected.ts";
import { recoverWatches } from "../guard/watch.ts";
import { Crew } from "../roles/crew.ts";
import { tellUser } from "../runner/outcome.ts";
import { assembleSquad, type Squad } from "../runner/squad.ts";
import { inputRefusal, type Tool, type ToolContext, withoutNulls } from "../tools/tool.ts";
import { ToolCalls } from "./tool-calls.ts";
import { Turns } from "./turns.ts";

/** The whole plugin for one project, as an adapter sees it. */
export class Plugin {
  readonly place: Place;
  readonly crew: Crew;
  readonly commands: CommandFile[] = [];
  /** Problems found at start, which the user is told with their first message. An adapter may add its own. */
  readonly faults: string[] = [];
  readonly calls: ToolCalls;
  readonly turns: Turns;
  private readonly squad: Squad;

  constructor(
    readonly packageRoot: string,
    directory: string,
    options: unknown,
    host: Host,
  ) {
    this.place = locate(directory);
    // Before the settings are read, since they may be what a killed host's last command wrote.
    this.attempt(() => {
      const files = recoverWatches(this.place, new Protected(this.place, packageRoot));
      if (files.length > 0)
        this.faults.push(
          `Changed during an agent's command when opencode last died, and put back: ${files.join(", ")}`,
        );
    });
    this.crew = new Crew(packageRoot, this.place, options, host);
    this.squad = assembleSquad(packageRoot, this.place, host, this.crew);
    this.calls = new ToolCalls(this.squad);
    this.turns = new Turns(this.squad, this.calls, this.faults);
    this.attempt(() => this.commands.push(...loadCommands(packageRoot)));
  }

  /** A host drops a plugin that throws while loading, and its guards with it. */
  private attempt(work: () => unknown): void {
    try {
      work();
    } catch (error) {
      this.faults.push(messageOf(error));
    }
  }

  async runTool(
    tool: Tool,
    given: unknown,
    context: Omit<ToolContext, "squad" | "session"> & { session: string },
  ): Promise<string> {
    const { squad } = this;
    const input = withoutNulls(given);
    const refusal = inputRefusal(tool, input);
    if (refusal) return refusal;
    const session = await squad.sessions.get(context.session);
    try {
      return await tool.run(tool.input.parse(input), { ...context, squad, session });
    } catch (error) {
      if (!["squad_start", "squad_run"].includes(tool.name)) throw error;
      return tellUser(redact(squad.place, messageOf(error)));
    }
  }

  close(): void {
    this.squad.teammates.close();
    this.squad.roster.close();
  }
}
