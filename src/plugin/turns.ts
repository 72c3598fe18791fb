import { freeModelRefusal } from "../agents/providers.ts";
import { descendantsOf, isLive } from "../agents/roster.ts";
import type { Session } from "../agents/sessions.ts";
import type { HostEvent, Model } from "../base/host.ts";
import { takeMergeNotes } from "../base/state-home.ts";
import { bullets, messageOf, paragraphs } from "../base/text.ts";
import { catchUp, mendAfterUndo } from "../runner/catch-up.ts";
import { superviseDelegation } from "../runner/delegation.ts";
import { type Addition, additionFor, alertUser } from "../runner/from-user.ts";
import type { Squad } from "../runner/squad.ts";
import { isOurs, noteEvent, noteTurn, saveConversation } from "./agent-rows.ts";
import type { Commands, WaitingCommand } from "./commands/index.ts";
import { KeptMessages } from "./kept-messages.ts";
import type { Prompts } from "./prompts.ts";
import type { Questions } from "./questions.ts";
import type { SetupFaults } from "./setup-faults.ts";
import type { Spending } from "./spending.ts";
import type { ToolCalls } from "./tool-calls.ts";

interface Listeners {
  calls: ToolCalls;
  commands: Commands;
  prompts: Prompts;
  questions: Questions;
  spending: Spending;
  faults: SetupFaults;
}

/** Passes what happens in a conversation on to whatever it concerns. */
export class Turns {
  private readonly messages: KeptMessages;
  private readonly compacted = new WeakSet<Session>();

  constructor(
    private readonly squad: Squad,
    private readonly listeners: Listeners,
  ) {
    this.messages = new KeptMessages(squad);
  }

  /** A message has come in: the user's, or in a child its brief. The adapter adds to it what is returned. */
  async message(id: string, agent: string, model?: Model): Promise<Addition | undefined> {
    const { squad } = this;
    const session = Object.assign(await squad.sessions.get(id), { agent, model });
    const { parent } = session;
    noteTurn(squad, session);
    if (!session.child && parent && this.listeners.calls.of(parent).some(({ tracking }) => tracking.delegate === agent))
      superviseDelegation(squad, session, parent);
    if (session.child) return additionFor(squad, session, model);
    if (!parent) this.userWrote(session);
    session.beginTurn();
    return undefined;
  }

  private userWrote(session: Session): void {
    const { squad } = this;
    // A change that outgrew its limit is kept for one more turn, since the orchestrator may have to ask first.
    if (!session.turn.outgrewSmallChange) squad.smallChanges.forget(session.id);
    squad.teammates.recover(session.id);
    this.listeners.faults.report(session);
    if (squad.squadConfig.role(session.agent))
      for (const note of takeMergeNotes(squad.dirs.state)) alertUser(squad, session, note);
    // In the background, so that it is ready by the first shell command.
    void squad.changes.prepare();
    catchUp(squad, squad.workspaces).catch((error) => squad.host.log(messageOf(error)));
  }

  /**
   * The model is about to be called, with all results so far. A command that is returned must run first.
   * `speaker` is for a host on which a turn may begin without a message, or change its agent or model on the way.
   */
  async beforeModel(id: string, speaker?: { agent: string; model: Model }): Promise<WaitingCommand | undefined> {
    const { squad } = this;
    squad.changes.bookmarks.modelReads(id);
    const session = Object.assign(await squad.sessions.get(id), speaker);
    void saveConversation(squad, session);
    const row = speaker && squad.roster.row(session.root.id, id);
    if (row && (row.state !== "running" || row.model !== speaker.model.id)) noteTurn(squad, session);
    // opencode 2 names a delegation's model only now.
    if (row && session.child && !row.model) squad.roster.update(session, { model: speaker.model.id });
    return this.listeners.commands.waitingIn(session);
  }

  /** What the session's model must be told before its next call. The adapter stores it with the conversation. */
  async notices(id: string): Promise<string> {
    const { sessions, inbox } = this.squad;
    const session = await sessions.get(id);
    const reminder = this.compacted.delete(session) && this.reminderFor(session);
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
      file && this.listeners.questions.tellLead(file, session, "[squad] Your job is still open."),
    );
  }

  async hear(event: HostEvent): Promise<void> {
    const { squad } = this;
    const { calls, prompts, spending } = this.listeners;
    const session = await squad.sessions.get(event.session);
    session.hear(event);
    noteEvent(squad.roster, session, event);
    switch (event.type) {
      case "written":
        return this.messages.add(session, event);
      case "withdrawn":
        return this.messages.withdraw(session, event);
      case "reverted":
        return mendAfterUndo(squad.jobs, session.root.id);
      case "model_called":
        return spending.charge(session, event);
      case "asked":
        return prompts.opened(session, event.id, calls.of(session));
      case "answered":
        return prompts.closed(event.id);
      case "compacted":
        this.compacted.add(session);
        return saveConversation(squad, session);
      case "stored":
        return saveConversation(squad, session);
      case "idle":
        return this.endTurn(session, event.error);
    }
  }

  private async endTurn(session: Session, error = ""): Promise<void> {
    const { squad } = this;
    const { calls, commands } = this.listeners;
    commands.drop(session);
    // A host may skip its after hook when a turn is cut off.
    await Promise.all(calls.of(session).map((call) => call.end()));
    const refusal = !session.parent && freeModelRefusal(error);
    if (refusal && isOurs(squad.squadConfig, session)) await squad.host.show(session.id, `[squad] ${refusal}`);
    await saveConversation(squad, session);
  }
}
