import { setTimeout as delay } from "node:timers/promises";
import type { Host, Model, Reply, Rule } from "../base/host.ts";
import { paragraphs } from "../base/text.ts";
import { rule } from "../config/roles/rules.ts";
import type { Limits, Stall } from "../workflow/events.ts";
import { failureText, isOutOfCredit, Outage, waitText } from "./providers.ts";
import type { Roster, Row } from "./roster.ts";
import type { Duty, Session, Sessions } from "./sessions.ts";
import { type CutOff, runTurn } from "./turn.ts";

const MAX_CUT_REPLIES = 2;
const CUT_SHORT =
  "Your reply was cut off at the model's output limit. Go on in smaller steps: think less at a time, write a long file in parts, and keep what you hand in short.";

interface NewChild {
  parent: Session;
  role: string;
  title: string;
  model?: Model;
  /** Tools that it is not offered. */
  without: string[];
  /** Further rules that make the host ask. */
  asks?: Rule[];
  row: Partial<Row>;
  /** A workspace that the host has entered. */
  folder?: string;
}

export interface Work {
  role: string;
  models: (Model | undefined)[];
  /** Missing where the host sends the first message itself. */
  text?: string;
  /** Opens every later message of this piece of work. */
  heading?: string;
  /** What is still owed after a turn that ended by itself, or nothing. It is asked for once. */
  owed(reply: Reply): string | undefined;
  duty: Duty;
  limits: Limits;
  signal: AbortSignal;
  /** The signal also ends a first turn that the host began. */
  stopsFirstTurn?: boolean;
  onModel?(model?: Model): void;
}

export interface Ending {
  outcome: "finished" | "stopped" | "failed";
  text: string;
  stall?: Stall;
  overflowed?: boolean;
  /** It took more than its first turn. */
  prompted?: boolean;
}

/** What a turn's error says of its model. */
function cutFor({ error }: Reply, model?: Model): CutOff | undefined {
  const reason = error?.kind === "length" ? "limit" : "provider";
  const stall = error && ({ reason, detail: failureText(model, error.message) } as const);
  return stall && { stall, model: error.kind === "busy" ? "busy" : "failed" };
}

/** Runs child sessions to an end, whatever the model or its provider does. */
export class Children {
  /** The sessions that wait for a provider. */
  readonly outages = new Map<Session, Outage>();

  constructor(
    private readonly host: Host,
    private readonly sessions: Sessions,
    private readonly roster: Roster,
  ) {}

  async create({ parent, role, title, model, without, asks = [], row, folder }: NewChild): Promise<Session> {
    const rules = [...asks, ...without.map((tool) => rule(tool, "deny"))];
    // Filed under the root, since a TUI shows the prompts of a child but not of a grandchild.
    const id = await this.host.createSession({ parent: parent.root.id, title, agent: role, model, rules, folder });
    const session = await this.sessions.get(id);
    session.createdHere = true;
    this.roster.update(session, { parent: parent.id, role, title, model: model?.id, ...row });
    return session;
  }

  async run(session: Session, work: Work): Promise<Ending> {
    session.child = { duty: work.duty, maxCalls: work.limits.assignment_calls };
    const ending = await this.attempt(session, work).finally(() => {
      session.child = undefined;
      this.endOutage(session);
    });
    if (ending.stall) this.roster.update(session, { reason: ending.stall.detail });
    const outcome = ending.stall ? `${ending.outcome}: ${ending.stall.reason}` : ending.outcome;
    this.host.log("delegation", { role: work.role, model: session.model?.id, session: session.id, outcome });
    return ending;
  }

  private outageOf(session: Session, { limits }: Work): Outage {
    const outage = this.outages.get(session) ?? new Outage(limits.idle_minutes * 60_000);
    this.outages.set(session, outage);
    return outage;
  }

  private endOutage(session: Session): void {
    if (this.outages.delete(session)) session.root.run?.showWait();
  }

  private showWait(session: Session, { role }: Work, waitMs: number, why: string): void {
    const text = `the ${role} waits ${waitText(waitMs)} for ${why}`;
    session.root.run?.showWait(text);
    this.host.toast(`The${text.slice(3)}`, "warning");
    this.host.log(text, { session: session.id });
  }

  private async attempt(session: Session, work: Work): Promise<Ending> {
    const { host } = this;
    const { role, duty, heading } = work;
    // The models that may still work.
    const models = [...work.models];
    let [text, index, reminded, rejections, cutReplies, overflowed] = [work.text, 0, false, 0, 0, false];
    let announced: unknown = null;
    // When the first of the busy models may be asked again.
    let dueMs = Number.POSITIVE_INFINITY;
    session.beginTurn();
    for (let turns = 0; ; turns++) {
      const [model, brief] = [models[index], text];
      session.model = model;
      this.roster.update(session, { state: "running", model: model?.id });
      if (announced !== model) work.onModel?.(model);
      announced = model;
      // The host stops a turn that it began by itself, unless the user has sent that to the background.
      const signal = brief === undefined && !work.stopsFirstTurn ? undefined : work.signal;
      const result = await runTurn(host, session, work, {
        signal,
        start: () =>
          brief === undefined
            ? host.follow(session.id)
            : host.prompt({ session: session.id, agent: role, model, text: brief }),
        onAnswer: () => this.endOutage(session),
        onRetry: (waitMs, message) => {
          const why = failureText(model, message);
          const verdict =
            duty.submitted || isOutOfCredit(message)
              ? "failed"
              : this.outageOf(session, work).judge(waitMs, models.length > 1);
          if (verdict === "wait") return void this.showWait(session, work, waitMs, why);
          const detail = waitMs > 60_000 ? `${why} (next try in ${waitText(waitMs)})` : why;
          return { stall: { reason: "provider", detail }, model: verdict, waitMs };
        },
      });
      const { reply, rejected } = result;
      const end = (outcome: Ending["outcome"], stall?: Stall): Ending => ({
        outcome,
        text: reply.text,
        stall,
        overflowed: overflowed && outcome === "failed",
        prompted: turns > 0,
      });

      if (duty.submitted) return end("finished");
      if (signal?.aborted || (!result.cut && reply.error?.kind === "aborted")) return end("stopped");
      if (!result.cut && reply.error?.kind === "length" && ++cutReplies <= MAX_CUT_REPLIES) {
        text = paragraphs(heading, CUT_SHORT);
        continue;
      }
      const cut = result.cut ?? cutFor(reply, model ?? session.model);
      if (cut) {
        if (!cut.model) return end("failed", cut.stall);
        overflowed ||= reply.error?.kind === "overflow";
        if (cut.model === "busy") {
          index += 1;
          dueMs = Math.min(dueMs, Date.now() + (cut.waitMs ?? 0));
        } else models.splice(index, 1);
        const outage = this.outageOf(session, work);
        if (index === models.length) {
          if (index === 0 || outage.isTooLong) return end("failed", cut.stall);
          index = 0;
          // For a model that is left alone in the list, the host does that waiting.
          const pauseMs = Math.max(outage.pauseMs, models.length > 1 ? dueMs - Date.now() : 0);
          dueMs = Number.POSITIVE_INFINITY;
          this.showWait(session, work, pauseMs, cut.stall.detail);
          await delay(pauseMs, undefined, { signal: work.signal }).catch(() => {});
        }
        outage.modelChanged();
        cutReplies = 0;
        text = paragraphs(heading, "The model that had this work failed. Take it up from where it stands above.");
        continue;
      }
      const owed = work.owed(reply);
      if (!owed) return end("finished");
      // A rejected permission ends the turn, through no fault of the model's.
      if (rejected) {
        if (++rejections > 1)
          return end("failed", { reason: "blocked", detail: `permission was refused for ${rejected}` });
        text = paragraphs(
          heading,
          `The user refused permission for ${rejected}. Do not try it again: finish without it, or say that you are blocked.`,
        );
        continue;
      }
      if (reminded)
        return end("failed", { reason: "silent", detail: `the ${role} handed in nothing, also after a reminder` });
      reminded = true;
      text = paragraphs(heading, owed);
    }
  }
}
