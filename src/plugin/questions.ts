import type { Session } from "../agents/sessions.ts";
import type { Call, Question } from "../base/host.ts";
import { roleShellIsRunning } from "../edits/running.ts";
import { answer, present } from "../runner/decide.ts";
import { outcomeOf, tellUser } from "../runner/outcome.ts";
import type { Squad } from "../runner/squad.ts";
import { dueDecision } from "../workflow/next.ts";

const POLL_MS = 250;

export interface Asking {
  refuse?: string;
  /** Replaces the model's questions whole. */
  question?: Question;
  /** Takes the answer from the host, or nothing after a dismissal, and returns what the model is told. */
  finish?(answered?: string, output?: string): Promise<string | undefined>;
}

/** While a decision is due, the orchestrator's question is the plugin's, and only the host's answer to it counts. */
export async function beginQuestion(squad: Squad, call: Call, session: Session): Promise<Asking> {
  const file = squad.jobs.openOf(session.id);
  if (!file || !dueDecision(file.job)) return {};
  if (session.askingDecision) return { refuse: "Refused: the user is being asked already. Wait for that answer." };
  if (session.decisionPutOff && call.hasQuestions) {
    const note = "[squad] That was your own question, so its answer signs nothing. squad_run brings the decision back.";
    return { finish: async (_, output) => `${output}\n${note}` };
  }
  session.askingDecision = true;
  const shown = await present(squad, file, (options) => squad.host.room(options)).catch((error) => {
    session.askingDecision = false;
    throw error;
  });
  if (!shown) {
    session.askingDecision = false;
    return { refuse: outcomeOf(file, session, "Nothing was asked: things have changed since.") };
  }

  const decisions = file.job.decisions.length;
  const decidedElsewhere = (): boolean => file.job.decisions.length > decisions;
  // A shell could answer through the host's API, and the answer would look like the human's.
  let shellRan = roleShellIsRunning(squad.place);
  const shellsBefore = squad.changes.roleShellsBegun;
  const poll = setInterval(async () => {
    try {
      shellRan ||= roleShellIsRunning(squad.place);
      if (decidedElsewhere()) await squad.host.closeQuestion(session.id);
    } catch {
      // The answer will meet the same fault, and report it.
    }
  }, POLL_MS).unref();

  const finish = async (text?: string): Promise<string | undefined> => {
    clearInterval(poll);
    session.askingDecision = false;
    const tell = (preface: string): string => {
      session.turn.endedJob = file.job.outcome !== undefined;
      return outcomeOf(file, session, preface);
    };
    if (decidedElsewhere()) return tell("The user has decided this outside opencode.");
    if (text === undefined && !session.info.canAsk) return outcomeOf(file, session);
    session.decisionPutOff = text === undefined;
    if (text === undefined) return undefined;
    if (shellRan || squad.changes.roleShellsBegun > shellsBefore) {
      return tellUser(
        "That answer does not count: an agent's shell command ran in this folder while the question was open, and could have given it.",
        "; once that agent has finished, squad_run asks again",
      );
    }
    const result = await answer(squad, file, { hash: shown.hash, text, via: "opencode" });
    if (result === "made") return tell(`The user answered: ${text}`);
    if (result === "stale") return tell("That answer does not count: what was shown has changed since.");
    if (result === "not_offered") return tell(`"${text}" is not among the choices here.`);
    session.decisionPutOff = true;
    return tellUser(`Not decided. Job ${file.id} waits; call squad_run when the user wants to go on.`);
  };
  const { header, question, options } = shown;
  return { question: { header, question, options }, finish };
}
