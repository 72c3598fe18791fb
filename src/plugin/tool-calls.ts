import type { Session } from "../agents/sessions.ts";
import type { Call, Question } from "../base/host.ts";
import { hideKeys } from "../base/project-dirs.ts";
import { judge, judgeContent } from "../guard/guard.ts";
import { type Covers, strictest } from "../guard/ruling.ts";
import type { DelegationParts } from "../runner/delegation.ts";
import { OpenCall, type Result } from "./open-call.ts";
import type { Prompts } from "./prompts.ts";
import type { Questions } from "./questions.ts";
import { track } from "./tracking.ts";
import { countCall, countFiles } from "./turn-limits.ts";

/** What the adapter must do with a call that may run. */
export interface Instruction {
  open: OpenCall;
  /** The user must say yes to this first. An adapter that cannot make sure of that refuses the call. */
  ask?: string;
  covers?: Covers;
  /** Who makes the call, in words for the user. */
  asker: string;
  question?: Question;
  /** A teammate's handle, to show with its question or command. */
  tag?: string;
}

/** Takes each tool call, whichever agent makes it, past the guard, and knows those that are under way. */
export class ToolCalls {
  private readonly open = new Map<string, OpenCall>();

  constructor(
    private readonly parts: DelegationParts,
    private readonly questions: Questions,
    private readonly prompts: Prompts,
  ) {}

  /** `written` is the text that an edit would put into files. */
  async before(call: Call, written = ""): Promise<Instruction | { refuse: string }> {
    const { parts, prompts } = this;
    const session = await parts.sessions.get(call.session);
    session.agent = call.agent;
    const ruling = countCall(parts, call, session) ?? strictest([judge(parts, call, session), judgeContent(written)]);
    const refusal = ruling?.refuse ?? countFiles(parts, call, session)?.refuse;
    if (refusal) return { refuse: refusal };
    const { turnEnded } = session;
    const { ask, covers } = ruling ?? {};
    prompts.expect(session, ask && `for your yes to ${ask}`);
    const asking = call.permission === "question" ? await this.questions.begin(call, session) : undefined;
    const tracking = asking ?? (await track(parts, call, session, covers));
    if (tracking.refuse) return { refuse: tracking.refuse };

    const key = `${call.session} ${call.id}`;
    const open = new OpenCall(
      parts.dirs,
      call.session,
      tracking,
      () => this.open.delete(key),
      session.child?.duty.copy,
    );
    this.open.set(key, open);
    // Esc came while it waited for a file, and nothing else would let go of that file.
    if (turnEnded.aborted) await open.end();
    const tag = session.child && parts.roster.row(session.root.id, session.id)?.name;
    return { open, ask, covers, asker: prompts.askerOf(session), question: asking?.question, tag };
  }

  /** For a host whose later hooks give only the call's id. */
  find(session: string, id: string): OpenCall | undefined {
    return this.open.get(`${session} ${id}`);
  }

  /** Returns the output for the model, also of a call that has ended or that `before` never saw. */
  async after(session: string, id: string, result?: Result): Promise<string> {
    return this.find(session, id)?.end(result) ?? hideKeys(this.parts.dirs, result?.output ?? "");
  }

  of({ id }: Session): OpenCall[] {
    return [...this.open.values()].filter(({ session }) => session === id);
  }

  /** The user's conversation, for a child that the squad runs. */
  async leadOf(id: string): Promise<string | undefined> {
    const session = await this.parts.sessions.get(id);
    return session.child && session.root.id;
  }
}
