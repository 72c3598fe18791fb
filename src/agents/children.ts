import type { Host, HostEvent, Model, Reply, Rule } from "../base/host.ts";
import { messageOf, oneLine } from "../base/text.ts";
import { rule } from "../config/roles/rules.ts";
import type { Limits, Stall } from "../workflow/events.ts";
import type { Roster, Row } from "./roster.ts";
import type { Duty, Session, Sessions } from "./sessions.ts";

// The host retries a failing provider by itself. These bound how long it may, on the last model of a list.
const MAX_RETRIES = 4;
const MAX_RETRY_WAIT_MS = 120_000;

export interface Birth {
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
  text: string;
  /** Opens every later message of this piece of work. */
  heading: string;
  /** What is still owed after a turn that ended by itself, or nothing. It is asked for once. */
  owed(reply: Reply): string | undefined;
  duty: Duty;
  limits: Limits;
  signal: AbortSignal;
  onModel?(model?: Model): void;
}

export interface Ending {
  outcome: "finished" | "stopped" | "failed";
  text: string;
  stall?: Stall;
  overflowed?: boolean;
}

type Cut = { stall: Stall; tryNextModel: boolean };

/** Runs child sessions to an end, whatever the model or its provider does. */
export class Children {
  constructor(
    private readonly host: Host,
    private readonly sessions: Sessions,
    private readonly roster: Roster,
  ) {}

  async create({ parent, role, title, model, without, asks = [], row, folder }: Birth): Promise<Session> {
    const rules = [...asks, ...without.map((tool) => rule(tool, "deny"))];
    // Filed under the root, since a TUI shows the prompts of a child but not of a grandchild.
    const id = await this.host.createSession({ parent: parent.root.id, title, agent: role, model, rules, folder });
    const session = await this.sessions.get(id);
    session.bornHere = true;
    this.roster.update(session, { parent: parent.id, role, title, model: model?.id, ...row });
    return session;
  }

  async run(session: Session, work: Work): Promise<Ending> {
    const ending = await this.attempt(session, work).finally(() => {
      session.child = undefined;
    });
    const outcome = ending.stall ? `${ending.outcome}: ${ending.stall.reason}` : ending.outcome;
    this.host.log("delegation", { role: work.role, model: session.model?.id, session: session.id, outcome });
    return ending;
  }

  private async attempt(session: Session, work: Work): Promise<Ending> {
    let [text, index, reminded, rejections] = [work.text, 0, false, 0];
    let announced = -1;
    session.beginTurn();
    for (;;) {
      const model = work.models[index];
      const isLast = index === work.models.length - 1;
      session.model = model;
      this.roster.update(session, { state: "running", model: model?.id });
      if (announced !== index) work.onModel?.(model);
      announced = index;
      const { reply, cut, rejected } = await this.turn(session, work, text, isLast);
      const fail = (stall: Stall): Ending => ({ outcome: "failed", text: reply.text, stall });
      const detail = `${model?.id ?? "the default model"}: ${oneLine(reply.error?.message ?? "", 300)}`;

      if (work.duty.submitted) return { outcome: "finished", text: reply.text };
      if (work.signal.aborted || (!cut && reply.error?.kind === "aborted"))
        return { outcome: "stopped", text: reply.text };
      if (!cut && reply.error?.kind === "overflow")
        return { ...fail({ reason: "provider", detail }), overflowed: true };
      if (cut || reply.error) {
        if (isLast || cut?.tryNextModel === false) return fail(cut?.stall ?? { reason: "provider", detail });
        index += 1;
        text = `${work.heading}\n\nThe model that had this work failed. Take it up from where it stands above.`;
        continue;
      }
      const owed = work.owed(reply);
      if (!owed) return { outcome: "finished", text: reply.text };
      // A rejected permission ends the turn, through no fault of the model's.
      if (rejected) {
        if (++rejections > 1) return fail({ reason: "blocked", detail: `permission was refused for ${rejected}` });
        text = `${work.heading}\n\nThe user refused permission for ${rejected}. Do not try it again: finish without it, or say that you are blocked.`;
        continue;
      }
      if (reminded)
        return fail({ reason: "silent", detail: `the ${work.role} handed in nothing, also after a reminder` });
      reminded = true;
      text = `${work.heading}\n\n${owed}`;
    }
  }

  private async turn(
    session: Session,
    work: Work,
    text: string,
    isLast: boolean,
  ): Promise<{ reply: Reply; cut?: Cut; rejected?: string }> {
    const { duty, limits, signal, role } = work;
    if (signal.aborted) return { reply: { text: "" } };
    let cut: Cut | undefined;
    let rejected: string | undefined;
    let aborting: NodeJS.Timeout | undefined;
    const abortOnce = (): void => void this.host.abort(session.id).catch(() => {});
    const abort = (): void => {
      // Repeated, because an abort that overtakes its prompt finds nothing to stop.
      aborting ??= setInterval(abortOnce, 400);
      abortOnce();
    };
    const cutOff = (stall: Stall, tryNextModel: boolean): void => {
      cut ??= { stall, tryNextModel };
      abort();
    };

    const asks = new Set<string>();
    const idle = setTimeout(
      () => {
        // A child that waits for the user is not idle.
        if (asks.size > 0) idle.refresh();
        else
          cutOff(
            {
              reason: "limit",
              detail: `the ${role} gave no sign of life for ${limits.idle_minutes} min (limits.idle_minutes)`,
            },
            true,
          );
      },
      Math.min(limits.idle_minutes * 60_000, 2 ** 31 - 1),
    );
    const hear = (event: HostEvent): void => {
      idle.refresh();
      if (event.type === "asked") asks.add(event.id);
      if (event.type === "answered") {
        asks.delete(event.id);
        rejected = event.rejected && oneLine(event.rejected, 200);
      }
      if (event.type !== "retrying") return;
      if (isLast && !duty.submitted && event.attempt <= MAX_RETRIES && event.waitMs <= MAX_RETRY_WAIT_MS) return;
      cutOff({ reason: "provider", detail: `${session.model?.id}: ${oneLine(event.message, 300)}` }, true);
    };
    session.child = { duty, maxCalls: limits.assignment_calls, hear, stop: (stall) => cutOff(stall, false) };
    signal.addEventListener("abort", abort);

    const reply = await this.host
      .prompt({ session: session.id, agent: role, model: session.model, text })
      .catch((error): Reply => ({ text: "", error: { kind: "provider", message: messageOf(error) } }));
    signal.removeEventListener("abort", abort);
    clearTimeout(idle);
    clearInterval(aborting);
    return { reply, cut, rejected };
  }
}
