import type { AssistantMessage, Event, Message, Part, SessionStatus } from "@opencode-ai/sdk/v2";
import type { Reply } from "../../base/host.ts";
import { errorKind, TOO_LONG } from "../models.ts";

/** How long a sign that a turn may be over waits for a surer one. */
const SETTLE_MS = 10_000;

interface Awaited {
  end(isUnloaded: boolean): void;
  started?: boolean;
  /** The host calls a session idle as soon as its model has failed, and again when it is ready for another prompt. */
  writing?: boolean;
  settling?: NodeJS.Timeout;
}

export function replyOf(info: AssistantMessage, parts: Part[]): Reply {
  const text = parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
  const { error, finish } = info;
  if (!error) return finish === "length" ? { text, error: TOO_LONG } : { text };
  const message = "message" in error.data ? String(error.data.message) : error.name;
  if (error.name === "MessageAbortedError") return { text, error: { kind: "aborted", message } };
  if (error.name === "ContextOverflowError") return { text, error: { kind: "overflow", message } };
  const kind = error.name === "APIError" ? errorKind(error.data.statusCode, error.data.responseBody) : "provider";
  return { text, error: { kind, message } };
}

export type Stored = { info: Message; parts: Part[] };

/** Tells from the events when a turn has ended. Under Node, a request that waited for it would fail after 300 s. */
export class TurnEnds {
  private readonly awaited = new Map<string, Awaited>();

  /** Resolves with whether the session's folder was unloaded instead. */
  of(session: string): Promise<boolean> {
    return new Promise((end) => this.awaited.set(session, { end }));
  }

  end(session: string, isUnloaded = false): void {
    const turn = this.awaited.get(session);
    this.awaited.delete(session);
    clearTimeout(turn?.settling);
    turn?.end(isUnloaded);
  }

  unload(isThere: (session: string) => boolean): void {
    for (const session of [...this.awaited.keys()].filter(isThere)) this.end(session, true);
  }

  take({ type, properties }: Event): void {
    const { sessionID, info, status } = properties as { sessionID?: string; info?: Message; status?: SessionStatus };
    const session = sessionID ?? info?.sessionID ?? "";
    const turn = this.awaited.get(session);
    if (!turn) return;
    if (type === "message.updated" && info?.role === "assistant") turn.writing = !info.time.completed;
    if (type === "session.status" && status?.type === "busy") {
      turn.started = true;
      clearTimeout(turn.settling);
    }
    const isIdle = turn.started && type === "session.status" && status?.type === "idle";
    if (isIdle && !turn.writing) this.end(session);
    else if (isIdle || (type === "session.error" && !turn.started)) {
      clearTimeout(turn.settling);
      turn.settling = setTimeout(() => this.end(session), SETTLE_MS);
    }
  }
}
