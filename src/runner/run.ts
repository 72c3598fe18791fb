import type { Session } from "../agents/sessions.ts";
import { listOf } from "../base/text.ts";
import type { JobFile } from "../store/job-file.ts";
import { commitOf, isStage, type Job, phaseOf } from "../workflow/job.ts";
import { dueDecision, isPaid, next, type Step } from "../workflow/next.ts";
import { JobWork } from "../workspace/job-work.ts";
import { updateBoards } from "./boards.ts";
import type { Squad } from "./squad.ts";
import { perform } from "./steps/index.ts";
import type { Run } from "./steps/step.ts";

const stageOf = (step: Step): string | undefined =>
  "piece" in step && isStage(step.piece) ? step.piece.id : undefined;

/** A piece's next step waits until the session of its last one has ended, and a step of the whole job waits for all. */
function canRunBeside(step: Step, other: Step): boolean {
  // Two merges would build on the same commit, and drop a stage. Two starts would take the same workspace.
  if (step.do === other.do && (step.do === "merge" || step.do === "start_stage")) return false;
  if (step.do === "review" && other.do === "review" && step.piece === other.piece) return step.role !== other.role;
  return stageOf(step) !== undefined && stageOf(other) !== undefined && stageOf(step) !== stageOf(other);
}

/** Equal for two steps only if the first has moved nothing. */
function progressOf(job: Job, step: Step): string {
  const piece = "piece" in step ? step.piece : job.acceptance;
  const role = step.do === "review" && step.role;
  return JSON.stringify([step.do, piece.id, role, piece.rounds.length, commitOf(job, piece), job.instructions.length]);
}

/** Carries out steps until the human is needed, the job ends or the run is paused. The caller holds the job. */
export async function runJob(
  squad: Squad,
  file: JobFile,
  lead: Session,
  stop: AbortSignal,
  progress: (text: string) => void,
): Promise<void> {
  const [paused, overspent] = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any([stop, paused.signal]);
  const shown = new Map<unknown, string>();
  const { turn } = lead;
  let waiting: string | undefined;
  const showProgress = (): void => {
    const doing = shown.size > 0 && `${phaseOf(file.job)} phase: ${listOf([...shown.values()], 4)}`;
    if (doing) progress(waiting ? `${doing}; ${waiting}` : doing);
  };
  const run: Run = {
    squad,
    file,
    work: new JobWork(file),
    lead,
    signal,
    paidSignal: AbortSignal.any([signal, overspent.signal]),
    pause: () => paused.abort(),
    userSpoke: () => lead.turn !== turn,
    show(key, text) {
      if (text) shown.set(key, text);
      else shown.delete(key);
      showProgress();
    },
  };
  lead.run = {
    stopSpending: () => overspent.abort(),
    showWait(text) {
      waiting = text;
      showProgress();
    },
  };
  try {
    updateBoards(squad.jobs, file);
    const due = dueDecision(file.job)?.piece;
    if (due && due !== file.job.design && (await run.work.editsByHand(due)))
      await run.work.takeIn(due, await run.work.openFor(due));
    await runSteps(run);
  } finally {
    lead.run = undefined;
  }
}

/** Each step starts as soon as it may. If one fails, the others are stopped and waited for, so that no child works on unwatched. */
async function runSteps(run: Run): Promise<void> {
  const { squad, file, signal, paidSignal } = run;
  const running = new Map<Step, Promise<unknown>>();
  const tried = new Set<string>();
  const faults: unknown[] = [];
  const fail = (error: unknown): void => {
    if (!signal.aborted) faults.push(error);
    run.pause();
  };
  const startSteps = (): void => {
    const now = next(file.job, squad.squadConfig.settings.max_parallel);
    for (const step of now.do === "work" && !signal.aborted && !run.userSpoke() ? now.steps : []) {
      const key = progressOf(file.job, step);
      const isFree = [...running.keys()].every((other) => canRunBeside(step, other));
      if (!isFree || tried.has(key) || (isPaid(step) && paidSignal.aborted)) continue;
      tried.add(key);
      const ended = perform(run, step).catch(fail);
      running.set(
        step,
        ended.finally(() => running.delete(step)),
      );
    }
  };
  for (startSteps(); running.size > 0; ) {
    await Promise.race(running.values());
    try {
      updateBoards(squad.jobs, file);
      startSteps();
    } catch (error) {
      fail(error);
    }
  }
  if (faults.length > 0) throw faults[0];
}
