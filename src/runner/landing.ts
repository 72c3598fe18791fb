/** How a job's work gets into the user's folder, and out again. */
import { waitForLock } from "../base/lock.ts";
import { listOf, messageOf } from "../base/text.ts";
import type { FileChanges } from "../edits/file-changes.ts";
import { statePath } from "../store/paths.ts";
import { setupOf } from "../workflow/checks.ts";
import type { Change, Obstacle } from "../workflow/events.ts";
import { isLanding } from "../workflow/next.ts";
import { takeBase } from "../workspace/base.ts";
import type { JobWork } from "../workspace/job-work.ts";
import { finishLanding, planLanding, presence, writeLanding } from "../workspace/landing.ts";
import { isManifest, usualSetup } from "../workspace/setup.ts";
import { deliver } from "./delivery.ts";
import { moveBase, withoutApplied } from "./move-base.ts";

const APPLY_WAIT_MS = 60_000;

type Planned = Awaited<ReturnType<typeof planLanding>>;

/** Completes a landing that a kill cut short. The journal may not know yet whether any of it was written. */
export async function recoverLanding({ file, repository }: JobWork): Promise<void> {
  const wasWriting = await finishLanding(repository);
  const { landing } = file.job;
  if (landing && (wasWriting || (await presence(repository, landing)) === "all"))
    file.append({ type: "work_applied", applied: landing });
}

/** Under one lock from the plan to the last file, since another job may land at the same moment. */
export async function applyWork(
  work: JobWork,
  changes: FileChanges,
  change: Change,
  accepted?: string,
): Promise<Planned> {
  const { file, repository } = work;
  const release = await waitForLock(statePath(file.dirs, "applyLock"), APPLY_WAIT_MS);
  try {
    const planned = await planLanding(repository, change, await work.applied());
    if (planned.conflicts) return planned;
    const { applied = planned.change } = planned;
    file.append({ type: "landing_begun", applied });
    await writeToFolder(work, changes, planned.change, "Applied");
    file.append({ type: "work_applied", applied, commit: accepted });
    return planned;
  } finally {
    release?.();
  }
}

/** Writes to the user's files, under the job's name in their history. */
export async function writeToFolder(work: JobWork, changes: FileChanges, change: Change, note: string): Promise<void> {
  const author = { session: null, agent: "squad", tool: "job", note: `${note} job ${work.file.id}` };
  await changes.around(await work.paths(change), author, () => writeLanding(work.repository, change));
}

/** What the user must run, if a change has touched what their dependencies are made from. */
export async function installAdvice(work: JobWork, change: Change): Promise<string | undefined> {
  const { job, dirs } = work.file;
  const manifests = (await work.paths(change)).filter(isManifest);
  if (manifests.length === 0) return undefined;
  const lines = setupOf(job).length > 0 ? setupOf(job) : await usualSetup(dirs.dir, dirs.root);
  return lines.length > 0
    ? `${listOf(manifests, 4)} changed, so your folder needs an install: ${lines.join(" && ")}`
    : undefined;
}

/** The last step of a job: the signed commit is merged into the user's folder, or put on a branch. */
export async function land(work: JobWork, changes: FileChanges): Promise<void> {
  const { file } = work;
  await recoverLanding(work);
  // Another process may have got here first, and even reworked what was signed.
  if (!isLanding(file.job)) return;
  const { inPlace, acceptance } = file.job;
  if (inPlace) return void file.append({ type: "work_applied", commit: acceptance.commit });
  await work.keepLeftovers(acceptance);
  const { choice } = file.job.decisions.findLast(({ kind }) => kind === "acceptance") ?? {};
  if (choice === "branch" || choice === "pull_request") return deliver(work, choice === "pull_request");
  const planned = await applyWork(work, changes, work.changeOf(acceptance), acceptance.commit).catch((error) => {
    throw new Error(`${messageOf(error)}\nThe signature stands, and \`opencode-squad sign\` tries again.`);
  });
  if (planned.conflicts) return rebaseOnFolder(work, planned.conflicts);
  const advice = await installAdvice(work, planned.change);
  if (advice) work.tell(advice);
}

/** The job takes the folder as its new base, so that a developer resolves the conflict and the checks see the result. */
async function rebaseOnFolder(work: JobWork, conflicts: Obstacle[]): Promise<void> {
  const { repository, file } = work;
  const folder = await takeBase(repository);
  const base = (await withoutApplied(work, folder)) ?? folder;
  // The user has edited the applied lines, so they no longer count as the job's.
  if (base === folder && file.job.applied) file.append({ type: "work_undone" });
  const where = conflicts.map(({ path, why }) => `${path} (${why})`);
  file.append({
    type: "notice_added",
    text: `Nothing was written: your folder has its own version of ${listOf(where, 6)}. The work must fit that, so it needs a new signature.`,
  });
  const moved = await work.paths({ before: file.job.base?.commit ?? base.commit, after: base.commit });
  // What is in the way but in no commit, such as an ignored file, would be in the way again.
  const obstacles = conflicts.filter(({ path }) => !moved.includes(path));
  await moveBase(work, base, obstacles);
}

/** After the host's /undo or /redo, which may have taken applied work out of the folder or put it back. */
export async function noticeUndo(work: JobWork): Promise<void> {
  const { applied, undone } = work.file.job;
  const found = applied && (await presence(work.repository, applied));
  if (found === "none" && !undone) work.file.append({ type: "work_undone" });
  if (found === "all" && undone) work.file.append({ type: "work_applied", applied });
}
