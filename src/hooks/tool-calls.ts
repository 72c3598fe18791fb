import { randomUUID } from "node:crypto";
import type { Call, Question } from "../base/host.ts";
import { redact } from "../base/place.ts";
import { bullets, messageOf, paragraphs } from "../base/text.ts";
import { holdsOnlyBoards, setBoardsAside } from "../boards/folder.ts";
import type { Owner } from "../changes/running.ts";
import { judge, judgeContent } from "../guard/guard.ts";
import { smallChangeOwner, smallChangeReport, turnTrail } from "../runner/small-change.ts";
import type { Squad } from "../runner/squad.ts";
import type { Session } from "../team/sessions.ts";
import { beginQuestion } from "./questions.ts";

/** What the adapter must do with a call. */
export interface Instruction {
  refuse?: string;
  /** The user must say yes to this first. An adapter that cannot make sure of that refuses the call. */
  ask?: string;
  question?: Question;
  /** A teammate's handle, to show with its question. */
  tag?: string;
}

export interface Result {
  succeeded: boolean;
  output: string;
  /** Of a question. */
  answer?: string;
  /** Of a delegation: the session that it ran in. */
  child?: string;
}

interface Open {
  session: string;
  start?(): Promise<void>;
  /** Returns what the model is told instead of the output, if anything. */
  finish?(result: Result): Promise<unknown> | unknown;
}

const FAILED: Result = { succeeded: false, output: "" };

/** Everything that happens around a tool call, whichever agent makes it. */
export class ToolCalls {
  private readonly open = new Map<string, Open>();

  constructor(private readonly squad: Squad) {}

  /** `written` is the text that an edit would put into files. */
  async before(call: Call, written = ""): Promise<Instruction> {
    const { squad } = this;
    const session = await squad.sessions.get(call.session);
    session.agent = call.agent;
    const ruling =
      (await judge(squad, call, session)) ?? (squad.place.keys.size > 0 ? judgeContent(written) : undefined);
    if (ruling?.refuse) return ruling;
    const open: Open = { session: call.session };
    const instruction = { ...ruling, ...(await this.begin(call, session, open, ruling?.ask)) };
    if (!instruction.refuse) this.open.set(`${call.session} ${call.id}`, open);
    return instruction;
  }

  private ownerOf(call: Call, session: Session): Owner | undefined {
    return session.child?.duty.owner ?? (this.squad.crew.role(call.agent) && smallChangeOwner(this.squad, session));
  }

  private async begin(call: Call, session: Session, open: Open, ask?: string): Promise<Instruction | undefined> {
    const { squad } = this;
    if (call.permission === "read") {
      const finish = await squad.changes.beginRead(call);
      open.finish = ({ succeeded }) => finish(succeeded);
    } else if (call.permission === "edit") {
      const edit = await squad.changes.beginEdit(call, this.ownerOf(call, session));
      if ("refusal" in edit) return { refuse: edit.refusal };
      open.finish = ({ succeeded }) => {
        if (succeeded) squad.watch.accept(call.paths);
        return edit.finish(succeeded);
      };
    } else if (call.shell) {
      open.start = async () => {
        open.finish = await this.beginShell(call, session, ask?.includes("opencode's config") === true);
      };
    } else if (call.delegation) {
      open.finish = (result) => this.endDelegation(call, session, result);
    } else if (call.permission === "question") {
      const { finish, ...instruction } = await beginQuestion(squad, call, session);
      open.finish = ({ succeeded, answer = "", output }) => finish?.(succeeded ? answer : undefined, output);
      return { ...instruction, tag: squad.roster.row(session.root.id, session.id)?.name };
    }
    return undefined;
  }

  /** To be called as late as the host allows, so that what the user saves while a prompt is open stays theirs. */
  async shellStarts(session: string, id: string): Promise<boolean> {
    const open = this.open.get(`${session} ${id}`);
    const start = open?.start;
    if (open) open.start = undefined;
    await start?.();
    return open !== undefined;
  }

  private async beginShell(call: Call, session: Session, mayChangeConfig: boolean): Promise<Open["finish"]> {
    const { squad } = this;
    const { place, crew, changes, watch, inbox, host } = squad;
    const isRole = crew.role(call.agent) !== undefined;
    const recorded = await changes.beginShell(
      `${call.session} ${call.id}`,
      call.shell?.command ?? "",
      this.ownerOf(call, session),
      isRole,
    );
    if (!isRole) return () => recorded(true);
    const bringBack = holdsOnlyBoards(place) ? setBoardsAside(place) : undefined;
    const inspect = watch.begin(!mayChangeConfig);

    return async ({ output }) => {
      let undone: string[];
      try {
        undone = inspect();
        if (mayChangeConfig) watch.accept(squad.guarded.configFiles());
      } finally {
        bringBack?.();
        await recorded(true);
      }
      if (!session.child?.duty.owner)
        for (const path of turnTrail(squad, session).paths()) session.root.turn.files.add(path);
      if (undone.length === 0) return undefined;
      const id = randomUUID().slice(0, 8);
      const alert = `Protected files changed while a command of the ${call.agent} ran, which counts for nothing:\n${bullets(undone)}`;
      host.toast(`${alert}\nIf the change was yours, save it again.`, "error");
      inbox.post(session.root.id, {
        id,
        kind: "alert",
        dueAtMs: Date.now(),
        text: `[squad] Alert ${id}, for the user.\n${alert}`,
      });
      return paragraphs(
        output,
        "[squad] Your command changed the squad's boards, settings or roles, or opencode's config. That was undone and reported. Leave those files alone.",
      );
    };
  }

  private async endDelegation(
    call: Call,
    session: Session,
    { succeeded, output, child }: Result,
  ): Promise<string | undefined> {
    const { crew, host, roster } = this.squad;
    const role = crew.role(call.delegation?.role);
    if (!role) return undefined;
    const model = child ? roster.row(session.root.id, child)?.model : undefined;
    host.log("delegation", { role: role.name, model, session: child, outcome: succeeded ? "finished" : "failed" });
    if (role.base !== "developer" || !succeeded) return undefined;
    return paragraphs(output, await smallChangeReport(this.squad, session, child));
  }

  /** Returns the output for the model. Safe to call twice, and for a call that `before` never saw. */
  async after(session: string, id: string, result: Result = FAILED): Promise<string> {
    const key = `${session} ${id}`;
    const open = this.open.get(key);
    this.open.delete(key);
    let output = result.output;
    try {
      const told = await open?.finish?.(result);
      if (typeof told === "string") output = told;
    } catch (error) {
      output = paragraphs(output, `[squad] This could not be recorded: ${messageOf(error)}\nNext: tell the user`);
    }
    return redact(this.squad.place, output);
  }

  /** A host may skip its after hook when a turn is cut off. */
  async endTurn(session: string): Promise<void> {
    const keys = [...this.open]
      .filter(([, open]) => open.session === session)
      .map(([key]) => key.slice(session.length + 1));
    await Promise.all(keys.map((id) => this.after(session, id)));
  }
}
