import { fileURLToPath } from "node:url";
import { attempt, statOf } from "../../base/files.ts";
import type { HostEvent } from "../../base/host.ts";
import { messageOf } from "../../base/text.ts";
import type { Plugin } from "../../plugin/plugin.ts";
import { totalOf } from "../models.ts";
import type { Calls } from "./calls.ts";
import type { Event } from "./context.ts";
import type { Failure, OpenCode2 } from "./host.ts";
import { modelFrom, ourName } from "./names.ts";

const OUTPUT_POLL_MS = 500;

type Step = Extract<Event, { type: "session.step.failed" }>["data"];

/** Turns the host's event stream, which carries all of its projects, into the squad's for one of them. */
export class Events {
  /** This project's sessions. The events that end a turn name no project. */
  readonly sessions = new Set<string>();
  private readonly authors = new Map<string, { agent: string; model: string }>();

  /** By shell. */
  private readonly polls = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly directory: string,
    private readonly plugin: Plugin,
    private readonly host: OpenCode2,
    private readonly calls: Calls,
  ) {}

  take(event: Event): void {
    const isHere = "location" in event && event.location?.directory === this.directory;
    if (event.type === "shell.created") this.watchOutput(event.data.info);
    if (event.type === "shell.exited" || event.type === "shell.deleted") {
      clearInterval(this.polls.get(event.data.id));
      this.polls.delete(event.data.id);
      this.attend(this.calls.shellEnded(event.data.id));
    }
    const data = (event.type === "form.created" ? event.data.form : event.data) as { sessionID?: string };
    const session = data.sessionID;
    // These may come before any prompt.
    if (isHere && session && /^session\.(compaction\.started|revert\.)/.test(event.type)) this.sessions.add(session);
    if (session && this.sessions.has(session)) this.attend(this.follow(event, session));
  }

  /** What a command prints raises no event. It goes to a file. */
  private watchOutput({ id, file, metadata }: Extract<Event, { type: "shell.created" }>["data"]["info"]): void {
    const session = String(metadata.sessionID);
    this.host.shellStarts.hear(session);
    if (!this.sessions.has(session)) return;
    let seen = 0;
    const look = (): void => {
      const size = statOf(file)?.size ?? 0;
      if (size > seen) this.attend(this.hear({ type: "active", session }));
      seen = size;
    };
    this.polls.set(id, setInterval(look, OUTPUT_POLL_MS).unref());
  }

  close(): void {
    for (const poll of this.polls.values()) clearInterval(poll);
  }

  forget(session: string): void {
    for (const known of [this.sessions, this.authors, this.host.declined, this.host.ending]) known.delete(session);
  }

  private attend(work: Promise<unknown>): void {
    work.catch((error) => this.host.log(messageOf(error)));
  }

  private hear(event: HostEvent): Promise<void> {
    return this.plugin.core().then(({ turns }) => turns.hear(event));
  }

  private async follow(event: Event, session: string): Promise<void> {
    const { host } = this;
    switch (event.type) {
      case "session.step.started":
        host.declined.delete(session);
        this.authors.set(session, { agent: event.data.agent, model: modelFrom(event.data.model).id });
        return this.hear({ type: "active", session });
      case "session.step.ended":
      case "session.step.failed":
        return this.charge(session, event.data, event.type === "session.step.failed");
      case "session.tool.called":
      case "session.compaction.started":
        return this.hear({ type: "stored", session });
      case "session.compaction.ended":
        await Promise.all([this.charge(session, event.data), this.hear({ type: "compacted", session })]);
        // The turn goes on from the summary, with no message or tool result to carry the notices.
        if (event.data.reason === "auto") await this.postNotices(session);
        return;
      case "session.retry.scheduled": {
        const { at, error } = event.data;
        // The host cuts a longer wait short, and would only be turned away again.
        const waitMs = Math.max(at - Date.now(), error.retryAfterMs ?? 0);
        return this.hear({ type: "retrying", session, waitMs, message: error.message });
      }
      // Not in the prompt hook, which comes before the host has read the attachments.
      case "session.inbox.enqueued": {
        const { item, inboxID: message } = event.data;
        if (item.type !== "user") return;
        const files = (item.payload.files ?? []).flatMap(({ name = "a file", mime, data, source }) => {
          const path = source.type === "uri" ? attempt(() => fileURLToPath(source.uri)) : undefined;
          return mime.endsWith("directory") ? [] : { name, mime, data, path };
        });
        return this.hear({ type: "written", session, message, text: item.payload.text, files });
      }
      case "session.inbox.cancelled":
        return this.hear({ type: "withdrawn", session, message: event.data.inboxID });
      case "session.revert.committed":
        return this.hear({ type: "withdrawn", session, message: event.data.to, andLater: true });
      case "session.revert.staged":
      case "session.revert.cleared":
        return this.hear({ type: "reverted", session });
      case "session.tool.failed":
        return this.calls.abandon(session, event.data.id);
      case "session.execution.failed":
        return this.endTurn(session, event.data.error);
      case "session.execution.succeeded":
        return this.endTurn(session);
      case "session.execution.interrupted":
        return this.endTurn(session, undefined, true);
      case "permission.asked": {
        const { id, action, resources } = event.data;
        host.prompts.set(id, { session, subject: `${ourName(action)}: ${resources.join("; ")}` });
        return this.hear({ type: "asked", session, id });
      }
      case "permission.replied": {
        const { requestID: id, reply } = event.data;
        const rejected = reply === "reject" ? host.prompts.get(id)?.subject : undefined;
        host.prompts.delete(id);
        if (rejected) host.declined.add(session);
        return this.hear({ type: "answered", session, id, rejected });
      }
      case "form.created":
        return this.hear({ type: "asked", session, id: event.data.form.id });
      case "form.replied":
      case "form.cancelled":
        if (event.type === "form.cancelled") host.declined.add(session);
        return this.hear({ type: "answered", session, id: event.data.id });
      default:
        return this.hear({ type: "active", session });
    }
  }

  async postNotices(session: string): Promise<void> {
    const text = await (await this.plugin.core()).turns.notices(session);
    if (text) await this.host.post(session, text);
  }

  private async charge(
    session: string,
    { cost = 0, tokens }: Pick<Step, "cost" | "tokens">,
    failed = false,
  ): Promise<void> {
    const author = this.authors.get(session);
    if (!author || !tokens) return;
    await this.hear({ type: "model_called", session, ...author, usd: cost, tokens: totalOf(tokens), failed });
  }

  private async endTurn(session: string, failure?: Failure, stopped?: boolean): Promise<void> {
    const { host, calls } = this;
    const work = [
      this.hear({ type: "idle", session, error: failure?.message, stopped }),
      calls.abandon(session),
      host.closePrompts(session),
    ];
    await Promise.all(work).finally(() => host.endings.emit(session, failure));
  }
}
