import { isatty, WriteStream } from "node:tty";
import type { Config, Provider, Session } from "@opencode-ai/sdk/v2";
import { realPath } from "../../base/files.ts";
import type {
  Host,
  Model,
  Reply,
  Room,
  Rule,
  SessionInfo,
  Shell,
  TranscriptMessage,
  UserConfig,
} from "../../base/host.ts";
import { plain } from "../../base/text.ts";
import { deniesAll } from "../../config/roles/rules.ts";
import { titleOf } from "../calls.ts";
import type { Folders } from "../folders.ts";
import { modelRef } from "../models.ts";
import { type Api, at } from "./api.ts";
import { type PermissionConfig, rulesFrom } from "./permissions.ts";
import { shellOf } from "./shell.ts";
import { replyOf, type Stored, TurnEnds } from "./turns.ts";

/** Over ACP, the editor gets no question, and no prompt of a child. The host sets this after plugins have loaded. */
export const isInEditor = (): boolean => process.env.OPENCODE_CLIENT === "acp";

function hasQuestions(): boolean {
  const { OPENCODE_CLIENT: client = "cli", OPENCODE_ENABLE_QUESTION_TOOL: enabled = "" } = process.env;
  return ["app", "cli", "desktop"].includes(client) || (!isInEditor() && /^(1|true)$/i.test(enabled));
}

// The TUI runs plugins in a worker of its own process, and `opencode run` in the process itself.
const IN_TUI = /tui.worker/.test(process.argv[1] ?? "");
const ARGUMENTS = process.argv.slice(2, process.argv.includes("--") ? process.argv.indexOf("--") : undefined);
const IN_RUN = !IN_TUI && ARGUMENTS.includes("run");
const AUTO = IN_RUN && ARGUMENTS.some((one) => /^--(auto|yolo|dangerously-skip-permissions)(=true)?$/.test(one));

interface Prompt {
  session: string;
  folder: string;
  kind: "question" | "permission";
  permission?: string;
  patterns?: string[];
}

export class OpenCode1 implements Host {
  /** Open prompts by id, kept from events, since the host's own list fails while some kinds are open. */
  readonly prompts = new Map<string, Prompt>();
  readonly sessionRules = new Map<string, Rule[]>();
  /** The user's config as it was before the squad added to it. */
  user: Pick<Config, "agent" | "permission" | "small_model" | "shell"> = {};
  skills: string[] = [];
  hasOtherPlugins = false;
  readonly turnEnds = new TurnEnds();
  /** By folder: what the plugins add to the environment of a terminal that the squad has just opened there. */
  readonly shellEnvs = new Map<string, Record<string, string>>();
  /** The first error of each session's turn. One that stops a turn before it starts comes only as an event. */
  readonly errors = new Map<string, string>();
  /** Sessions whose next model call is not to be made. */
  readonly ending = new Set<string>();

  constructor(
    private readonly api: Api,
    private readonly folders: Folders,
  ) {}

  enterFolder(folder: string): Promise<boolean> {
    return this.folders.enter(folder);
  }

  leaveFolder(folder: string): Promise<void> {
    return this.folders.leave(folder);
  }

  forget(folder: string): void {
    for (const [id, prompt] of this.prompts) if (prompt.folder === folder) this.prompts.delete(id);
    this.turnEnds.unload((session) => this.folders.of(session) === folder);
    for (const session of this.folders.sessionsIn(folder))
      for (const known of [this.sessionRules, this.errors, this.ending]) known.delete(session);
  }

  /** Any of a session's routes starts the host in its folder. */
  private async call<T>(method: string, session: string, route = "", body?: object): Promise<T> {
    this.folders.assertServed(this.folders.of(session));
    return this.api(method, `/session/${encodeURIComponent(session)}${route}`, body);
  }

  private reply(kind: Prompt["kind"], id: string, verb: string, body?: object): Promise<unknown> {
    return this.api("POST", at(this.prompts.get(id)?.folder, `/${kind}/${id}/${verb}`), body);
  }

  userConfig(name: string): UserConfig {
    const agent = this.user.agent?.[name];
    return {
      shared: rulesFrom(this.user.permission as PermissionConfig),
      own: rulesFrom(agent?.permission as PermissionConfig),
      model: agent?.model ? { id: agent.model, variant: agent.variant } : undefined,
      disabled: agent?.disable,
      skills: this.skills,
    };
  }

  smallModel(): string | undefined {
    return this.user.small_model;
  }

  async session(id: string): Promise<SessionInfo> {
    const { parentID, agent, title, directory: folder, permission = [] } = await this.call<Session>("GET", id);
    this.folders.note(id, folder);
    this.sessionRules.set(id, permission);
    // `opencode run` denies the question tool in the sessions that it makes.
    return {
      parent: parentID,
      agent,
      title,
      folder,
      canAsk: hasQuestions() && !deniesAll(permission, "question") && !IN_RUN,
    };
  }

  async createSession(child: Parameters<Host["createSession"]>[0]): Promise<string> {
    const { parent, title, agent, rules } = child;
    const folder = child.folder && realPath(child.folder);
    const { permission: inherited = [] } = await this.call<Session>("GET", parent);
    const permission = [...inherited.filter(({ action }) => action !== "allow"), ...rules];
    this.folders.assertServed(folder);
    const made = await this.api<Session>("POST", at(folder, "/session"), {
      parentID: parent,
      title,
      agent,
      permission,
    });
    this.folders.note(made.id, made.directory);
    return made.id;
  }

  async prompt({ session, agent, model, text }: Parameters<Host["prompt"]>[0]): Promise<Reply> {
    const body = { agent, model: model && modelRef(model), variant: model?.variant, parts: [{ type: "text", text }] };
    const reply = this.follow(session);
    await this.call("POST", session, "/prompt_async", body).catch((error) => {
      this.turnEnds.end(session, true);
      throw error;
    });
    return reply;
  }

  async follow(session: string): Promise<Reply> {
    this.errors.delete(session);
    this.ending.delete(session);
    if (await this.turnEnds.of(session)) return { text: "", error: { kind: "aborted", message: "unloaded" } };
    const [last] = await this.call<Stored[]>("GET", session, "/message?limit=1");
    const message = this.errors.get(session);
    if (last?.info.role !== "assistant")
      return { text: "", error: { kind: message ? "provider" : "aborted", message: message ?? "" } };
    const { info, parts } = last;
    const reply = replyOf(info, parts);
    if (!this.ending.delete(session) || reply.error?.kind !== "aborted") return reply;
    // The message that was begun for the call would show as an interruption.
    if (parts.length === 0) await this.call("DELETE", session, `/message/${info.id}`).catch(() => {});
    return { text: reply.text };
  }

  async shell(_session: string, cwd: string): Promise<Shell> {
    const added = this.hasOtherPlugins && (await this.pluginVariables(cwd));
    return { program: shellOf(this.user.shell), env: { ...process.env, ...added } };
  }

  /** Outside a conversation, only a terminal makes the host ask its plugins for them. */
  private async pluginVariables(cwd: string): Promise<Record<string, string> | undefined> {
    this.shellEnvs.set(cwd, {});
    await this.api<{ id: string }>("POST", "/pty", { command: "git", args: ["--version"], cwd, title: "Squad" })
      .then(({ id }) => this.api("DELETE", `/pty/${id}`))
      // They have been asked before it starts.
      .catch(() => {});
    const added = this.shellEnvs.get(cwd);
    this.shellEnvs.delete(cwd);
    return added;
  }

  async inputsOf(model: Model): Promise<string[] | undefined> {
    const { providerID, modelID } = modelRef(model);
    const { providers } = await this.api<{ providers: Provider[] }>("GET", "/config/providers");
    const input = providers.find(({ id }) => id === providerID)?.models[modelID]?.capabilities.input;
    return input && Object.entries(input).flatMap(([kind, takes]) => (takes ? kind : []));
  }

  async show(session: string, text: string): Promise<void> {
    // Without them, the TUI would switch to the default agent and model.
    const { agent, model } = await this.call<Session>("GET", session);
    const speaker = {
      agent,
      model: model && { providerID: model.providerID, modelID: model.id },
      variant: model?.variant,
    };
    await this.call("POST", session, "/message", {
      ...speaker,
      noReply: true,
      parts: [{ type: "text", text, ignored: true }],
    });
  }

  endTurn(session: string): void {
    this.ending.add(session);
  }

  /** `opencode run` hears only its own folder, so a prompt in a workspace is answered here as it would. */
  async answerUnattended(id: string): Promise<void> {
    const session = this.prompts.get(id)?.session;
    if (!session || !this.folders.of(session) || IN_TUI || !hasQuestions()) return;
    let root = await this.session(session);
    while (root.parent) root = await this.session(root.parent);
    if (!root.canAsk) await this.reply("permission", id, "reply", { reply: AUTO ? "once" : "reject" });
  }

  private promptsOf(session: string, kind: Prompt["kind"]): string[] {
    return [...this.prompts].flatMap(([id, prompt]) => (prompt.session === session && prompt.kind === kind ? id : []));
  }

  async abort(session: string): Promise<void> {
    // An abort alone would leave the child's dialog open in the TUI.
    await Promise.allSettled([
      ...this.promptsOf(session, "question").map((id) => this.reply("question", id, "reject")),
      ...this.promptsOf(session, "permission").map((id) => this.rejectPrompt(session, id)),
    ]);
    await this.call("POST", session, "/abort");
  }

  async rejectPrompt(_session: string, id: string, message?: string): Promise<void> {
    const rejecting = this.reply("permission", id, "reply", { reply: "reject", message });
    // Forgotten before the host has replied, so that the reply is not taken for the user's.
    this.prompts.delete(id);
    await rejecting;
  }

  /** The TUI's worker shares its terminal. The margins are those of 1.19.5. */
  /** An option keeps its second row even without a description. */
  room(options: number): Room | undefined {
    if (!IN_TUI || !isatty(1)) return undefined;
    const { columns, rows } = new WriteStream(1);
    const sidebar = columns > 120 ? 42 : 0;
    return { rows: rows - 7 - 2 * options, columns: columns - sidebar - 10 };
  }

  async transcript(session: string, lastMessages?: number): Promise<TranscriptMessage[]> {
    const messages = await this.call<Stored[]>(
      "GET",
      session,
      `/message${lastMessages ? `?limit=${lastMessages}` : ""}`,
    );
    return messages.flatMap(({ info, parts }) =>
      parts.flatMap((part): TranscriptMessage[] => {
        if (part.type === "text") {
          const author = info.summary === true ? "summary" : info.role;
          return [{ message: info.id, from: part.synthetic || part.ignored ? "notice" : author, text: part.text }];
        }
        if (part.type !== "tool") return [];
        const { state } = part;
        const result = state.status === "completed" ? state.output : state.status === "error" ? state.error : "";
        return [{ message: info.id, from: "tool", text: result, title: titleOf(part.tool, state.input) }];
      }),
    );
  }

  async closeQuestion(session: string): Promise<void> {
    for (const id of this.promptsOf(session, "question")) {
      await this.reply("question", id, "reply", { answers: [["Decided elsewhere"]] });
    }
  }

  log(message: string, extra?: Record<string, unknown>): void {
    this.api("POST", "/log", { service: "squad", level: "info", message: `squad: ${message}`, extra }).catch(() => {});
  }

  toast(message: string, variant: "info" | "warning" | "error" = "info"): void {
    const duration = variant === "info" ? 5000 : 20_000;
    if (variant === "error") this.log(message);
    this.api("POST", "/tui/show-toast", { title: "Squad", message: plain(message), variant, duration }).catch(() => {});
  }
}
