import type { Session } from "../agents/sessions.ts";
import { type Release, waitForLock } from "../base/lock.ts";
import { createStateFolder } from "../base/place.ts";
import { listOf } from "../base/text.ts";
import { renderJob } from "../present/boards/render.ts";
import type { JobFile } from "../store/job-file.ts";
import { jobPath, statePath } from "../store/paths.ts";
import { commitOf, isStage, type Job, phaseOf } from "../workflow/job.ts";
import { dueDecision, isPaid, next, type Step } from "../workflow/next.ts";
import { JobWork } from "../workspace/job-work.ts";
import type { Squad } from "./squad.ts";
import { perform } from "./steps/index.ts";
import type { Run } from "./steps/step.ts";

// For a run that Esc has just ended, and that is still stopping.
const LOCK_WAIT_MS = 2000;

export interface HeldJob {
  release: Release;
  /** Fires if another process takes the job over, as it may after a suspend. */
  lost: AbortSignal;
}

/** One process at a time carries out a job's steps, and one job at a time works in the user's folder. */
export async function holdJob(file: JobFile): Promise<HeldJob | { busy: string }> {
  const { place, id } = file;
  createStateFolder(place);
  const lost = new AbortController();
  const take = (path: string): Promise<Release | undefined> => waitForLock(path, LOCK_WAIT_MS, id, () => lost.abort());
  const job = await take(jobPath(place, id, "runLock"));
  if (!job) return { busy: `Job ${id} is running in another session.` };
  const folder = file.job.inPlace ? await take(statePath(place, "folderLock")) : () => {};
  if (folder) return { lost: lost.signal, release: () => [folder, job].forEach((release) => void release()) };
  job();
  return { busy: `Job ${id} works in the user's folder, where another job is running. One runs there at a time.` };
}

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
  return JSON.stringify([step.do, piece.id, role, piece.rounds.length, commitOf(job, piece), job.words.length]);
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
  const run: Run = {
    squad,
    file,
    work: new JobWork(file),
    lead,
    signal,
    paidSignal: AbortSignal.any([signal, overspent.signal]),
    pause: () => paused.abort(),
    show(key, text) {
      if (text) shown.set(key, text);
      else shown.delete(key);
      if (shown.size > 0) progress(`${phaseOf(file.job)} phase: ${listOf([...shown.values()], 4)}`);
    },
  };
  lead.userSpoke = false;
  lead.stopSpending = () => overspent.abort();
  try {
    renderJob(squad.jobs, file);
    const due = dueDecision(file.job)?.piece;
    if (due && due !== file.job.design && (await run.work.editsByHand(due)))
      await run.work.takeIn(due, await run.work.openFor(due));
    await runSteps(run);
  } finally {
    lead.stopSpending = undefined;
  }
}

/** Each step starts as soon as it may. If one fails, the others are stopped and waited for, so that no child works on unwatched. */
async function runSteps(run: Run): Promise<void> {
  const { squad, file, lead, signal, paidSignal } = run;
  const running = new Map<Step, Promise<unknown>>();
  const tried = new Set<string>();
  const faults: unknown[] = [];
  const fail = (error: unknown): void => {
    if (!signal.aborted) faults.push(error);
    run.pause();
  };
  const startSteps = (): void => {
    const now = next(file.job, squad.crew.settings.max_parallel);
    for (const step of now.do === "work" && !signal.aborted && !lead.userSpoke ? now.steps : []) {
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
      renderJob(squad.jobs, file);
      startSteps();
    } catch (error) {
      fail(error);
    }
  }
  if (faults.length > 0) throw faults[0];
}
