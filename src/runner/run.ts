import type { Session } from "../agents/sessions.ts";
import { holderOf, type Release, waitForLock } from "../base/lock.ts";
import { createStateFolder, type Place } from "../base/place.ts";
import { listOf } from "../base/text.ts";
import { renderJob } from "../present/boards/render.ts";
import { bringBoardsBack } from "../store/boards-folder.ts";
import type { JobFile } from "../store/job-file.ts";
import { statePath } from "../store/paths.ts";
import { phaseOf } from "../workflow/job.ts";
import { isWork, next } from "../workflow/next.ts";
import type { Squad } from "./squad.ts";
import { perform, type Run } from "./steps.ts";
import { noticeTreeChange } from "./tree.ts";

const lockFile = (place: Place): string => statePath(place, "folderLock");

/** The job that runs in this worktree now, in any host. */
export function runningJob(place: Place): { job: string; dir: string } | undefined {
  const holder = holderOf<{ job: string; dir: string }>(lockFile(place));
  return holder?.alive ? holder.note : undefined;
}

export function isRunning(place: Place, file: JobFile): boolean {
  const running = runningJob(place);
  return running?.job === file.id && running.dir === place.dir;
}

/** One job runs at a time in a worktree. The wait is for a run that Esc has just ended and that is still stopping. */
export function takeWorktree(place: Place, file: JobFile): Promise<Release | undefined> {
  createStateFolder(place);
  return waitForLock(lockFile(place), 2000, { job: file.id, dir: place.dir });
}

/** Carries out steps until the human is needed, the job ends or the run is paused. The caller holds the worktree. */
export async function runJob(
  squad: Squad,
  file: JobFile,
  lead: Session,
  stop: AbortSignal,
  progress: (text: string) => void,
): Promise<void> {
  const paused = new AbortController();
  const signal = AbortSignal.any([stop, paused.signal]);
  const now = new Map<unknown, string>();
  const show: Run["show"] = (key, text) => {
    if (text) now.set(key, text);
    else now.delete(key);
    if (now.size > 0) progress(`${phaseOf(file.job)} phase: ${listOf([...now.values()], 4)}`);
  };
  const run: Run = { squad, file, lead, signal, show, pause: () => paused.abort() };
  lead.userSpoke = false;
  lead.pauseJob = run.pause;
  try {
    bringBoardsBack(squad.place);
    renderJob(squad.jobs, file);
    await noticeTreeChange(squad, file);
    for (let step = next(file.job); !signal.aborted && !lead.userSpoke; step = next(file.job)) {
      if (!isWork(step)) return;
      const eventsBefore = file.entries.length;
      await perform(run, step);
      if (file.entries.length === eventsBefore) return;
      renderJob(squad.jobs, file);
    }
  } finally {
    lead.pauseJob = undefined;
  }
}
