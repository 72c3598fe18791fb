import type { Base, Obstacle } from "../workflow/events.ts";
import type { JobWork } from "../workspace/job-work.ts";

/** A base that holds work which the job has applied would conflict with the job's own later changes to it. */
export async function withoutApplied({ file, repository }: JobWork, base: Base): Promise<Base | undefined> {
  const { applied, undone } = file.job;
  if (!applied || undone) return undefined;
  const sides = { base: applied.after, ours: base.commit, theirs: applied.before };
  const { commit, conflicts } = await repository.merge(sides, "The folder without the job");
  return conflicts.length > 0 ? undefined : { ...base, commit };
}

/** Puts the job's work on another base. It is then checked, and signed, again. */
export async function moveBase(work: JobWork, base: Base, obstacles: Obstacle[] = []): Promise<void> {
  const { before, after } = work.changeOf(work.file.job.acceptance);
  const merged = await work.repository.merge({ base: before, ours: base.commit, theirs: after }, work.file.job.title);
  const conflicts = [...new Set([...merged.conflicts, ...obstacles.map(({ path }) => path)])];
  work.file.append({ type: "base_moved", base, commit: merged.commit, conflicts, obstacles });
}
