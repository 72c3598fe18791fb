/** Brings a change into the user's folder. It looks only at the paths concerned. */

import type { Change, Obstacle } from "../workflow/events.ts";
import { obstaclesTo, readFolder } from "./landing-files.ts";
import { mergeFile } from "./merge.ts";
import type { Difference, Entry, Repository } from "./repository.ts";

export { finishLanding, writeLanding } from "./landing-files.ts";

type Landing = { change: Change; conflicts?: undefined } | { conflicts: Obstacle[] };

type Sides = { before?: Entry; after?: Entry };

const reversed = ({ before, after }: Sides): Sides => ({ before: after, after: before });

/** What one file becomes, and the job's whole part in that. */
async function landFile(
  repository: Repository,
  work: Sides,
  earlier: Sides | undefined,
  now: Entry | undefined,
): Promise<{ entry?: Entry; applied?: Sides; conflict?: string }> {
  if (earlier) {
    const without = await mergeFile(repository, reversed(earlier), now);
    // The job's base has the earlier landing in it if the user has committed that.
    const base = await mergeFile(repository, reversed(earlier), work.before);
    const whole = base.conflict ? work : { before: base.entry, after: work.after };
    if (!without.conflict) return landFile(repository, whole, undefined, without.entry);
    // The user has changed what was landed. That stands if the job's further work lies elsewhere.
    const again = await mergeFile(repository, whole, earlier.before);
    const further = await mergeFile(repository, { before: earlier.after, after: again.entry }, now);
    if (!again.conflict && !further.conflict)
      return { entry: further.entry, applied: { before: earlier.before, after: again.entry } };
  }
  const merged = await mergeFile(repository, work, now);
  return { ...merged, applied: { before: now, after: merged.entry } };
}

/**
 * Merges the work into the folder as it is now, and writes nothing. `earlier` is the `applied` of the job's last
 * landing. `change` leads from the files as they are, and `applied` from the files without any of the job.
 */
export async function planLanding(
  repository: Repository,
  work: Change,
  earlier?: Change,
): Promise<Landing & { applied?: Change }> {
  const { root } = repository.dirs;
  const files = await repository.difference(work);
  const landed: Difference = earlier ? await repository.difference(earlier) : new Map();
  const onlyLanded = [...landed.keys()].filter((path) => !files.has(path));
  const kept = await repository.entries(work.after, onlyLanded);
  for (const path of onlyLanded) files.set(path, { before: kept.get(path), after: kept.get(path) });
  const now = await readFolder(repository, [...files.keys()]);
  const [change, applied]: [Difference, Difference] = [new Map(), new Map()];
  const conflicts = new Map<string, string>();
  for (const [path, file] of files) {
    const before = now.entries.get(path);
    const result = await landFile(repository, file, landed.get(path), before);
    if (now.unreadable.includes(path)) conflicts.set(path, "cannot be read");
    else if (result.conflict) conflicts.set(path, result.conflict);
    else if (result.entry !== before) change.set(path, { before, after: result.entry });
    if (result.applied && result.applied.before !== result.applied.after) applied.set(path, result.applied);
  }
  for (const [path, file] of files) {
    const isWritten = change.get(path)?.after;
    const blocks = (other: string) => (isWritten ? !change.has(other) || change.get(other)?.after : !files.has(other));
    if ((isWritten || file.before !== file.after) && obstaclesTo(root, path).some(blocks))
      conflicts.set(path, "a folder is in its place, or a file or link in place of its folder");
  }
  if (conflicts.size > 0)
    return { conflicts: [...conflicts.keys()].sort().map((path) => ({ path, why: conflicts.get(path) ?? "" })) };
  const [planned, whole] = await Promise.all([repository.excerpt(change), repository.excerpt(applied)]);
  return { change: planned, applied: whole };
}

/** Whether the folder holds a change now. With "none", every file is as it was before. */
export async function presence(repository: Repository, applied: Change): Promise<"all" | "some" | "none"> {
  const files = await repository.difference(applied);
  const { entries } = await readFolder(repository, [...files.keys()]);
  if (files.size > 0 && [...files].every(([path, { before }]) => entries.get(path) === before)) return "none";
  for (const [path, file] of files) {
    // A file holds the change if taking it out and making it again leads back to that file.
    const without = await mergeFile(repository, reversed(file), entries.get(path));
    const again = await mergeFile(repository, file, without.entry);
    if (without.conflict || again.conflict || again.entry !== entries.get(path)) return "some";
  }
  return "all";
}
