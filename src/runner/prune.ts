/** Keeps the state folder from growing for ever. Journals and commits stay. */
import { listFolder, pruneFolder, remove, statOf, writeWhole } from "../base/files.ts";
import { tryLock } from "../base/lock.ts";
import type { JobFile } from "../store/job-file.ts";
import { jobPath, statePath, workspacesOf } from "../store/paths.ts";
import { holdsWorkspace } from "../workflow/next.ts";
import { JobWork } from "../workspace/job-work.ts";
import { prunePassingCopies } from "../workspace/passing-copy.ts";
import { pruneRepository, Repository } from "../workspace/repository.ts";
import { Copy } from "../workspace/workspace.ts";
import type { Project } from "./project.ts";

const DAY_MS = 24 * 3600_000;
const PARKED_MS = 14 * DAY_MS;

/** Removes a job's workspaces, from number `first` on. */
export async function removeWorkspaces({ dirs, id }: JobFile, first = 0): Promise<void> {
  const folder = workspacesOf(dirs, id);
  const numbers = listFolder(folder)
    .map(Number)
    .filter((number) => number >= first);
  await Promise.all(numbers.map((number) => new Copy(new Repository(dirs, id), number).remove()));
  if (first === 0) remove(folder);
}

/** What is not yet committed in a workspace goes into its piece, so that making it again loses nothing. */
export async function saveWorkspaces(work: JobWork): Promise<void> {
  const { job } = work.file;
  const underWay = job.stages.filter(holdsWorkspace);
  const isOwnFree = underWay.every(({ workspace }) => workspace);
  for (const piece of [...underWay, ...(isOwnFree ? [job.acceptance] : [])])
    if (await work.editsByHand(piece)) await work.takeIn(piece, await work.openFor(piece));
}

async function pruneJob(file: JobFile, nowMs: number): Promise<void> {
  const { dirs, id, job } = file;
  const madeAtMs = statOf(workspacesOf(dirs, id))?.mtimeMs;
  if (madeAtMs === undefined || nowMs - Math.max(madeAtMs, Date.parse(job.updatedAt)) < PARKED_MS) return;
  const release = tryLock(jobPath(dirs, id, "runLock"));
  if (!release) return;
  try {
    const work = new JobWork(file);
    await (job.outcome ? work.keepLeftovers(job.acceptance) : saveWorkspaces(work));
    await removeWorkspaces(file);
  } finally {
    release();
  }
}

/** At most once a day. */
export async function pruneState({ jobs, changes }: Project, nowMs = Date.now()): Promise<void> {
  const { dirs } = jobs;
  const stamp = statePath(dirs, "pruned");
  if (!statOf(dirs.state) || nowMs - (statOf(stamp)?.mtimeMs ?? 0) < DAY_MS) return;
  writeWhole(stamp, "");
  for (const name of [
    "bookmarks",
    "output",
    "turns",
    "hosts",
    "agents",
    "conversations",
    "displaced",
    "trash",
  ] as const)
    pruneFolder(statePath(dirs, name), nowMs);
  for (const { file, job } of jobs.all()) if (job && file.known) await pruneJob(file, nowMs);
  prunePassingCopies(dirs, nowMs);
  await pruneRepository(dirs);
  await changes.scanner.prune();
}
