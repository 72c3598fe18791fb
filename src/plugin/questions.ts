import type { Session } from "../agents/sessions.ts";
import type { Call, Question } from "../base/host.ts";
import { messageOf } from "../base/text.ts";
import { holdCommands, roleShellRanSince } from "../edits/running.ts";
import { decisionHash } from "../present/decision.ts";
import { answer, choiceIn, NOT_COUNTED, present } from "../runner/decide.ts";
import { outcomeOf, stoppedText, tellUser } from "../runner/outcome.ts";
import type { Squad } from "../runner/squad.ts";
import { dueDecision } from "../workflow/next.ts";
import { askOrchestrator, forgetTyped, isForOrchestrator } from "./typed-text.ts";

const POLL_MS = 250;
/** How long after a command's end an answer that it gave could still arrive. */
const ANSWER_LAG_MS = 3000;
/** How long other jobs' commands wait for a second answer. */
const HOLD_MS = 60_000;

export interface Asking {
  refuse?: string;
  /** Replaces the model's questions whole. */
  question?: Question;
  /** Takes the answer from the host, or nothing after a dismissal, and returns what the model is told. */
  finish?(answered?: string, output?: string): Promise<string | undefined>;
}

/** While a decision is due, the orchestrator's question is the plugin's, and only the host's answer to it counts. */
export async function beginQuestion(squad: Squad, call: Call, session: Session): Promise<Asking> {
  const { jobs, host, dirs } = squad;
  const file = jobs.openOf(session.id);
  if (!file || !dueDecision(file.job)) return {};
  if (session.askingDecision) return { refuse: "Refused: the user is being asked already. Wait for that answer." };
  if (session.decisionPutOff && call.hasQuestions) {
    const note = "[squad] That was your own question, so its answer signs nothing. squad_run brings the decision back.";
    return { finish: async (_, output) => `${output}\n${note}` };
  }
  const shown = present(squad, file, (options, areDescribed) => host.room(options, areDescribed));
  if (!shown) return { refuse: outcomeOf(file, session, "Nothing was asked: things have changed since.") };
  session.askingDecision = true;
  forgetTyped(session);
  if (session.turn.needsQuiet) host.toast("You are asked again once the other job's command has ended.");
  const release = session.turn.needsQuiet ? await holdCommands(dirs, session.turnEnded) : undefined;
  session.turn.needsQuiet = false;
  const holding = setTimeout(() => release?.(), HOLD_MS).unref();

  const [askedAtMs, decisions] = [Date.now(), file.job.decisions.length];
  // A question that is no longer the due one could decide nothing.
  const isOvertaken = (): boolean => !file.isRunning && decisionHash(file) !== shown.hash;
  const poll = setInterval(async () => {
    try {
      if (isOvertaken()) await host.closeQuestion(session.id);
    } catch {
      // The answer will meet the same fault, and report it.
    }
  }, POLL_MS).unref();

  const tell = (preface: string): string => outcomeOf(file, session, preface);
  const take = async (text?: string): Promise<string | undefined> => {
    if (file.job.decisions.length > decisions) return tell("The user has decided this outside opencode.");
    if (isOvertaken()) return tell(NOT_COUNTED.stale);
    if (text === undefined && !session.info.canAsk) return outcomeOf(file, session);
    session.decisionPutOff = text === undefined;
    if (text === undefined) return undefined;
    // A shell could answer through the host's API, and the answer would look like the human's.
    const besideOthers = jobs.open().length > 1;
    if (roleShellRanSince(dirs, besideOthers ? Math.max(askedAtMs, Date.now() - ANSWER_LAG_MS) : askedAtMs)) {
      const why =
        "That answer does not count: an agent's shell command ran while the question was open, and could have given it.";
      session.turn.needsQuiet = besideOthers;
      return besideOthers ? tell(why) : tellUser(why, "; once that agent has finished, squad_run asks again");
    }
    session.turn.callsOverBudget = 0;
    const isTyped = choiceIn(text) === "change";
    if (isTyped && !shown.takesText) {
      session.decisionPutOff = true;
      return tellUser(
        `The user typed: ${text}\nOnly Keep trying raises the cost limit, so job ${file.id} stays stopped. squad_run asks again.`,
      );
    }
    if (isTyped && isForOrchestrator(text, shown.kind !== "escalation"))
      return askOrchestrator(squad, file, session, { text, hash: shown.hash });
    const result = await answer(squad, file, { hash: shown.hash, text, via: "opencode" });
    if (result === "made") return tell(`The user answered: ${text}`);
    if (result === "not_offered") return tell(`"${text}" is not among the choices here.`);
    if (result !== "put_off") return tell(NOT_COUNTED[result]);
    session.decisionPutOff = true;
    return tellUser(`Not decided. Job ${file.id} waits; call squad_run when the user wants to go on.`);
  };
  const finish = async (text?: string): Promise<string | undefined> => {
    clearInterval(poll);
    clearTimeout(holding);
    session.askingDecision = false;
    try {
      return await take(text);
    } catch (error) {
      return stoppedText(file, error);
    } finally {
      release?.();
      squad.workspaces.tidy().catch((error) => host.log(messageOf(error)));
    }
  };
  const { header, question, options } = shown;
  return { question: { header, question, options }, finish };
}
