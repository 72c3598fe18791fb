import type { Session, Turn } from "../agents/sessions.ts";
import type { Call, Question } from "../base/host.ts";
import { messageOf } from "../base/text.ts";
import { holdCommands, roleShellRanSince } from "../edits/running.ts";
import type { RuleParts } from "../guard/guard.ts";
import { decisionHash, type Presented } from "../present/decision.ts";
import { answer, choiceIn, NOT_COUNTED, takeEditsAndPresent } from "../runner/decide.ts";
import { outcomeOf, outcomeToTell, stoppedText } from "../runner/outcome.ts";
import type { Project } from "../runner/project.ts";
import type { Parts } from "../runner/squad.ts";
import type { JobFile } from "../store/job-file.ts";
import { dueDecision, next } from "../workflow/next.ts";
import type { Finish } from "./open-call.ts";
import { askOrchestrator, isForOrchestrator } from "./typed-text.ts";

const POLL_MS = 250;
/** How long after a command's end an answer that it gave could still arrive. */
const ANSWER_LAG_MS = 3000;
/** How long other jobs' commands wait for a second answer. */
const HOLD_MS = 60_000;

interface Asking {
  refuse?: string;
  /** Replaces the model's questions whole. */
  question?: Question;
  finish?: Finish;
}

interface Asked {
  file: JobFile;
  lead: Session;
  shown: Presented;
  atMs: number;
  decisions: number;
}

/** A question that is no longer the due one could decide nothing. */
const isOvertaken = ({ file, shown }: Asked): boolean => !file.isRunning && decisionHash(file) !== shown.hash;

/** While a decision is due, the orchestrator's question is the plugin's, and only the host's answer to it counts. */
export class Questions {
  private readonly asking = new WeakSet<Session>();
  /** A decision was put off or dismissed, so questions are the orchestrator's own until it takes the job up again. */
  private readonly putOff = new WeakSet<Session>();
  private readonly toldToAmend = new WeakSet<Session>();
  /** Another job's command has spoilt an answer, so commands are held for the next. */
  private readonly needsQuiet = new WeakSet<Turn>();
  /** What the user typed, and the decision that they typed it at. Once they write again, a note is about those later words. */
  private readonly typed = new WeakMap<Turn, { text: string; hash: string }>();

  constructor(
    private readonly parts: Project & RuleParts & Parts<"workspaces">,
    private readonly onAnswer: (lead: Session) => void,
  ) {}

  /** Where the job stands, and what the orchestrator must do next. */
  tellLead(file: JobFile, lead: Session, preface?: string): string {
    if (next(file.job).do === "amend") this.toldToAmend.add(lead);
    return outcomeOf(file, lead.info.canAsk, preface);
  }

  /** The orchestrator has called squad_start or squad_run. */
  jobTakenUp(lead: Session): { wasToldToAmend: boolean } {
    this.putOff.delete(lead);
    return { wasToldToAmend: this.toldToAmend.delete(lead) };
  }

  /** Records what the user typed as their change request, word for word. False if there is none to record. */
  async passOnTyped(file: JobFile, { turn }: Session): Promise<boolean> {
    const typed = this.typed.get(turn);
    this.typed.delete(turn);
    return typed !== undefined && (await answer(this.parts, file, { ...typed, via: "opencode" })) === "made";
  }

  async begin(call: Call, lead: Session): Promise<Asking> {
    const { jobs, host, dirs, workspaces } = this.parts;
    const file = jobs.openOf(lead.id);
    if (!file || !dueDecision(file.job)) return {};
    if (this.asking.has(lead)) return { refuse: "Refused: the user is being asked already. Wait for that answer." };
    if (this.putOff.has(lead) && call.hasQuestions) {
      const note =
        "[squad] That was your own question, so its answer signs nothing. squad_run brings the decision back.";
      return { finish: ({ output }) => `${output}\n${note}` };
    }
    const shown = takeEditsAndPresent(this.parts, file, (options, areDescribed) => host.room(options, areDescribed));
    if (!shown) return { refuse: this.tellLead(file, lead, "Nothing was asked: things have changed since.") };
    this.asking.add(lead);
    this.typed.delete(lead.turn);
    const needsQuiet = this.needsQuiet.delete(lead.turn);
    if (needsQuiet) host.toast("You are asked again once the other job's command has ended.");
    const release = needsQuiet ? await holdCommands(dirs, lead.turnEnded) : undefined;
    const holding = setTimeout(() => release?.(), HOLD_MS).unref();

    const asked = { file, lead, shown, atMs: Date.now(), decisions: file.job.decisions.length };
    const poll = setInterval(async () => {
      try {
        if (isOvertaken(asked)) await host.closeQuestion(lead.id);
      } catch {
        // The answer will meet the same fault, and report it.
      }
    }, POLL_MS).unref();
    const finish: Finish = async ({ succeeded, answer: text = "" }) => {
      clearInterval(poll);
      clearTimeout(holding);
      this.asking.delete(lead);
      try {
        return await this.take(asked, succeeded ? text : undefined);
      } catch (error) {
        return stoppedText(file, error);
      } finally {
        release?.();
        workspaces.tidy().catch((error) => host.log(messageOf(error)));
      }
    };
    const { header, question, options } = shown;
    return { question: { header, question, options }, finish };
  }

  /** Takes the answer from the host, or nothing after a dismissal, and returns what the model is told. */
  private async take(asked: Asked, text?: string): Promise<string | undefined> {
    const { jobs, dirs } = this.parts;
    const { file, lead, shown, atMs } = asked;
    const tell = (preface?: string): string => this.tellLead(file, lead, preface);
    if (file.job.decisions.length > asked.decisions) return tell("The user has decided this outside opencode.");
    if (isOvertaken(asked)) return tell(NOT_COUNTED.stale);
    if (text === undefined) return lead.info.canAsk ? void this.putOff.add(lead) : tell();
    this.putOff.delete(lead);
    // A shell could answer through the host's API, and the answer would look like the human's.
    const besideOthers = jobs.open().length > 1;
    if (roleShellRanSince(dirs, besideOthers ? Math.max(atMs, Date.now() - ANSWER_LAG_MS) : atMs)) {
      const why =
        "That answer does not count: an agent's shell command ran while the question was open, and could have given it.";
      if (besideOthers) this.needsQuiet.add(lead.turn);
      return besideOthers ? tell(why) : outcomeToTell(why, "; once that agent has finished, squad_run asks again");
    }
    this.onAnswer(lead);
    const isTyped = choiceIn(text) === "change";
    if (isTyped && !shown.takesText) {
      this.putOff.add(lead);
      return outcomeToTell(
        `The user typed: ${text}\nOnly Keep trying raises the cost limit, so job ${file.id} stays stopped. squad_run asks again.`,
      );
    }
    if (isTyped && isForOrchestrator(text, shown.kind !== "escalation")) {
      this.typed.set(lead.turn, { text, hash: shown.hash });
      return askOrchestrator(this.parts, file, text);
    }
    const result = await answer(this.parts, file, { hash: shown.hash, text, via: "opencode" });
    if (result === "made") return tell(`The user answered: ${text}`);
    if (result === "not_offered") return tell(`"${text}" is not among the choices here.`);
    if (result !== "put_off") return tell(NOT_COUNTED[result]);
    this.putOff.add(lead);
    return outcomeToTell(`Not decided. Job ${file.id} waits; call squad_run when the user wants to go on.`);
  }
}
