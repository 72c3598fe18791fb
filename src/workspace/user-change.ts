/** A change of the user's own, as two commits of the private repository whose files are as they would be on disk. */

import type { Change } from "../workflow/events.ts";
import { takeBase } from "./base.ts";
import { committed } from "./new-commits.ts";
import type { Entries, Repository } from "./repository.ts";
import { sideOf } from "./repository.ts";
import { askUserGit, importHistory, outsideSparseCheckout, resolveCommit, userGit } from "./user-git.ts";

const SHALLOW =
  "This clone is shallow: run `git fetch --unshallow`, or in GitHub Actions give actions/checkout `fetch-depth: 0`.";

const filesOf = async (repository: Repository, commit?: string): Promise<Entries> =>
  sideOf(await committed(repository, "", { after: commit }), "after");

const takenBack = async (repository: Repository, after: string, old: Entries): Promise<Change> => ({
  before: await repository.commit(await repository.tree(after, old), after),
  after,
});

export async function uncommittedChange(repository: Repository): Promise<Change> {
  const { commit, head } = await takeBase(repository);
  const [old, now] = await Promise.all([filesOf(repository, head), repository.entries(commit)]);
  const stored = head ? await repository.entries(head) : undefined;
  const sparse = await outsideSparseCheckout(repository.dirs.root);
  // A file is also unchanged if it has the line ends that git stores, or if a sparse checkout leaves it out.
  const isSame = (path: string): boolean => (now.has(path) ? now.get(path) === stored?.get(path) : sparse.has(path));
  const paths = [...old.keys(), ...now.keys()].filter((path) => old.get(path) !== now.get(path) && !isSame(path));
  return takenBack(repository, commit, new Map(paths.map((path) => [path, old.get(path)])));
}

async function endsOf(root: string, target: string): Promise<{ before?: string; after: string }> {
  const fail = async (problem: string): Promise<never> => {
    const isShallow = (await askUserGit(root, "rev-parse", "--is-shallow-repository")) === "true";
    throw new Error(isShallow ? `${problem} ${SHALLOW}` : problem);
  };
  const named = async (name = ""): Promise<string> =>
    // git answers `^name` with an id that is to be left out.
    (await resolveCommit(root, name || "HEAD"))?.match(/^\w+$/)?.[0] ??
    fail(`There is no commit "${name}" in ${root}.`);
  const [, from, to] = /^(.*?)\.{2,3}(.*)$/s.exec(target) ?? [];
  if (from !== undefined) {
    const [start, after] = [await named(from), await named(to)];
    const base = await askUserGit(root, "merge-base", start, after);
    return { before: base ?? (await fail(`The two ends of ${target} have no commit in common.`)), after };
  }
  const after = await named(target);
  // At the end of a shallow history, only the object itself tells that the commit is not the first.
  const parent = /^tree \w+\nparent (\w+)/.exec(await userGit(root, ["cat-file", "commit", after]))?.[1];
  if (parent && !(await resolveCommit(root, parent))) await fail(`The parent of ${target} is missing.`);
  return { before: parent, after };
}

/** What a commit adds to its first parent, or for `a..b`, what `b` adds since their merge base. */
export async function committedChange(repository: Repository, target: string): Promise<Change> {
  const ends = await endsOf(repository.dirs.root, target);
  const parent = (await importHistory(repository, ends.after)) ? ends.after : undefined;
  const tree = await repository.tree(undefined, await filesOf(repository, ends.after));
  const old = sideOf(await committed(repository, "", ends), "before");
  return takenBack(repository, await repository.commit(tree, parent), old);
}
