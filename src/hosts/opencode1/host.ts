import { isatty, WriteStream } from "node:tty";
import type { AssistantMessage, Config, Message, Part, Session } from "@opencode-ai/sdk/v2";
import { realPath } from "../../base/files.ts";
import type { Host, Reply, Room, Rule, SessionInfo, UserConfig, Utterance } from "../../base/host.ts";
import { plain } from "../../base/text.ts";
import { deniesAll } from "../../config/roles/rules.ts";
import { titleOf } from "../calls.ts";
import type { Folders } from "../folders.ts";
import { modelRef } from "../models.ts";
import { type Api, at } from "./api.ts";
import { type PermissionConfig, rulesFrom } from "./permissions.ts";

const ERROR_KINDS: Record<string, NonNullable<Reply["error"]>["kind"]> = {
  MessageAbortedError: "aborted",
  ContextOverflowError: "overflow",
};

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
  user: Pick<Config, "agent" | "permission" | "small_model"> = {};
  /** The last error of each session. One that stops a turn before it starts comes only as an event. */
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
      canAsk: !deniesAll(permission, "question") && !IN_RUN,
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
    this.errors.delete(session);
    this.ending.delete(session);
    const { info, parts } = await this.call<{ info: AssistantMessage; parts: Part[] }>(
      "POST",
      session,
      "/message",
      body,
    ).catch((error) => {
      throw new Error(this.errors.get(session) ?? error.message);
    });
    const said = parts
      .flatMap((part) => (part.type === "text" && info.role === "assistant" ? part.text : []))
      .join("\n");
    if (!info.error) return { text: said };
    if (this.ending.delete(session) && info.error.name === "MessageAbortedError") {
      // The message that was begun for the call would show as an interruption.
      if (parts.length === 0) await this.call("DELETE", session, `/message/${info.id}`).catch(() => {});
      return { text: said };
    }
    const message = "message" in info.error.data ? String(info.error.data.message) : info.error.name;
    return { text: said, error: { kind: ERROR_KINDS[info.error.name] ?? "provider", message } };
  }

  endTurn(session: string): void {
    this.ending.add(session);
  }

  /** `opencode run` hears only its own folder, so a prompt in a workspace is answered here as it would. */
  async answerUnattended(id: string): Promise<void> {
    const session = this.prompts.get(id)?.session;
    if (!session || !this.folders.of(session) || IN_TUI) return;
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
  room(options: number): Room | undefined {
    if (!IN_TUI || !isatty(1)) return undefined;
    const { columns, rows } = new WriteStream(1);
    const sidebar = columns > 120 ? 42 : 0;
    return { rows: rows - 7 - 2 * options, columns: columns - sidebar - 10 };
  }

  async transcript(session: string, lastMessages?: number): Promise<Utterance[]> {
    const messages = await this.call<{ info: Message; parts: Part[] }[]>(
      "GET",
      session,
      `/message${lastMessages ? `?limit=${lastMessages}` : ""}`,
    );
    return messages.flatMap(({ info, parts }) =>
      parts.flatMap((part): Utterance[] => {
        if (part.type === "text") return [{ from: info.role, text: part.text }];
        if (part.type !== "tool") return [];
        const { state } = part;
        const result = state.status === "completed" ? state.output : state.status === "error" ? state.error : "";
        return [{ from: "tool", text: result, title: titleOf(part.tool, state.input) }];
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
