/** A job's base holds the user's uncommitted work, and a branch must not. */

import { listOf } from "../base/text.ts";
import { SUBMODULE_MODE } from "../edits/version.ts";
import type { Base } from "../workflow/events.ts";
import { checkOut } from "./new-commits.ts";
import { type Entries, modeOf, type Repository } from "./repository.ts";
import { isBoards } from "./user-files.ts";
import { importHistory, outsideSparseCheckout } from "./user-git.ts";

/** The job's work on the user's last commit. `left` names the uncommitted files that it does without. */
type Rebased = { before: string; after: string; left: string[] } | { fault: string };

/** What to put into the base to take the uncommitted work out. The base has files as they are on disk, git may not. */
async function asCommitted(
  repository: Repository,
  head: string,
  base: string,
  isApart: (path: string) => boolean,
): Promise<Entries> {
  const { root } = repository.dirs;
  const differing = [...(await repository.difference({ before: head, after: base }))].filter(
    ([path]) => !isApart(path),
  );
  const sparse = differing.some(([, { after }]) => !after) ? await outsideSparseCheckout(root) : undefined;
  const files = differing.filter(([path]) => !sparse?.has(path));
  const inHead = files.flatMap(([path, { before }]) => (before ? path : []));
  const onDisk: Entries = inHead.length > 0 ? await checkOut(repository, root, head, inHead) : new Map();
  return new Map(files.flatMap(([path, { after }]) => (onDisk.get(path) === after ? [] : [[path, onDisk.get(path)]])));
}

export async function withoutUncommitted(
  repository: Repository,
  { commit, head }: Base,
  work: string,
): Promise<Rebased> {
  if (commit === head) return { before: commit, after: work, left: [] };
  if (!head || !(await importHistory(repository, head))) return { fault: "the folder has no git commit to start from" };
  const submodules = [...(await repository.difference({ before: head, after: commit }))].flatMap(
    ([path, { before }]) => (before && modeOf(before) === SUBMODULE_MODE ? path : []),
  );
  const isInSubmodule = (path: string): boolean => submodules.some((folder) => `${path}/`.startsWith(`${folder}/`));
  const inner = [...(await repository.difference({ before: commit, after: work })).keys()].filter(isInSubmodule);
  if (inner.length > 0) return { fault: `it changes files of a submodule: ${listOf(inner, 4)}` };

  const entries = await asCommitted(repository, head, commit, (path) => isBoards(path) || isInSubmodule(path));
  if (entries.size === 0) return { before: commit, after: work, left: [] };
  const before = await repository.commit(await repository.tree(commit, entries), commit, "Without uncommitted work");
  const merged = await repository.merge({ base: commit, ours: before, theirs: work }, "The job alone");
  return merged.conflicts.length > 0
    ? { fault: `it builds on your uncommitted work in ${listOf(merged.conflicts, 4)}` }
    : { before, after: merged.commit, left: [...entries.keys()] };
}
