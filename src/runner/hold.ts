import { type Release, waitForLock } from "../base/lock.ts";
import { createStateFolder } from "../base/project-dirs.ts";
import type { JobFile } from "../store/job-file.ts";
import { jobPath, statePath } from "../store/paths.ts";

// For a run that Esc has just ended, and that is still stopping.
const LOCK_WAIT_MS = 2000;

interface HeldJob {
  release: Release;
  /** Fires if another process takes the job over, as it may after a suspend. */
  lost: AbortSignal;
}

/** One process at a time carries out a job's steps, and one job at a time works in the user's folder. */
export async function holdJob(file: JobFile): Promise<HeldJob | { busy: string }> {
  const { dirs, id } = file;
  createStateFolder(dirs);
  const lost = new AbortController();
  const take = (path: string): Promise<Release | undefined> => waitForLock(path, LOCK_WAIT_MS, id, () => lost.abort());
  const job = await take(jobPath(dirs, id, "runLock"));
  if (!job) return { busy: `Job ${id} is running in another session.` };
  const folder = file.job.inPlace ? await take(statePath(dirs, "folderLock")) : () => {};
  if (folder) return { lost: lost.signal, release: () => [folder, job].forEach((release) => void release()) };
  job();
  return { busy: `Job ${id} works in the user's folder, where another job is running. One runs there at a time.` };
}
