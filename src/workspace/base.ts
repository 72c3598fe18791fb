import { existsSync } from "node:fs";
import { join } from "node:path";
import { attempt, statOf } from "../base/files.ts";
import { ancestorPaths, assertTrackable } from "../base/git.ts";
import type { Base } from "../workflow/events.ts";
import { copyIndex, FileIndex } from "./file-index.ts";
import { committed } from "./new-commits.ts";
import type { Repository } from "./repository.ts";
import { listUserFiles } from "./user-files.ts";
import { askUserGit, importHistory, resolveCommit } from "./user-git.ts";

/** Those of the paths that are files or links, and not behind a link. */
export function filesAmong(root: string, paths: string[]): string[] {
  const statAt = (path: string) => attempt(() => statOf(join(root, path)));
  const folders = new Set([...new Set(paths.flatMap(ancestorPaths))].filter((path) => statAt(path)?.isDirectory()));
  let bytes = 0;
  return paths.filter((path) => {
    const stat = ancestorPaths(path).every((folder) => folders.has(folder)) ? statAt(path) : undefined;
    bytes += stat?.size ?? 0;
    assertTrackable(root, paths.length, bytes);
    return stat?.isFile() || stat?.isSymbolicLink();
  });
}

/** The tree of these files of the user's. An index that is kept between calls spares reading unchanged ones. */
export function treeOfFolder(repository: Repository, wanted: string[]): Promise<string> {
  const { root } = repository.dirs;
  return FileIndex.use(repository, root, async (index) => {
    copyIndex(repository.path("folder.index"), index.file);
    const [paths, { changed, gone }] = await Promise.all([index.paths(), index.touched()]);
    const [isWanted, known] = [new Set(wanted), new Set(paths)];
    const fresh = [...isWanted].filter((path) => !known.has(path)).concat(changed.filter((path) => isWanted.has(path)));
    await index.drop([...gone, ...paths.filter((path) => !isWanted.has(path))]);
    await index.add(filesAmong(root, fresh), known.size === 0 && !existsSync(repository.path("refs", "history")));
    // Until it is written again, git reads every file that is as young as the index.
    if (fresh.length === 0) await index.git(["update-index", "--force-write-index"]);
    const tree = await index.git(["write-tree"]);
    repository.setRef("folder", tree);
    index.saveAs(repository.path("folder.index"));
    return tree;
  });
}

/** The user's folder as it stands, as a commit on top of their HEAD. */
export async function takeBase(repository: Repository): Promise<Base> {
  const { root } = repository.dirs;
  const [branch, head] = await Promise.all([
    askUserGit(root, "symbolic-ref", "-q", "HEAD"),
    resolveCommit(root, "HEAD"),
  ]);
  const { files } = await listUserFiles(repository);
  // The history comes first, since it has most of the contents already.
  const parent = head && (await importHistory(repository, head)) ? head : undefined;
  const tree = await treeOfFolder(repository, files);
  if (head !== (await resolveCommit(root, "HEAD"))) return takeBase(repository);
  return { commit: await repository.commit(tree, parent, "Uncommitted work"), branch, head };
}

/** The base with what has been committed on its branch since, which wins over uncommitted work that the base held. */
export async function withNewCommits(repository: Repository, base: Base): Promise<Base | undefined> {
  const head = base.branch && (await resolveCommit(repository.dirs.root, base.branch));
  if (!head || head === base.head) return undefined;
  const { before, after } = await repository.excerpt(
    await committed(repository, "", { before: base.head, after: head }),
  );
  const sides = { base: before, ours: base.commit, theirs: after };
  const { commit } = await repository.merge(sides, `New commits of ${base.branch}`, "theirs");
  return { commit, branch: base.branch, head };
}
