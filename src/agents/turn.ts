import type { Host, HostEvent, Reply } from "../base/host.ts";
import { messageOf, oneLine } from "../base/text.ts";
import type { Stall } from "../workflow/events.ts";
import type { Work } from "./children.ts";
import type { Session } from "./sessions.ts";

const ABORT_EVERY_MS = 400;
const MAX_ABORTS = 75;

/** Why the plugin ended a turn, and what that says of its model: out of action, worth another try later, or nothing. */
export interface CutOff {
  stall: Stall;
  model?: "failed" | "busy";
  /** How long its provider asked to be left alone. */
  waitMs?: number;
}

interface TurnResult {
  reply: Reply;
  cut?: CutOff;
  /** A permission that the user refused. */
  rejected?: string;
}

interface TurnOptions {
  start(): Promise<Reply>;
  signal?: AbortSignal;
  /** The host is about to wait for a provider. A cut ends the turn instead. */
  onRetry(waitMs: number, message: string): CutOff | undefined;
  onAnswer(): void;
}

/** Watches one turn of a child, and ends it at a limit. */
export async function runTurn(host: Host, session: Session, work: Work, turn: TurnOptions): Promise<TurnResult> {
  const { limits, role } = work;
  if (turn.signal?.aborted) return { reply: { text: "" } };
  let cut: CutOff | undefined;
  let rejected: string | undefined;
  let aborting: NodeJS.Timeout | undefined;
  let aborts = 0;
  let giveUp: (reply: Reply) => void;
  const abortOnce = (): void => {
    host.abort(session.id).catch(() => {});
    // A turn that the host never began has no end to wait for.
    if (++aborts > MAX_ABORTS) giveUp({ text: "", error: { kind: "aborted", message: "" } });
  };
  const abort = (): void => {
    // Repeated, because an abort that overtakes its prompt finds nothing to stop.
    aborting ??= setInterval(abortOnce, ABORT_EVERY_MS);
    abortOnce();
  };
  const cutOff = (why: CutOff): void => {
    cut ??= why;
    abort();
  };

  let retryAtMs = 0;
  const checkIdle = (): void => {
    // A child that waits for the user, or for as long as its provider asked, is not idle.
    if (session.isAsking || Date.now() < retryAtMs + limits.idle_minutes * 60_000) return void idle.refresh();
    const detail = `the ${role} gave no sign of life for ${limits.idle_minutes} min (limits.idle_minutes)`;
    cutOff({ stall: { reason: "limit", detail }, model: "failed" });
  };
  const idle = setTimeout(checkIdle, Math.min(limits.idle_minutes * 60_000, 2 ** 31 - 1));
  const hear = (event: HostEvent): void => {
    idle.refresh();
    if (event.type === "asked" && event.unseen) {
      const detail = `the ${role} needs permission for ${oneLine(event.unseen, 150)}, and this client does not show a subagent's prompts. Allow it in opencode's config, or go on in opencode's own terminal`;
      cutOff({ stall: { reason: "blocked", detail } });
    }
    if (event.type === "answered") rejected = event.rejected && oneLine(event.rejected, 200);
    if (event.type === "model_called" && !event.failed) turn.onAnswer();
    if (event.type !== "retrying" || aborting) return;
    retryAtMs = Date.now() + event.waitMs;
    const why = turn.onRetry(event.waitMs, event.message);
    if (why) cutOff(why);
  };
  session.turnWatcher = { hear, stop: (stall) => cutOff({ stall }) };
  turn.signal?.addEventListener("abort", abort);

  const reply = await new Promise<Reply>((resolve, reject) => {
    giveUp = resolve;
    turn.start().then(resolve, reject);
  }).catch((error): Reply => ({ text: "", error: { kind: "provider", message: messageOf(error) } }));
  session.turnWatcher = undefined;
  turn.signal?.removeEventListener("abort", abort);
  clearTimeout(idle);
  clearInterval(aborting);
  return { reply, cut, rejected };
}
