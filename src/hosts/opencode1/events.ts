import { EventEmitter, once } from "node:events";
import type { Event, ToolPart } from "@opencode-ai/sdk/v2";
import type { HostEvent } from "../../base/host.ts";
import type { Plugin } from "../../plugin/plugin.ts";
import { totalOf } from "../models.ts";
import { isInEditor, type OpenCode1 } from "./host.ts";
import { ASK_MARK } from "./shell.ts";

const PART_WAIT_MS = 2000;

const subjectOf = (permission: string, patterns: string[]): string =>
  `${permission}: ${patterns.filter((pattern) => !pattern.includes(ASK_MARK)).join("; ")}`;

/** Turns the host's event stream into the squad's, and keeps the few facts that hooks are not given. */
export class Events {
  /** Permissions answered with "always". */
  readonly always = new Set<string>();
  /** Running calls whose arguments the squad shows otherwise, by session and call. */
  readonly running = new Map<string, ToolPart>();
  private readonly begun = new EventEmitter();
  private readonly authors = new Map<string, { agent: string; model: string }>();
  /** Errors that go with the end of their turn. */
  private readonly untold = new Map<string, { error: string; stopped: boolean }>();
  private readonly ended = new Set<string>();
  /** The message that each session is undone to, if any. */
  private readonly reverts = new Map<string, string>();

  constructor(
    private readonly plugin: Plugin,
    private readonly host: OpenCode1,
    private readonly folder: string,
  ) {}

  async take(event: Event): Promise<void> {
    const heard = this.translate(event);
    this.host.turnEnds.take(event);
    if (heard) await (await this.plugin.core()).turns.hear(heard);
    if (event.type === "permission.asked") await this.host.answerUnattended(event.properties.id);
  }

  /** A call's hook may run before the host has stored the call. */
  async partOf(key: string): Promise<ToolPart | undefined> {
    if (!this.running.has(key))
      await once(this.begun, key, { signal: AbortSignal.timeout(PART_WAIT_MS) }).catch(() => {});
    return this.running.get(key);
  }

  private translate(event: Event): HostEvent | undefined {
    switch (event.type) {
      case "session.created":
      case "session.updated": {
        const { id: session, parentID, revert } = event.properties.info;
        // Of a conversation from before a restart it is not known, and this may be its /redo.
        const before = this.reverts.get(session) ?? (event.type === "session.created" || parentID ? "" : undefined);
        this.reverts.set(session, revert?.messageID ?? "");
        return before === this.reverts.get(session) ? undefined : { type: "reverted", session };
      }
      case "message.updated": {
        const { info } = event.properties;
        if (info.role === "assistant")
          this.authors.set(info.sessionID, { agent: info.agent, model: `${info.providerID}/${info.modelID}` });
        return undefined;
      }
      case "message.removed":
        return { type: "withdrawn", session: event.properties.sessionID, message: event.properties.messageID };
      case "message.part.delta":
        return { type: "active", session: event.properties.sessionID };
      case "message.part.updated": {
        const { part } = event.properties;
        const session = part.sessionID;
        if (part.type === "tool") this.follow(part);
        // A command's part is updated again with each piece of its output.
        if (part.type === "tool" && part.state.status === "running" && !part.state.metadata?.output)
          return { type: "stored", session };
        const author = this.authors.get(session);
        if (part.type !== "step-finish" || !author) return { type: "active", session };
        // The turn has got over it, as over an overflow by compacting.
        if (!this.untold.get(session)?.stopped) this.untold.delete(session);
        return {
          type: "model_called",
          session,
          ...author,
          usd: part.cost,
          tokens: totalOf(part.tokens),
          failed: totalOf(part.tokens) === 0 && ["error", "unknown"].includes(part.reason),
        };
      }
      case "session.status": {
        const { sessionID: session, status } = event.properties;
        if (status.type === "retry")
          return { type: "retrying", session, waitMs: status.next - Date.now(), message: status.message };
        // An error that came after the end of the last turn is not this one's.
        if (status.type === "busy" && this.ended.delete(session)) this.untold.delete(session);
        if (status.type !== "idle") return undefined;
        this.ended.add(session);
        const untold = this.untold.get(session);
        this.untold.delete(session);
        return { type: "idle", session, ...untold };
      }
      case "session.error": {
        const { sessionID, error } = event.properties;
        if (!sessionID || !error || !("message" in error.data)) return undefined;
        const message = String(error.data.message);
        if (!this.untold.has(sessionID))
          this.untold.set(sessionID, { error: message, stopped: error.name === "MessageAbortedError" });
        // A second one only repeats the first, with a stack.
        if (!this.host.errors.has(sessionID)) this.host.errors.set(sessionID, message);
        return undefined;
      }
      case "session.compacted":
        return { type: "compacted", session: event.properties.sessionID };
      case "permission.asked": {
        const { id, sessionID: session, permission, patterns } = event.properties;
        this.host.prompts.set(id, { session, folder: this.folder, kind: "permission", permission, patterns });
        return { type: "asked", session, id, unseen: isInEditor() ? subjectOf(permission, patterns) : undefined };
      }
      case "question.asked": {
        const { id, sessionID: session } = event.properties;
        this.host.prompts.set(id, { session, folder: this.folder, kind: "question" });
        return { type: "asked", session, id };
      }
      case "permission.replied":
      case "question.replied":
      case "question.rejected": {
        const { sessionID: session, requestID: id } = event.properties;
        const reply = event.type === "permission.replied" && event.properties.reply;
        const { permission, patterns = [] } = this.host.prompts.get(id) ?? {};
        this.host.prompts.delete(id);
        if (permission && reply === "always") this.always.add(permission);
        return {
          type: "answered",
          session,
          id,
          rejected: permission && reply === "reject" ? subjectOf(permission, patterns) : undefined,
        };
      }
      default:
        return undefined;
    }
  }

  private follow(part: ToolPart): void {
    const key = `${part.sessionID} ${part.callID}`;
    const { state } = part;
    if (state.status === "running" && ["squad_run", "bash"].includes(part.tool))
      this.running.set(key, this.running.get(key) ?? part);
    else this.running.delete(key);
    if (this.running.has(key)) this.begun.emit(key);
    // The after hook is skipped when a tool fails. A failed delegation may still be taken up, before the next model call.
    if (state.status === "error" && part.tool !== "task")
      void this.plugin.core().then(({ calls }) => calls.after(part.sessionID, part.callID));
  }
}
