import { randomUUID } from "node:crypto";
import type { ShellCreateBefore } from "@opencode/plugin/promise/shell";
import type { ToolContext } from "@opencode/plugin/promise/tool";
import type { Shell } from "../../base/host.ts";
import type { Context } from "./context.ts";

const PROBE_MS = 10_000;

/**
 * The host (2.2.5) keeps the environment of the user's terminal with their session, and gives its own to a child.
 * A plugin sees it only as a command starts, so one that is a mere comment is run in that session.
 */
export class Shells {
  private readonly known = new Map<string, Promise<Shell>>();
  private readonly probes = new Map<string, ShellCreateBefore | undefined>();

  constructor(private readonly ctx: Context) {}

  of(session: string): Promise<Shell> {
    const shell = this.known.get(session) ?? this.probe(session);
    this.known.set(session, shell);
    shell.catch(() => this.forget(session));
    return shell;
  }

  /** The next message may come from another terminal. */
  forget(session: string): void {
    this.known.delete(session);
  }

  /** The object is kept whole, since later plugins go on changing it. */
  notice(starting: ShellCreateBefore): void {
    for (const comment of this.probes.keys())
      if (starting.command.includes(comment)) this.probes.set(comment, starting);
  }

  private async probe(sessionID: string): Promise<Shell> {
    const id = randomUUID();
    const command = `# opencode-squad ${id}`;
    const tool = (await this.ctx.tool.list()).find((one) => one.id === "shell");
    const context = { sessionID, id, signal: AbortSignal.timeout(PROBE_MS), progress: async () => {} };
    this.probes.set(command, undefined);
    const failure = await tool?.execute({ command }, context as unknown as ToolContext).then(() => "", String);
    const started = this.probes.get(command);
    this.probes.delete(command);
    if (started) return { program: started.shell, env: started.env };
    throw new Error(`opencode did not start a shell for the squad's commands: ${failure ?? "it has no shell tool"}`);
  }
}
