/** Which new files are work. */

import { rmdirSync } from "node:fs";
import { join } from "node:path";
import ignore from "ignore";
import { attempt, isInside, remove } from "../base/files.ts";
import { ancestorPaths, splitNul } from "../base/git.ts";
import { virtualenvsAmong, within } from "../edits/caches.ts";
import { isSecret } from "../store/secret-files.ts";
import { copyIndex, FileIndex } from "./file-index.ts";
import type { Repository } from "./repository.ts";
import { excluding, NEVER_NEW } from "./user-files.ts";

// A log that was written with an editing tool is a fixture.
const neverNew = ignore({ allowRelativePaths: true, ignorecase: false }).add([...NEVER_NEW, "!*.log"]);

/** Whether a new file may count as work although an ignore rule covers it. */
export const mayInclude = (path: string): boolean =>
  !/(^|\/)(\.{0,2}|\.git)(\/|$)/.test(path) && !neverNew.ignores(path) && !isSecret(path);

/** The files that are neither in the index nor ignored. */
export async function newFiles(repository: Repository, index: FileIndex, excludeFiles: string[]): Promise<string[]> {
  const rules = [...excludeFiles.map((file) => `--exclude-from=${file}`), ...excluding(NEVER_NEW)];
  const args = ["ls-files", "-z", "--others", "--exclude-per-directory=.gitignore", ...rules];
  const paths = splitNul(await index.git(args));
  const nested = paths.filter((path) => path.endsWith("/"));
  const inEnvironment = within(virtualenvsAmong(paths));
  if (nested.length === 0) return paths.filter((path) => !inEnvironment(path));
  // git looks into a nested repository only if the index has a file there.
  return FileIndex.use(repository, index.root, async (wider) => {
    copyIndex(index.file, wider.file);
    const blob = await repository.store(Buffer.alloc(0));
    const placeholders = nested.map((folder) => `100644 ${blob}\t${folder}.squad-placeholder`);
    await wider.git(["update-index", "-z", "--index-info"], placeholders);
    return newFiles(repository, wider, excludeFiles);
  });
}

/** Also removes the folders that this empties, except for those that `keep` is in. */
export function removeFiles(root: string, paths: string[], keep: string): void {
  for (const path of paths) remove(join(root, path));
  const folders = [...new Set(paths.flatMap(ancestorPaths))].sort().reverse();
  for (const folder of folders.map((path) => join(root, path)))
    if (!isInside(folder, keep)) attempt(() => rmdirSync(folder));
}
