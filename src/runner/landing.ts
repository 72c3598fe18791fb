/** How a job's work gets into the user's folder, and out again. */
import { listOf, messageOf } from "../base/text.ts";
import type { ChangeGate } from "../edits/gate.ts";
import { setupOf } from "../workflow/checks.ts";
import type { Base, Change, Obstacle } from "../workflow/events.ts";
import { isLanding } from "../workflow/next.ts";
import { takeBase } from "../workspace/base.ts";
import type { JobWork } from "../workspace/job-work.ts";
import { finishLanding, planLanding, presence, writeLanding } from "../workspace/landing.ts";
import { isManifest, usualSetup } from "../workspace/setup.ts";

export type Planned = Awaited<ReturnType<typeof planLanding>>;

/** Completes a landing that a kill cut short. The journal may not know yet whether any of it was written. */
export async function recoverLanding({ file, repository }: JobWork): Promise<void> {
  const wasWriting = await finishLanding(repository);
  const { landing } = file.job;
  if (landing && (wasWriting || (await presence(repository, landing)) === "all"))
    file.append({ type: "work_applied", applied: landing });
}

export async function planApplying(work: JobWork, change: Change): Promise<Planned> {
  return planLanding(work.repository, change, await work.applied());
}

/** Writes to the user's files, under the job's name in their history. */
export async function writeToFolder(work: JobWork, changes: ChangeGate, change: Change, note: string): Promise<void> {
  const author = { session: null, agent: "squad", tool: "job", note: `${note} job ${work.file.id}` };
  await changes.around(await work.paths(change), author, () => writeLanding(work.repository, change));
}

export async function writeApplying(
  work: JobWork,
  changes: ChangeGate,
  change: Change,
  applied = change,
): Promise<void> {
  const { file } = work;
  file.append({ type: "landing_begun", applied });
  await writeToFolder(work, changes, change, "Applied");
  file.append({ type: "work_applied", applied });
}

/** What the user must run, if a change has touched what their dependencies are made from. */
export async function installAdvice(work: JobWork, change: Change): Promise<string | undefined> {
  const { job, place } = work.file;
  const manifests = (await work.paths(change)).filter(isManifest);
  if (manifests.length === 0) return undefined;
  const lines = setupOf(job).length > 0 ? setupOf(job) : await usualSetup(place.dir, place.root);
  return lines.length > 0
    ? `${listOf(manifests, 4)} changed, so your folder needs an install: ${lines.join(" && ")}`
    : undefined;
}

/** The last step of a job: the signed commit is merged into the user's folder. */
export async function land(work: JobWork, changes: ChangeGate): Promise<void> {
  const { file } = work;
  await recoverLanding(work);
  // Another process may have got here first, and even reworked what was signed.
  if (!isLanding(file.job)) return;
  const { inPlace, acceptance } = file.job;
  if (inPlace) return void file.append({ type: "work_applied" });
  const planned = await planApplying(work, work.changeOf(acceptance));
  if (planned.conflicts) return meetUsersVersion(work, planned.conflicts);
  await work.keepAside(acceptance);
  await writeApplying(work, changes, planned.change, planned.applied).catch((error) => {
    throw new Error(`${messageOf(error)}\nThe signature stands, and \`opencode-squad sign\` tries again.`);
  });
  const advice = await installAdvice(work, planned.change);
  if (advice) work.tell(advice);
}

/** The job takes the folder as its new base, so that a developer resolves the conflict and the checks see the result. */
async function meetUsersVersion(work: JobWork, conflicts: Obstacle[]): Promise<void> {
  const { repository, file } = work;
  const folder = await takeBase(repository);
  const applied = file.job.undone ? undefined : file.job.applied;
  const sides = applied && { base: applied.after, ours: folder.commit, theirs: applied.before };
  const without = sides && (await repository.merge(sides, "The folder without the job"));
  const base = without?.conflicts.length === 0 ? { ...folder, commit: without.commit } : folder;
  if (without?.conflicts.length) file.append({ type: "work_undone" });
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

export async function moveBase(work: JobWork, base: Base, obstacles: Obstacle[] = []): Promise<void> {
  const { before, after } = work.changeOf(work.file.job.acceptance);
  const merged = await work.repository.merge({ base: before, ours: base.commit, theirs: after }, work.file.job.title);
  const conflicts = [...new Set([...merged.conflicts, ...obstacles.map(({ path }) => path)])];
  work.file.append({ type: "base_moved", base, commit: merged.commit, conflicts, obstacles });
}

/** After the host's /undo or /redo, which may have taken applied work out of the folder or put it back. */
export async function noticeUndo(work: JobWork): Promise<void> {
  const { applied, undone } = work.file.job;
  const found = applied && (await presence(work.repository, applied));
  if (found === "none" && !undone) work.file.append({ type: "work_undone" });
  if (found === "all" && undone) work.file.append({ type: "work_applied", applied });
}
