import { freeModelRefusal } from "../agents/providers.ts";
import { descendantsOf, isLive, NO_USAGE, sumUsage } from "../agents/roster.ts";
import type { Session } from "../agents/sessions.ts";
import { dropMessages, isWithdrawn, storeMessage } from "../agents/user-messages.ts";
import type { HostEvent, Model } from "../base/host.ts";
import { hideKeys } from "../base/project-dirs.ts";
import { takeMergeNotes } from "../base/state-home.ts";
import { bullets, messageOf, paragraphs, plain } from "../base/text.ts";
import { updateBoards } from "../runner/boards.ts";
import { landSigned } from "../runner/decide.ts";
import { superviseDelegation } from "../runner/delegation.ts";
import { type Addition, additionFor, tellUser } from "../runner/from-user.ts";
import { noticeUndo } from "../runner/landing.ts";
import { outcomeOf } from "../runner/outcome.ts";
import { pruneState } from "../runner/prune.ts";
import type { Squad } from "../runner/squad.ts";
import { distrustText } from "../runner/watched.ts";
import { distrustedFiles } from "../store/distrust.ts";
import { usdOf } from "../workflow/job.ts";
import { JobWork } from "../workspace/job-work.ts";
import { isOurs, noteEvent, noteTurn, saveConversation } from "./agent-rows.ts";
import type { Invocation } from "./commands/command.ts";
import type { CommandFile } from "./commands/files.ts";
import { reviewCommand } from "./commands/review.ts";
import { squadCommand } from "./commands/squad.ts";
import { testCommand } from "./commands/test.ts";
import type { ToolCalls } from "./tool-calls.ts";

const MAX_CALLS_OVER_BUDGET = 6;
const MAX_UNSTORED = 5;

/** Everything that happens around the turns of a conversation. */
export class Turns {
  private toldFaults = "";

  constructor(
    private readonly squad: Squad,
    private readonly calls: ToolCalls,
    private readonly startFaults: string[],
  ) {}

  /** A message has come in: the user's, or in a child its brief. The adapter adds to it what is returned. */
  async message(id: string, agent: string, model?: Model): Promise<Addition | undefined> {
    const { squad } = this;
    const session = await squad.sessions.get(id);
    Object.assign(session, { agent, model });
    const { parent } = session.info;
    noteTurn(squad, session);
    if (!session.child && parent && this.calls.isDelegating(parent, agent))
      superviseDelegation(squad, session, await squad.sessions.get(parent));
    if (session.child) return additionFor(squad, session, model);
    if (session.root === session) {
      session.userSpoke = true;
      // A change that outgrew its limit is kept for one more turn, since the orchestrator may have to ask first.
      if (!session.turn.outgrewSmallChange) squad.smallChanges.forget(id);
      squad.teammates.recover(id);
      this.reportFaults(session);
      if (squad.squadConfig.role(agent))
        for (const note of takeMergeNotes(squad.dirs.state)) tellUser(squad, session, note);
      // In the background, so that it is ready by the first shell command.
      void squad.changes.prepare();
      this.catchUp().catch((error) => squad.host.log(messageOf(error)));
    }
    session.beginTurn();
    return undefined;
  }

  private keepMessage(session: Session, { message: id, text, files }: Extract<HostEvent, { type: "written" }>): void {
    const { squadConfig, dirs } = this.squad;
    if (session.root !== session || /^\/(test|review)\b/.test(text)) return;
    session.unstored = [...session.unstored.slice(-MAX_UNSTORED), { id, atMs: Date.now(), text, files }];
    if (squadConfig.role(session.agent) || squadConfig.leadsTeammates(session.agent ?? ""))
      for (const message of session.unstored.splice(0)) storeMessage(dirs, session.id, message);
  }

  /** Does what a kill, or a signature given elsewhere, has left undone. */
  private async catchUp(): Promise<void> {
    const { squad } = this;
    for (const file of squad.jobs.open().filter(({ isRunning }) => !isRunning)) {
      squad.workspaces.watch(file);
      await landSigned(squad, file);
    }
    await squad.workspaces.tidy();
    await pruneState(squad);
  }

  /** The host's /undo and /redo change the folder, boards included, behind the journal's back. */
  private async mendAfterUndo({ root }: Session): Promise<void> {
    const { jobs } = this.squad;
    const last = jobs.lastOf(root.id);
    if (last) await noticeUndo(new JobWork(last));
    for (const file of new Set([...jobs.open(), ...(last ? [last] : [])])) updateBoards(jobs, file);
  }

  /** The model is about to be called, with all results so far. */
  modelReads(id: string): void {
    const { squad } = this;
    squad.changes.bookmarks.modelReads(id);
    squad.sessions.get(id).then(
      (session) => saveConversation(squad, session),
      () => {},
    );
  }

  /** A turn may begin without a message, or change its agent or model on the way. */
  async speaking(id: string, agent: string, model: Model): Promise<void> {
    const { sessions, roster } = this.squad;
    const session = Object.assign(await sessions.get(id), { agent, model });
    const row = roster.row(session.root.id, id);
    if (row && (row.state !== "running" || row.model !== model.id)) noteTurn(this.squad, session);
    // opencode 2 names a delegation's model only now.
    if (row && session.child && !row.model) roster.update(session, { model: model.id });
  }

  private reportFaults(session: Session): void {
    const { squadConfig, host, inbox } = this.squad;
    squadConfig.reload();
    const own = [...this.squad.guarded.squadFiles(), ...this.squad.guarded.configFiles()];
    const distrusted = distrustedFiles().filter((file) => own.includes(file));
    const faults = bullets([
      ...squadConfig.faults,
      ...this.startFaults,
      ...(distrusted.length > 0 ? [distrustText(distrusted)] : []),
    ]);
    if (faults && faults !== this.toldFaults) host.toast(faults, "error");
    this.toldFaults = faults;
    // A toast is gone in seconds, and a headless run has none.
    if (faults && faults !== session.toldFaults && squadConfig.role(session.agent)) {
      inbox.post(session.id, {
        id: `faults ${Date.now()}`,
        kind: "alert",
        dueAtMs: Date.now(),
        text: `[squad] Tell the user to mend this:\n${faults}`,
      });
      session.toldFaults = faults;
    }
  }

  /** Returns the answer of a command that needs no model. Any other is left for `runCommand`. */
  async command(id: string, { name, body }: CommandFile, args: string): Promise<string | undefined> {
    const { squad } = this;
    if (name === "squad") return squadCommand(squad, body);
    const session = await squad.sessions.get(id);
    const run: (invocation: Invocation) => Promise<string> = name === "test" ? testCommand : reviewCommand;
    session.command = async (signal, progress) => {
      const { faults } = squad.squadConfig.reload();
      if (faults.length > 0) return `/${name} did not run. Mend the settings first:\n${bullets(faults)}`;
      return run({ squad, session, args: args.trim(), body, signal, progress }).catch(
        (error) => `/${name} did not run: ${messageOf(error)}`,
      );
    };
    return undefined;
  }

  /** Runs a waiting command. Call it inside the turn, before the model, so that the session is busy and Esc reaches it. */
  async runCommand(id: string, progress: (text: string) => void): Promise<string | undefined> {
    const session = await this.squad.sessions.get(id);
    const { command } = session;
    if (!command) return undefined;
    session.command = undefined;
    session.turn.halted =
      "/test and /review give a verdict and stop. Say the verdict in a sentence, and leave the next move to the user.";
    return hideKeys(this.squad.dirs, plain(await command(session.turnEnded, progress)));
  }

  /** What the session's model must be told before its next call. The adapter stores it with the conversation. */
  async notices(id: string): Promise<string> {
    const { sessions, inbox } = this.squad;
    const session = await sessions.get(id);
    const reminder = session.compacted && this.reminderFor(session);
    session.compacted = false;
    return paragraphs(...(await inbox.take(id)).map(({ text }) => text), reminder);
  }

  /** What a summary may have lost. */
  private reminderFor(session: Session): string {
    const { jobs, roster } = this.squad;
    const file = jobs.openOf(session.id);
    const teammates = descendantsOf(roster.rows(session.root.id), session.id).filter((row) => row.name && isLive(row));
    return paragraphs(
      teammates.length > 0 &&
        `[squad] Your teammates are still working. Their reports will reach you, so do not redo their work:\n${bullets(teammates.map(({ title }) => title))}`,
      file && outcomeOf(file, session, "[squad] Your job is still open."),
    );
  }

  async hear(event: HostEvent): Promise<void> {
    const { sessions, host } = this.squad;
    const session = await sessions.get(event.session);
    session.child?.hear(event);
    noteEvent(this.squad, session, event);
    if (event.type === "written") this.keepMessage(session, event);
    if (event.type === "withdrawn") {
      session.unstored = session.unstored.filter(({ id }) => !isWithdrawn(id, event));
      dropMessages(this.squad.dirs, event);
    }
    if (event.type === "compacted") session.compacted = true;
    if (event.type === "reverted") await this.mendAfterUndo(session);
    if (event.type === "model_called") this.charge(session, event);
    if (event.type === "idle") await this.endTurn(session);
    const refusal = session.root === session && event.type === "idle" && freeModelRefusal(event.error ?? "");
    if (refusal && isOurs(this.squad, session)) await host.show(session.id, `[squad] ${refusal}`);
    if (["stored", "compacted", "idle"].includes(event.type)) await saveConversation(this.squad, session);
    if (event.type === "answered") this.calls.releasePrompt(event.id);
    if (event.type !== "asked") return;
    this.calls.guardPrompt(session.id, event.id);
    // A host's permission dialog does not say who asks.
    const who = this.calls.askerOf(session).replace("t", "T");
    if (session.child || session.promptNote) host.toast(`${who} asks ${session.promptNote ?? "you"}`, "warning");
  }

  private charge(session: Session, { agent, model, tokens, usd }: Extract<HostEvent, { type: "model_called" }>): void {
    const { roster, jobs, squadConfig, host } = this.squad;
    const { root } = session;
    const usage = { calls: 1, tokens, usd, unpricedCalls: usd === 0 && tokens > 0 ? 1 : 0 };
    roster.update(session, { usage: sumUsage([roster.row(root.id, session.id)?.usage ?? NO_USAGE, usage]) });
    const file = jobs.openOf(root.id);
    // A compaction is paid by the role whose conversation it was.
    const role = squadConfig.role(agent)?.name ?? squadConfig.role(session.agent)?.name;
    if (!file || !role) return;
    file.charge({ role, model, ...usage });
    // Any call of the lead may be the last of its turn, after which the user expects the boards to be still.
    if (session === root) updateBoards(jobs, file);
    if (usdOf(file.spent()) < file.job.allowanceUsd) return;
    root.stopSpending?.();
    root.turn.callsOverBudget = (root.turn.callsOverBudget ?? 0) + Number(session === root);
    // It takes the lead two calls to put the question. One that goes in circles is stopped here.
    if (root.turn.callsOverBudget <= MAX_CALLS_OVER_BUDGET || file.job.outcome) return;
    host.toast(
      `Job ${file.id} is past its cost limit, so the orchestrator was stopped. Tell it to go on, to be asked.`,
      "warning",
    );
    host.abort(root.id).catch(() => {});
  }

  private async endTurn(session: Session): Promise<void> {
    session.endTurn();
    session.command = undefined;
    await this.calls.endTurn(session.id);
  }
}
