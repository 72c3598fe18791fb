import { EventEmitter, once } from "node:events";
import { realPath } from "../../base/files.ts";
import type { Host, Reply, Room, SessionInfo, UserConfig, Utterance } from "../../base/host.ts";
import { titleOf } from "../calls.ts";
import type { Context, Message } from "./context.ts";
import type { Folders2 } from "./folders.ts";
import { log } from "./log.ts";
import { hostModel, hostRules, modelFrom } from "./names.ts";
import { Terminal } from "./terminal.ts";

const OVERFLOW = /context.?(length|window|overflow)|too (long|large)|compaction/i;
const EVENT_LAG_MS = 2000;

/** The user's config, as the host has merged it into each agent. */
export interface UserSide {
  shared: UserConfig["shared"];
  agents: Map<string, Omit<UserConfig, "shared">>;
}

function utterancesOf(message: Message): Utterance[] {
  if (message.type === "user" || message.type === "synthetic") return [{ from: "user", text: message.text }];
  if (message.type !== "assistant") return [];
  return message.content.flatMap((part): Utterance[] => {
    if (part.type === "text") return [{ from: "assistant", text: part.text }];
    if (part.type !== "tool" || part.state.status === "streaming") return [];
    const { state } = part;
    const shown =
      state.status === "completed" ? state.content.flatMap((one) => (one.type === "text" ? one.text : [])) : [];
    const text = state.status === "error" ? state.error.message : shown.join("\n");
    return [{ from: "tool", text, title: titleOf(part.name, state.input) }];
  });
}

export class OpenCode2 implements Host {
  readonly terminal = new Terminal();
  user: UserSide = { shared: [], agents: new Map() };
  /** Sessions whose last question nobody could be asked. Nothing else tells a headless run from a TUI. */
  readonly headless = new Set<string>();
  /** Open permission prompts by id, except those that the squad is rejecting itself. */
  readonly prompts = new Map<string, { session: string; subject: string }>();
  /** Emits a session's id, with the error if there was one, once the end of its turn has been heard. */
  readonly endings = new EventEmitter();
  /** Sessions in which the user has just refused a permission or dismissed a question, which the host takes for an interruption. */
  readonly declined = new Set<string>();
  /** Ends the session's open `question` call, and returns what the model is to be told. */
  endQuestion?: (session: string) => Promise<string | undefined>;
  /** Sessions whose next model call is not to be made. */
  readonly ending = new Set<string>();

  constructor(
    private readonly ctx: Context,
    private readonly folders: Folders2,
  ) {}

  enterFolder(folder: string): Promise<boolean> {
    return this.folders.enter(folder);
  }

  leaveFolder(folder: string): Promise<void> {
    return this.folders.leave(folder);
  }

  userConfig(name: string): UserConfig {
    return { shared: this.user.shared, own: [], ...this.user.agents.get(name) };
  }

  smallModel(): string | undefined {
    return this.user.agents.get("title")?.model?.id;
  }

  async session(sessionID: string): Promise<SessionInfo> {
    const { parentID, agent, title = "", location } = await this.ctx.session.get({ sessionID });
    this.folders.note(sessionID, location.directory);
    const { headless } = this;
    return {
      parent: parentID,
      agent,
      title,
      folder: location.directory,
      get canAsk() {
        return !headless.has(sessionID);
      },
    };
  }

  async createSession(child: Parameters<Host["createSession"]>[0]): Promise<string> {
    const { parent, title, agent, model, rules } = child;
    const folder = child.folder && realPath(child.folder);
    this.folders.assertServed(folder);
    const { session } = this.ctx;
    const { permissions: inherited = [], location } = await session.get({ sessionID: parent });
    const permissions = [...inherited.filter(({ effect }) => effect !== "allow"), ...hostRules(rules)];
    const { id: sessionID } = await session.create({
      parentID: parent,
      title,
      agent,
      permissions,
      ...(model && { model: hostModel(model) }),
    });
    // The host makes a child where its parent is. The move is a turn without a model call.
    if (folder && folder !== realPath(location.directory)) {
      await session.move({ sessionID, directory: folder });
      await session.wait({ sessionID });
      this.folders.note(sessionID, folder);
    }
    return sessionID;
  }

  async prompt({ session: sessionID, agent, model, text }: Parameters<Host["prompt"]>[0]): Promise<Reply> {
    const { session } = this.ctx;
    const before = await session.get({ sessionID });
    this.folders.note(sessionID, before.location.directory);
    this.folders.assertServed(before.location.directory);
    if (before.agent !== agent) await session.switchAgent({ sessionID, agent });
    if (model && (!before.model || modelFrom(before.model).id !== model.id))
      await session.switchModel({ sessionID, model: hostModel(model) });

    this.declined.delete(sessionID);
    this.ending.delete(sessionID);
    const lag = new AbortController();
    const heard = once(this.endings, sessionID, lag).catch(() => []);
    try {
      await session.prompt({ sessionID, text });
      await session.wait({ sessionID });
    } finally {
      // The events of the turn, with its cost and its refused prompts, may still be on their way.
      setTimeout(() => lag.abort(), EVENT_LAG_MS).unref();
    }
    const [failure = "the turn failed"] = (await heard) as [string?];
    const [{ outcome }, messages] = await Promise.all([session.get({ sessionID }), session.context({ sessionID })]);
    const last = messages.findLast(({ type }) => type === "assistant" || type === "user");
    const said = (last ? utterancesOf(last) : []).flatMap((one) => (one.from === "assistant" ? one.text : []));
    const reply = { text: said.join("\n") };
    const ended = this.ending.delete(sessionID) && outcome === "interrupted";
    if (outcome === "succeeded" || ended || this.declined.has(sessionID)) return reply;
    const kind = outcome !== "failed" ? "aborted" : OVERFLOW.test(failure) ? "overflow" : "provider";
    return { ...reply, error: { kind, message: failure } };
  }

  endTurn(session: string): void {
    this.ending.add(session);
  }

  async abort(sessionID: string): Promise<void> {
    await this.ctx.session.interrupt({ sessionID });
  }

  /** A prompt that a plugin opened outlives the turn that it was for. */
  async closePrompts(session: string): Promise<void> {
    const open = [...this.prompts].filter(([, prompt]) => prompt.session === session);
    await Promise.allSettled(open.map(([id]) => this.rejectPrompt(session, id, "The turn has ended.")));
  }

  async rejectPrompt(sessionID: string, requestID: string, message: string): Promise<void> {
    this.prompts.delete(requestID);
    // Each folder keeps its own prompts.
    const { ctx } = this.folders.served.get(this.folders.of(sessionID) ?? "") ?? { ctx: this.ctx };
    await ctx.permission.reply({ sessionID, requestID, decision: "reject", message });
  }

  async transcript(sessionID: string, lastMessages?: number): Promise<Utterance[]> {
    const messages = await this.ctx.session.context({ sessionID });
    return messages.slice(lastMessages ? -lastMessages : 0).flatMap(utterancesOf);
  }

  /** Stores a message that the model reads with its next call. The TUI shows only `description`. */
  async post(sessionID: string, text: string, description?: string): Promise<void> {
    await this.ctx.session.synthetic({ sessionID, text, resume: false, ...(description && { description }) });
  }

  /** Drops what the turn is waiting for, and goes on with this message. */
  async goOnWith(sessionID: string, text: string, description: string): Promise<void> {
    await this.ctx.session.synthetic({ sessionID, text, description, resume: false, metadata: { resumes: true } });
    await this.ctx.session.interrupt({ sessionID, resume: true });
  }

  /** A plugin cannot answer a question here. Nor can it wrap the tool: the TUI (2.2.5) would not show the form. */
  async closeQuestion(session: string): Promise<void> {
    const told = await this.endQuestion?.(session);
    if (told) await this.goOnWith(session, `[squad] ${told}`, "Decided outside opencode");
  }

  room(options: number): Room | undefined {
    return this.terminal.room(options);
  }

  log(message: string, details?: Record<string, unknown>): void {
    log(message, { project: this.ctx.location.directory, ...details });
  }

  toast(message: string, tone: "info" | "warning" | "error" = "info"): void {
    if (tone === "error") this.log(message);
    this.terminal.toast(message, tone);
  }
}
