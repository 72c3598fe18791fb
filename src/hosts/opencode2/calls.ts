import type { PermissionEvaluation } from "@opencode/plugin/promise/permission";
import type { ShellCreateBefore } from "@opencode/plugin/promise/shell";
import type { Result as ToolResult } from "@opencode/plugin/promise/tool";
import type { Call } from "../../base/host.ts";
import { AGENT_VARIABLE } from "../../base/project-dirs.ts";
import { messageOf, paragraphs } from "../../base/text.ts";
import type { OpenCall } from "../../plugin/open-call.ts";
import type { Plugin } from "../../plugin/plugin.ts";
import { repairedArgs } from "../arguments.ts";
import { type Args, finalArgs, writtenText } from "../calls.ts";
import type { Context } from "./context.ts";
import type { OpenCode2 } from "./host.ts";
import { ourName, translateCall } from "./names.ts";

interface Before {
  tool: string;
  sessionID: string;
  agent: string;
  messageID: string;
  id: string;
  input: unknown;
}

type After = Before & ({ status: "completed"; result: ToolResult } | { status: "error"; error: Error });

interface Open {
  call: Call;
  tracked: OpenCall;
  /** The instance of the folder that it runs in. */
  ctx: Context;
  /** The host's id, which the calls inside an `execute` script share with it. */
  hostId: string;
  input: unknown;
  /** What the user has to say yes to. */
  ask?: string;
  asker?: string;
  approved?: boolean;
}

type Request = Parameters<Context["permission"]["assert"]>[0];

/** Marks a permission request of our own, which must reach the user whatever they have answered "always" to. */
const OURS = "squadAsks";
/** How `opencode run`, and an editor over ACP, cancel a question. */
const HEADLESS = /non-interactive run|shown to the user in this client/;

function textOf({ content }: ToolResult): string {
  return typeof content === "string"
    ? content
    : (content ?? []).flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
}

function withText(result: ToolResult, text: string): ToolResult {
  const files = typeof result.content === "string" ? [] : (result.content ?? []).filter(({ type }) => type !== "text");
  return { ...result, content: [{ type: "text", text }, ...files] };
}

/** Takes each tool call through the squad's hooks. */
export class Calls {
  private readonly open = new Set<Open>();
  /** By shell: ends the watch over a role's command that the user has sent to the background. */
  private readonly backgrounded = new Map<string, () => Promise<unknown>>();
  private count = 0;

  constructor(
    private readonly plugin: Plugin,
    private readonly host: OpenCode2,
  ) {}

  /** The innermost first. */
  private find(session: string, hostId?: string): Open[] {
    return [...this.open]
      .filter((one) => one.call.session === session && (hostId ?? one.hostId) === one.hostId)
      .reverse();
  }

  async before(ctx: Context, event: Before): Promise<void> {
    const { tool, sessionID: session, agent, messageID, id: hostId } = event;
    const { calls } = await this.plugin.core();
    const args = await repairedArgs(
      this.plugin.squadConfig,
      this.host,
      agent,
      ourName(tool),
      Object(event.input) as Args,
    );
    const id = `${hostId} ${this.count++}`;
    const call = translateCall(ctx.location.directory, { id, session, agent }, tool, args);
    const instruction = await calls.before(call, writtenText(args));
    if ("refuse" in instruction) throw new Error(instruction.refuse);
    const { open: tracked, ask, asker } = instruction;
    const open: Open = { call, tracked, ctx, hostId, input: event.input, ask, asker };
    this.open.add(open);
    try {
      if (typeof event.input === "object") open.input = event.input = finalArgs(call, args, instruction);
      if (!call.shell) return;
      // Not left to `evaluate`, since the host checks no permission for a line that is only a redirect.
      const source = { type: "tool", messageID, id: hostId } as const;
      if (open.ask)
        await this.ask(ctx, { sessionID: session, agent, source, action: "shell", resources: [call.shell.command] });
      open.approved = Boolean(open.ask);
      await tracked.shellStarts();
    } catch (error) {
      await this.drop([open]);
      throw error;
    }
  }

  private ask(ctx: Context, request: Request): Promise<void> {
    return ctx.permission.assert({ ...request, metadata: { ...request.metadata, [OURS]: true } });
  }

  /** The host is about to allow an action, or to ask. */
  async evaluate(event: PermissionEvaluation): Promise<void> {
    await this.decide(event);
    if (event.effect === "allow" && event.action === "shell") this.host.shellStarts.expect(event.sessionID);
  }

  private async decide(event: PermissionEvaluation): Promise<void> {
    const { squadConfig } = this.plugin;
    const permission = ourName(event.action);
    const open = event.source ? this.find(event.sessionID, event.source.id) : [];
    const judged = open.find(({ call }) => call.permission === permission);
    if (!judged && squadConfig.role(event.agent) && event.source && ["bash", "edit"].includes(permission)) {
      event.effect = "deny";
      event.message = "Refused: the squad cannot follow what this tool runs or writes. Use shell, edit or write.";
      return;
    }
    const ours = event.metadata?.[OURS];
    if (ours || (judged?.ask && !judged.approved)) event.effect = "ask";
    else if (judged?.approved) event.effect = "allow";
    if (event.effect !== "ask") return;
    if (judged?.ask) event.message ??= `May ${judged.asker} go ahead with ${judged.ask}?`;
    const shell = open.find(({ call }) => call.shell);
    if (shell && !ours && squadConfig.role(event.agent)) await this.askForShell(event, shell);
  }

  /** No hook runs between the host's prompt and the command, so the prompt is put from here, while the watch rests. */
  private async askForShell(event: PermissionEvaluation, { ctx, tracked }: Open): Promise<void> {
    await tracked.shellWaits();
    try {
      await this.ask(ctx, { ...event, save: event.resources });
    } catch (error) {
      // A rejection without words ends the turn by being thrown on.
      if ((error as { _tag?: string })._tag !== "Tool.Error") throw error;
      Object.assign(event, { effect: "deny", message: messageOf(error) });
      return;
    }
    await tracked.shellStarts();
    event.effect = "allow";
  }

  /** The host does not say whose shell it starts. */
  async prepareShell(ctx: Context, starting: ShellCreateBefore): Promise<void> {
    const { command, env } = starting;
    this.host.shells.notice(starting);
    const open = [...this.open].find((one) => one.ctx === ctx && one.call.shell?.command === command);
    if (!open) return;
    const { calls } = await this.plugin.core();
    const lead = await calls.leadOf(open.call.session);
    if (lead) {
      const users = await this.host.shells.of(lead);
      // The service's own, from whichever terminal first started it. What a plugin has set for this command stays.
      for (const [name, value] of Object.entries(process.env)) if (env[name] === value) delete env[name];
      Object.assign(env, users.env);
    }
    Object.assign(env, open.tracked.environment(env), { [AGENT_VARIABLE]: "1" });
  }

  async after(event: After): Promise<void> {
    const { squadConfig } = this.plugin;
    const { calls, turns } = await this.plugin.core();
    const { sessionID: session } = event;
    const sameId = this.find(session, event.id);
    const sameTool = sameId.filter(({ call }) => call.tool === event.tool);
    const open = sameTool.find(({ input }) => input === event.input) ?? sameTool[0];
    if (open) this.open.delete(open);
    const id = open?.call.id ?? event.id;
    const output = event.status === "completed" ? textOf(event.result) : messageOf(event.error);
    const { answers, sessionID, status, shellID } = (event.status === "completed" && event.result.metadata) || {};
    // An error names its child only in its text.
    const child = status === "running" ? undefined : (sessionID ?? /\(sessionID: (\w+)\)/.exec(output)?.[1]);
    if (event.tool === "question" && event.status === "error" && HEADLESS.test(output)) this.host.headless.add(session);
    if (open && status === "running" && shellID && squadConfig.role(event.agent))
      this.backgrounded.set(shellID, open.tracked.detach());

    const succeeded = event.status === "completed" && status !== "running";
    const told = await calls.after(session, id, { succeeded, output, answer: answers?.[0]?.[0], child });
    // In front, since the last line of a squad tool's answer says what to do next. A script's inner calls reach no model.
    const text = sameId.length > 1 ? told : paragraphs(await turns.notices(session), told);
    if (text === output) return;
    if (event.status === "completed") event.result = withText(event.result, text);
    else event.error.message = text;
  }

  private async drop(calls: Open[]): Promise<string[]> {
    for (const open of calls) this.open.delete(open);
    return Promise.all(calls.map(({ tracked }) => tracked.end()));
  }

  /** The after hook is skipped for a call that is cut off, dismissed, or of a tool that is not offered. */
  async abandon(session: string, hostId?: string): Promise<void> {
    await this.drop(this.find(session, hostId));
  }

  async endQuestion(session: string): Promise<string | undefined> {
    return (await this.drop(this.find(session).filter(({ call }) => call.permission === "question"))).find(Boolean);
  }

  async shellEnded(shell: string): Promise<void> {
    const finish = this.backgrounded.get(shell);
    this.backgrounded.delete(shell);
    await finish?.();
  }

  /** The instance that follows a reload knows of none of these, so a role's command must not run on unwatched. */
  async close(): Promise<void> {
    const shells = [...this.open].filter(({ call }) => call.shell && this.plugin.squadConfig.role(call.agent));
    await Promise.allSettled(shells.map(({ call }) => this.host.abort(call.session)));
    await Promise.allSettled([
      this.drop([...this.open]),
      ...[...this.backgrounded.keys()].map((id) => this.shellEnded(id)),
    ]);
  }
}
