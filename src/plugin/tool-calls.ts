import { join } from "node:path";
import type { Session } from "../agents/sessions.ts";
import type { Call, Question } from "../base/host.ts";
import { type Folder, hideKeys } from "../base/project-dirs.ts";
import { messageOf, paragraphs } from "../base/text.ts";
import { isOpaque } from "../config/roles/rights.ts";
import type { Targets } from "../edits/command-gate.ts";
import { type Author, markOf } from "../edits/running.ts";
import { judge, judgeContent, rulesOf } from "../guard/guard.ts";
import { type Covers, type Ruling, strictest } from "../guard/ruling.ts";
import { readShellLine } from "../guard/shell-parse.ts";
import { targetsOf } from "../guard/shell-targets.ts";
import type { Watched } from "../guard/watch.ts";
import { delegationResult } from "../runner/delegation.ts";
import type { Squad } from "../runner/squad.ts";
import { beginWatched } from "../runner/watched.ts";
import { environmentFor } from "../workspace/environment.ts";
import { beginQuestion } from "./questions.ts";
import { countCall, countFiles } from "./turn-limits.ts";

/** What the adapter must do with a call. */
export interface Instruction {
  refuse?: string;
  /** The user must say yes to this first. An adapter that cannot make sure of that refuses the call. */
  ask?: string;
  covers?: Covers;
  /** Who makes the call, in words for the user. */
  asker?: string;
  question?: Question;
  /** A teammate's handle, to show with its question or command. */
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
  copy?: Folder;
  /** Of a delegation: the role that it goes to. */
  delegate?: string;
  /** Of a shell: begins its record and its watch, which last while it has a `finish`. */
  start?(): Promise<Open["finish"]>;
  /** Of an edit or a command: the file that has changed since it was let through. */
  overtaken?(): string | undefined;
  /** Returns what the model is told instead of the output, if anything. */
  finish?(result: Result): Promise<unknown> | unknown;
}

const WATCHED: Watched[] = ["settings", "config"];
const PROMPT_POLL_MS = 50;
const FAILED: Result = { succeeded: false, output: "" };

/** Everything that happens around a tool call, whichever agent makes it. */
export class ToolCalls {
  private readonly open = new Map<string, Open>();
  private readonly prompts = new Map<string, NodeJS.Timeout>();

  constructor(private readonly squad: Squad) {}

  /** `written` is the text that an edit would put into files. */
  async before(call: Call, written = ""): Promise<Instruction> {
    const { squad } = this;
    const session = await squad.sessions.get(call.session);
    session.agent = call.agent;
    const ruling = countCall(squad, call, session) ?? strictest([judge(squad, call, session), judgeContent(written)]);
    const refusal = ruling?.refuse ? ruling : countFiles(squad, call, session);
    if (refusal) return refusal;
    const { turnEnded } = session;
    session.promptNote = ruling?.ask && `for your yes to ${ruling.ask}`;
    const tag = session.child && squad.roster.row(session.root.id, session.id)?.name;
    const open: Open = { session: call.session, copy: session.child?.duty.copy };
    const instruction = {
      ...ruling,
      ...(await this.begin(call, session, open, ruling)),
      tag,
      asker: this.askerOf(session),
    };
    if (!instruction.refuse) this.open.set(`${call.session} ${call.id}`, open);
    // Esc came while it waited for a file, and nothing else would let go of that file.
    if (turnEnded.aborted) await this.after(call.session, call.id);
    return instruction;
  }

  askerOf(session: Session): string {
    const row = session.child && this.squad.roster.row(session.root.id, session.id);
    if (row?.name) return `teammate ${row.name}`;
    return row?.kind === "assignment" ? `the ${row.role} of ${row.title}` : `the ${session.agent}`;
  }

  isDelegating(session: string, role: string): boolean {
    return [...this.open.values()].some((open) => open.session === session && open.delegate === role);
  }

  /** The user's conversation, for a child that the squad runs. */
  async leadOf(id: string): Promise<string | undefined> {
    const session = await this.squad.sessions.get(id);
    return session.child && session.root.id;
  }

  private ownerOf(call: Call, session: Session): Author["owner"] {
    const isSmallChange = !session.child?.duty.job && this.squad.squadConfig.role(call.agent);
    return isSmallChange ? { root: session.root.id, session: session.id } : undefined;
  }

  /** A teammate goes by its handle. */
  private nameOf(call: Call, session: Session): string {
    return (session.child && this.squad.roster.row(session.root.id, session.id)?.name) || call.agent;
  }

  private mayRead(call: Call, session: Session): (path: string) => boolean {
    return (path) => !rulesOf(this.squad, call.agent, session).onFiles("read", [join(this.squad.dirs.root, path)]);
  }

  /** The variables to override in an agent's shell, so that none leads from a job's copy into the user's folder. */
  environment(session: string, env: NodeJS.ProcessEnv): Record<string, string> {
    const copy = [...this.open.values()].find((open) => open.session === session)?.copy;
    return { ...markOf(session), ...(copy && environmentFor(this.squad.dirs.root, copy.root, env)) };
  }

  private async begin(call: Call, session: Session, open: Open, ruling: Ruling): Promise<Instruction | undefined> {
    const { squad } = this;
    const record = session.child?.duty.record;
    if (record && call.permission === "edit") {
      const recorded = record.edit(call);
      open.finish = ({ succeeded }) => {
        if (succeeded) squad.watch.accept(call.paths);
        recorded();
      };
    } else if (call.permission === "read") {
      const finish = await squad.changes.beginRead(call);
      open.finish = ({ succeeded }) => finish(succeeded);
    } else if (call.permission === "edit") {
      const named = { ...call, agent: this.nameOf(call, session) };
      const edit = await squad.changes.beginEdit(named, this.ownerOf(call, session), this.mayRead(call, session));
      if ("refusal" in edit) return { refuse: edit.refusal };
      squad.changes.commands.noteNewFiles(call.paths);
      open.overtaken = () => squad.changes.overtaken(edit.paths);
      open.finish = ({ succeeded }) => {
        if (succeeded) squad.watch.accept(call.paths);
        return edit.finish(succeeded);
      };
    } else if (call.shell) {
      const targets = targetsOf(readShellLine(call.shell.command, call.shell.cwd));
      const { refusal, paths } = await squad.changes.commands.check(call.session, targets, this.mayRead(call, session));
      if (refusal) return { refuse: refusal };
      open.overtaken = () => (open.finish ? undefined : squad.changes.overtaken(paths));
      open.start = () => this.beginShell(call, session, ruling?.covers, targets);
    } else if (call.delegation && squad.squadConfig.role(call.delegation.role)) {
      const { role } = call.delegation;
      open.delegate = role;
      open.finish = (result) => delegationResult(squad, session, role, result);
    } else if (call.permission === "question") {
      const { finish, ...instruction } = await beginQuestion(squad, call, session);
      open.finish = ({ succeeded, answer = "", output }) => finish?.(succeeded ? answer : undefined, output);
      return instruction;
    } else if (call.permission === "grep" && squad.squadConfig.role(call.agent)) {
      open.finish = ({ output }) => rulesOf(squad, call.agent, session).filterMatches(output);
    } else if (squad.squadConfig.role(call.agent)?.base === "developer" && isOpaque(call.permission)) {
      open.finish = await this.beginShell(call, session);
    }
    return undefined;
  }

  /** To be called as late as the host allows, so that what the user saves while a prompt is open stays theirs. */
  async shellStarts(session: string, id: string): Promise<boolean> {
    const open = this.open.get(`${session} ${id}`);
    if (!open?.start || open.finish) return open !== undefined;
    open.finish = await open.start();
    // The turn was cut off meanwhile, and nothing else would end the watch.
    if (this.open.get(`${session} ${id}`) !== open) await open.finish?.(FAILED);
    return true;
  }

  /** Takes back `shellStarts`, for a command that turns out to wait for the user's permission. */
  async shellWaits(session: string, id: string): Promise<void> {
    const open = this.open.get(`${session} ${id}`);
    const finish = open?.finish;
    if (open) open.finish = undefined;
    await finish?.(FAILED);
  }

  /** For a command that runs on after its call and its turn. Call the returned function when it has ended. */
  detach(session: string, id: string): () => Promise<unknown> {
    const open = this.open.get(`${session} ${id}`);
    this.open.delete(`${session} ${id}`);
    return async () => open?.finish?.(FAILED);
  }

  private async beginShell(call: Call, session: Session, covers?: Covers, targets?: Targets): Promise<Open["finish"]> {
    const { squad } = this;
    const [lead, owner] = [session.root, this.ownerOf(call, session)];
    const command = {
      id: `${call.session} ${call.id}`,
      line: call.shell?.command ?? call.tool,
      by: { session: call.session, agent: this.nameOf(call, session) },
      mayRead: this.mayRead(call, session),
      targets,
      owner,
    };
    const { copy, record } = session.child?.duty ?? {};
    const watched = covers === "all" ? [] : WATCHED.filter((name) => name !== covers);
    const recorded = await record?.command(call);
    const finish = await (squad.squadConfig.role(call.agent)
      ? beginWatched(squad, { ...command, lead, watched, copy })
      : squad.changes.commands.begin(command));
    return async ({ output }) => {
      const told = await finish();
      await recorded?.();
      if (owner) for (const { path } of squad.smallChanges.net(lead.id)) lead.turn.files.add(path);
      return told ? paragraphs(output, told) : undefined;
    };
  }

  /** A host compares nothing after its permission prompt, so what the user saves while it is open would be overwritten. */
  guardPrompt(session: string, prompt: string): void {
    const edits = [...this.open.values()].filter((open) => open.session === session && open.overtaken);
    if (edits.length === 0) return;
    const poll = setInterval(() => {
      const path = edits.map((open) => open.overtaken?.()).find(Boolean);
      if (!path && edits.some((open) => open.overtaken)) return;
      this.releasePrompt(prompt);
      const why = `${path} changed while the user was being asked. Read it again, then redo your change on top.`;
      if (path) this.squad.host.rejectPrompt(session, prompt, why).catch(() => {});
    }, PROMPT_POLL_MS).unref();
    this.prompts.set(prompt, poll);
  }

  releasePrompt(prompt: string): void {
    clearInterval(this.prompts.get(prompt));
    this.prompts.delete(prompt);
  }

  /** Returns the output for the model. Safe to call twice, and for a call that `before` never saw. */
  async after(session: string, id: string, result: Result = FAILED): Promise<string> {
    const key = `${session} ${id}`;
    const open = this.open.get(key);
    this.open.delete(key);
    if (open) open.overtaken = undefined;
    let output = result.output;
    try {
      const told = await open?.finish?.(result);
      if (typeof told === "string") output = told;
    } catch (error) {
      output = paragraphs(output, `[squad] This could not be recorded: ${messageOf(error)}\nNext: tell the user`);
    }
    return hideKeys(this.squad.dirs, output);
  }

  /** A host may skip its after hook when a turn is cut off. */
  async endTurn(session: string): Promise<void> {
    const keys = [...this.open]
      .filter(([, open]) => open.session === session)
      .map(([key]) => key.slice(session.length + 1));
    await Promise.all(keys.map((id) => this.after(session, id)));
  }
}
