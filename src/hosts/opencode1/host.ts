import type {
  AssistantMessage,
  Config,
  Message,
  Part,
  PermissionRequest,
  QuestionRequest,
  Session,
} from "@opencode-ai/sdk/v2";
import type { Host, Model, Reply, SessionInfo, UserConfig, Utterance } from "../../base/host.ts";
import { plain } from "../../base/text.ts";
import { deniesAll, rule } from "../../roles/rules.ts";
import type { Api } from "./api.ts";
import { type PermissionConfig, rulesFrom } from "./permissions.ts";

export function modelRef({ id }: Model): { providerID: string; modelID: string } {
  const [providerID = "", ...rest] = id.split("/");
  return { providerID, modelID: rest.join("/") };
}

const ERROR_KINDS: Record<string, NonNullable<Reply["error"]>["kind"]> = {
  MessageAbortedError: "aborted",
  ContextOverflowError: "overflow",
};

export class OpenCode1 implements Host {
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
    // `opencode run` denies the question tool in the sessions that it makes.
    return {
      parent: parentID,
      agent,
      title,
      canAsk: !deniesAll(permission, "question") && !process.argv.slice(2, 3).includes("run"),
    };
  }

  async createSession({ parent, title, agent, without }: Parameters<Host["createSession"]>[0]): Promise<string> {
    const inherited = (await this.get(parent)).permission?.filter(({ action }) => action !== "allow") ?? [];
    const permission = [...inherited, ...without.map((tool) => rule(tool, "deny"))];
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

  private async pending<T extends { sessionID: string }>(
    kind: "question" | "permission",
    session: string,
  ): Promise<T[]> {
    return (await this.api<T[]>("GET", `/${kind}`)).filter(({ sessionID }) => sessionID === session);
  }

  async abort(session: string): Promise<void> {
    // An abort alone would leave the child's dialog open in the TUI.
    const [questions, permissions] = await Promise.all([
      this.pending<QuestionRequest>("question", session),
      this.pending<PermissionRequest>("permission", session),
    ]);
    await Promise.allSettled([
      ...questions.map(({ id }) => this.api("POST", `/question/${id}/reject`)),
      ...permissions.map(({ id }) => this.api("POST", `/permission/${id}/reply`, { reply: "reject" })),
    ]);
    await this.api("POST", `/session/${session}/abort`);
  }

  async transcript(session: string): Promise<Utterance[]> {
    const messages = await this.api<{ info: Message; parts: Part[] }[]>("GET", `/session/${session}/message`);
    return messages.flatMap(({ info, parts }) =>
      parts.flatMap((part): Utterance[] => {
        if (part.type === "text") return [{ from: info.role, text: part.text }];
        if (part.type !== "tool") return [];
        const { state } = part;
        const result = state.status === "completed" ? state.output : state.status === "error" ? state.error : "";
        return [{ from: "tool", text: `${part.tool} ${JSON.stringify(state.input)}\n${result}` }];
      }),
    );
  }

  async closeQuestion(session: string): Promise<void> {
    for (const { id } of await this.pending<QuestionRequest>("question", session)) {
      await this.api("POST", `/question/${id}/reply`, { answers: [["Decided elsewhere"]] });
    }
  }

  log(message: string, extra?: Record<string, unknown>): void {
    this.api("POST", "/log", { service: "squad", level: "info", message: `squad: ${message}`, extra }).catch(() => {});
  }

  toast(message: string, variant: "info" | "error" = "info"): void {
    const duration = variant === "error" ? 15_000 : 5000;
    if (variant === "error") this.log(message);
    this.api("POST", "/tui/show-toast", { title: "Squad", message: plain(message), variant, duration }).catch(() => {});
  }
}
