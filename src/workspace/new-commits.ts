import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { statOf } from "../base/files.ts";
import { SUBMODULE_MODE } from "../edits/version.ts";
import type { Change } from "../workflow/events.ts";
import { FileIndex } from "./file-index.ts";
import {
  blobOf,
  type Difference,
  type Entries,
  type Entry,
  modeOf,
  parseDifference,
  type Repository,
} from "./repository.ts";
import { isBoards } from "./user-files.ts";
import { gitPath, resolveCommit, userGit } from "./user-git.ts";

/** Writes files of a commit as the user's git would check them out. It could download LFS files, so they are copied. */
export async function checkOut(repository: Repository, cwd: string, commit: string, paths: string[]): Promise<Entries> {
  const lfs = join(await gitPath(cwd, "objects"), "..", "lfs", "objects");
  const withoutLfs = ["process=", "smudge=", "required=false"].flatMap((setting) => ["-c", `filter.lfs.${setting}`]);
  return repository.scratch(async (folder) => {
    await FileIndex.use(repository, folder, async ({ file }) => {
      const options = { env: { GIT_INDEX_FILE: file, GIT_WORK_TREE: folder }, input: paths.join("\0") };
      await userGit(cwd, ["read-tree", commit], { env: options.env });
      await userGit(cwd, [...withoutLfs, "checkout-index", "-z", "--stdin"], options);
    });
    for (const file of paths.map((path) => join(folder, path))) {
      const stat = statOf(file);
      const text = stat?.isFile() && stat.size < 1024 ? readFileSync(file, "utf8") : "";
      const [, id = "", a = "", b = ""] = /^version \S+git-lfs\S+\noid sha256:((\w\w)(\w\w)\w+)\n/.exec(text) ?? [];
      if (id && existsSync(join(lfs, a, b, id))) writeFileSync(file, readFileSync(join(lfs, a, b, id)));
    }
    return FileIndex.use(repository, folder, async (index) => {
      await index.add(paths);
      return repository.entries(await index.git(["write-tree"]));
    });
  });
}

/** What differs between two commits of the user's repository, or of a submodule, in the form that it has on disk. */
export async function committed(repository: Repository, prefix: string, commits: Partial<Change>): Promise<Difference> {
  const cwd = join(repository.dirs.root, prefix);
  const { before, after } = commits;
  const readable = await Promise.all([before, after].map((commit) => !commit || resolveCommit(cwd, commit)));
  if (!readable.every(Boolean)) return new Map();
  const empty = await userGit(cwd, ["hash-object", "-t", "tree", "--stdin"]);
  const sides = [before ?? empty, after ?? empty];
  const raw = parseDifference(await userGit(cwd, ["diff-tree", "-r", "-z", "--ignore-submodules=none", ...sides]));
  const objects = await userGit(cwd, ["rev-list", "--objects", "--no-walk", "--missing=print", ...sides]);
  // A partial clone lacks the files that were never checked out.
  const missing = new Set(objects.match(/(?<=^\?)\w+/gm));
  const files = [...raw].filter(([path, file]) => !isBoards(path) && !(file.after && missing.has(blobOf(file.after))));
  const pointer = (entry?: Entry) => (entry && modeOf(entry) === SUBMODULE_MODE ? blobOf(entry) : undefined);
  const side = (name: keyof Change) => {
    const held = files.filter(([, { [name]: entry }]) => entry && !pointer(entry) && !missing.has(blobOf(entry)));
    const paths = held.map(([path]) => path);
    return checkOut(repository, cwd, commits[name] ?? empty, paths);
  };
  const [old, now] = await Promise.all([side("before"), side("after")]);
  const found: Difference = new Map();
  for (const [path, file] of files) {
    found.set(prefix + path, { before: old.get(path), after: now.get(path) });
    const moved = { before: pointer(file.before), after: pointer(file.after) };
    if (!moved.before && !moved.after) continue;
    for (const inner of await committed(repository, `${prefix}${path}/`, moved)) found.set(...inner);
  }
  return found;
}
