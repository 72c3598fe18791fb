import { isatty, WriteStream } from "node:tty";
import type { AssistantMessage, Config, Message, Part, Session } from "@opencode-ai/sdk/v2";
import type { Host, Reply, Room, Rule, SessionInfo, UserConfig, Utterance } from "../../base/host.ts";
import { plain } from "../../base/text.ts";
import { deniesAll } from "../../config/roles/rules.ts";
import { titleOf } from "../calls.ts";
import { modelRef } from "../models.ts";
import type { Api } from "./api.ts";
import { type PermissionConfig, rulesFrom } from "./permissions.ts";

const ERROR_KINDS: Record<string, NonNullable<Reply["error"]>["kind"]> = {
  MessageAbortedError: "aborted",
  ContextOverflowError: "overflow",
};

interface Prompt {
  session: string;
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

  constructor(private readonly api: Api) {}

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

  private get(id: string): Promise<Session> {
    return this.api("GET", `/session/${encodeURIComponent(id)}`);
  }

  async session(id: string): Promise<SessionInfo> {
    const { parentID, agent, title, permission = [] } = await this.get(id);
    this.sessionRules.set(id, permission);
    // `opencode run` denies the question tool in the sessions that it makes.
    return {
      parent: parentID,
      agent,
      title,
      canAsk: !deniesAll(permission, "question") && !process.argv.slice(2, 3).includes("run"),
    };
  }

  async createSession({ parent, title, agent, rules }: Parameters<Host["createSession"]>[0]): Promise<string> {
    const inherited = (await this.get(parent)).permission?.filter(({ action }) => action !== "allow") ?? [];
    const permission = [...inherited, ...rules];
    return (await this.api<Session>("POST", "/session", { parentID: parent, title, agent, permission })).id;
  }

  async prompt({ session, agent, model, text }: Parameters<Host["prompt"]>[0]): Promise<Reply> {
    const body = { agent, model: model && modelRef(model), variant: model?.variant, parts: [{ type: "text", text }] };
    this.errors.delete(session);
    const { info, parts } = await this.api<{ info: AssistantMessage; parts: Part[] }>(
      "POST",
      `/session/${session}/message`,
      body,
    ).catch((error) => {
      throw new Error(this.errors.get(session) ?? error.message);
    });
    const said = parts
      .flatMap((part) => (part.type === "text" && info.role === "assistant" ? part.text : []))
      .join("\n");
    if (!info.error) return { text: said };
    const message = "message" in info.error.data ? String(info.error.data.message) : info.error.name;
    return { text: said, error: { kind: ERROR_KINDS[info.error.name] ?? "provider", message } };
  }

  private promptsOf(session: string, kind: Prompt["kind"]): string[] {
    return [...this.prompts].flatMap(([id, prompt]) => (prompt.session === session && prompt.kind === kind ? id : []));
  }

  async abort(session: string): Promise<void> {
    // An abort alone would leave the child's dialog open in the TUI.
    await Promise.allSettled([
      ...this.promptsOf(session, "question").map((id) => this.api("POST", `/question/${id}/reject`)),
      ...this.promptsOf(session, "permission").map((id) => this.rejectPrompt(session, id)),
    ]);
    await this.api("POST", `/session/${session}/abort`);
  }

  async rejectPrompt(_session: string, id: string, message?: string): Promise<void> {
    // Forgotten first, so that the reply is not taken for the user's.
    this.prompts.delete(id);
    await this.api("POST", `/permission/${id}/reply`, { reply: "reject", message });
  }

  /** The TUI runs plugins in a worker of its own process, which shares its terminal. The margins are those of 1.19.5. */
  room(options: number): Room | undefined {
    if (!/tui.worker/.test(process.argv[1] ?? "") || !isatty(1)) return undefined;
    const { columns, rows } = new WriteStream(1);
    const sidebar = columns > 120 ? 42 : 0;
    return { rows: rows - 7 - 2 * options, columns: columns - sidebar - 10 };
  }

  async transcript(session: string, lastMessages?: number): Promise<Utterance[]> {
    const messages = await this.api<{ info: Message; parts: Part[] }[]>(
      "GET",
      `/session/${session}/message${lastMessages ? `?limit=${lastMessages}` : ""}`,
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
      await this.api("POST", `/question/${id}/reply`, { answers: [["Decided elsewhere"]] });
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
