import { EventEmitter, once } from "node:events";
import { realPath } from "../../base/files.ts";
import type { Host, Model, Reply, Room, SessionInfo, Shell, TranscriptMessage, UserConfig } from "../../base/host.ts";
import { titleOf } from "../calls.ts";
import { errorKind, TOO_LONG } from "../models.ts";
import type { Context, Message } from "./context.ts";
import type { Folders2 } from "./folders.ts";
import { log } from "./log.ts";
import { hostModel, hostRules, modelFrom } from "./names.ts";
import { ShellStarts } from "./shell-starts.ts";
import { Shells } from "./shells.ts";
import { Terminal } from "./terminal.ts";

const OVERFLOW = /context.?(length|window|overflow)|too (long|large)|compaction/i;
const EVENT_LAG_MS = 2000;

export interface Failure {
  type: string;
  message: string;
  status?: number;
}

/** The user's config, as the host has merged it into each agent. */
export interface UserSide {
  shared: UserConfig["shared"];
  agents: Map<string, Omit<UserConfig, "shared">>;
}

function transcriptOf(message: Message): TranscriptMessage[] {
  const said = (from: TranscriptMessage["from"], text: string): TranscriptMessage => ({
    message: message.id,
    from,
    text,
  });
  if (message.type === "user") return [said("user", message.text)];
  if (message.type === "synthetic") return [said("notice", message.text)];
  if (message.type === "compaction" && message.status === "completed") return [said("summary", message.summary)];
  if (message.type !== "assistant") return [];
  return message.content.flatMap((part): TranscriptMessage[] => {
    if (part.type === "text") return [said("assistant", part.text)];
    if (part.type !== "tool" || part.state.status === "streaming") return [];
    const { state } = part;
    const shown =
      state.status === "completed" ? state.content.flatMap((one) => (one.type === "text" ? one.text : [])) : [];
    const text = state.status === "error" ? state.error.message : shown.join("\n");
    return [{ ...said("tool", text), title: titleOf(part.name, state.input) }];
  });
}

export class OpenCode2 implements Host {
  readonly terminal = new Terminal();
  readonly shells: Shells;
  readonly shellStarts = new ShellStarts();
  user: UserSide = { shared: [], agents: new Map() };
  skills: string[] = [];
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
    private readonly closing: AbortSignal,
  ) {
    this.shells = new Shells(ctx);
  }

  enterFolder(folder: string): Promise<boolean> {
    return this.folders.enter(folder);
  }

  leaveFolder(folder: string): Promise<void> {
    return this.folders.leave(folder);
  }

  userConfig(name: string): UserConfig {
    return { shared: this.user.shared, own: [], skills: this.skills, ...this.user.agents.get(name) };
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

    const lag = new AbortController();
    const reply = this.follow(sessionID, lag.signal);
    // Nobody waits for it if the prompt fails.
    reply.catch(() => {});
    try {
      await session.prompt({ sessionID, text });
      await session.wait({ sessionID });
    } finally {
      // The events of the turn, with its cost and its refused prompts, may still be on their way.
      setTimeout(() => lag.abort(), EVENT_LAG_MS).unref();
    }
    return reply;
  }

  async follow(sessionID: string, signal = this.closing): Promise<Reply> {
    const { session } = this.ctx;
    this.declined.delete(sessionID);
    this.ending.delete(sessionID);
    const [failure] = (await once(this.endings, sessionID, { signal }).catch(() => [])) as [Failure?];
    // Its events go to the next instance.
    if (signal === this.closing && signal.aborted) return { text: "", error: { kind: "aborted", message: "unloaded" } };
    await session.wait({ sessionID });
    const [{ outcome }, messages] = await Promise.all([session.get({ sessionID }), session.context({ sessionID })]);
    const last = messages.findLast(({ type }) => type === "assistant" || type === "user");
    const said = (last ? transcriptOf(last) : []).flatMap((one) => (one.from === "assistant" ? one.text : []));
    const text = said.join("\n");
    if ((this.ending.delete(sessionID) && outcome === "interrupted") || this.declined.has(sessionID)) return { text };
    if (last?.type === "assistant" && last.finish === "length" && outcome !== "interrupted")
      return { text, error: TOO_LONG };
    if (outcome === "succeeded") return { text };
    const message = failure ? `${failure.type}: ${failure.message}` : "the turn failed";
    const kind = errorKind(failure?.status, message);
    if (outcome !== "failed") return { text, error: { kind: "aborted", message } };
    // A limit of tokens per minute speaks of size too.
    return { text, error: { kind: kind !== "busy" && OVERFLOW.test(message) ? "overflow" : kind, message } };
  }

  shell(session: string): Promise<Shell> {
    return this.shells.of(session);
  }

  async inputsOf({ id }: Model): Promise<string[] | undefined> {
    const { data } = await this.ctx.model.list();
    return data.find((model) => `${model.providerID}/${model.id}` === id)?.capabilities.input.slice();
  }

  show(session: string, text: string): Promise<void> {
    return this.post(session, text, text);
  }

  endTurn(session: string): void {
    this.ending.add(session);
  }

  async abort(sessionID: string): Promise<void> {
    await this.shellStarts.settled(sessionID);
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

  async transcript(sessionID: string, lastMessages?: number): Promise<TranscriptMessage[]> {
    const messages = await this.ctx.session.context({ sessionID });
    return messages.slice(lastMessages ? -lastMessages : 0).flatMap(transcriptOf);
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

  room(options: number, areDescribed: boolean): Room | undefined {
    return this.terminal.room(options, areDescribed);
  }

  log(message: string, details?: Record<string, unknown>): void {
    log(message, { project: this.ctx.location.directory, ...details });
  }

  toast(message: string, tone: "info" | "warning" | "error" = "info"): void {
    if (tone === "error") this.log(message);
    this.terminal.toast(message, tone);
  }
}
