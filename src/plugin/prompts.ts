import type { Roster } from "../agents/roster.ts";
import type { Session } from "../agents/sessions.ts";
import type { Host } from "../base/host.ts";
import type { OpenCall } from "./open-call.ts";

const POLL_MS = 50;

/** The host's permission prompts and questions, while they are open. */
export class Prompts {
  private readonly purposes = new WeakMap<Session, string | undefined>();
  private readonly polls = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly host: Host,
    private readonly roster: Roster,
  ) {}

  askerOf(session: Session): string {
    const row = session.child && this.roster.row(session.root.id, session.id);
    if (row?.name) return `teammate ${row.name}`;
    return row?.kind === "assignment" ? `the ${row.role} of ${row.title}` : `the ${session.agent}`;
  }

  /** What the session's next prompt is for, if the host's dialog will not say. */
  expect(session: Session, purpose?: string): void {
    this.purposes.set(session, purpose);
  }

  opened(session: Session, id: string, calls: OpenCall[]): void {
    this.rejectIfOvertaken(session, id, calls);
    const purpose = this.purposes.get(session);
    // A host's permission dialog does not say who asks.
    const who = this.askerOf(session).replace("t", "T");
    if (session.child || purpose) this.host.toast(`${who} asks ${purpose ?? "you"}`, "warning");
  }

  closed(id: string): void {
    clearInterval(this.polls.get(id));
    this.polls.delete(id);
  }

  /** A host compares nothing after its permission prompt, so what the user saves while it is open would be overwritten. */
  private rejectIfOvertaken(session: Session, id: string, calls: OpenCall[]): void {
    const writers = calls.filter(({ tracking }) => tracking.overtaken);
    if (writers.length === 0) return;
    const poll = setInterval(() => {
      const path = writers.map((call) => call.overtaken()).find(Boolean);
      if (!path && writers.some(({ isOpen }) => isOpen)) return;
      this.closed(id);
      const why = `${path} changed while the user was being asked. Read it again, then redo your change on top.`;
      if (path) this.host.rejectPrompt(session.id, id, why).catch(() => {});
    }, POLL_MS).unref();
    this.polls.set(id, poll);
  }
}
