/** Lists the user's files: those that belong to the project, and the ignored ones. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { attempt, isInside, realPath, relativePath, statOf } from "../base/files.ts";
import { ancestorPaths, splitNul } from "../base/git.ts";
import { holdsHome, type ProjectDirs, stateHome } from "../base/project-dirs.ts";
import { CACHES, virtualenvsAmong, within } from "../edits/caches.ts";
import { Ignores } from "../edits/ignores.ts";
import { SUBMODULE_MODE } from "../edits/version.ts";
import { BOARDS } from "../store/boards-folder.ts";
import { isSecret } from "../store/secret-files.ts";
import { FileIndex } from "./file-index.ts";
import type { Repository } from "./repository.ts";
import { askUserGit, userGit } from "./user-git.ts";

export const LANDING_SUFFIX = ".squad-landing";

/** No new file that matches one of these joins a commit. */
export const NEVER_NEW = [...CACHES, "node_modules", BOARDS, `*${LANDING_SUFFIX}`];

export const excluding = (patterns: string[]): string[] => patterns.map((pattern) => `--exclude=${pattern}`);

/** An ignore rule for exactly this path. */
export const patternFor = (path: string): string => `/${path.replace(/[\\*?[ ]/g, "\\$&").replace(/[\r\n]/g, "?")}`;

export const isBoards = (path: string): boolean => `/${path}`.includes(`/${BOARDS}/`);

const ignoresOf = new WeakMap<ProjectDirs, Ignores>();

export function excludeFiles(dirs: ProjectDirs): string[] {
  const ignores = ignoresOf.get(dirs) ?? new Ignores(dirs);
  ignoresOf.set(dirs, ignores);
  return ignores.excludeFiles().filter(existsSync);
}

interface Listing {
  /** Some may have been deleted. */
  files: string[];
  /** Files, and folders with a slash at their end. Untracked secrets count as ignored. */
  ignored: string[];
}

/** git stops at a submodule or a nested repository, so each is listed by its own git, under its own rules. */
async function listTree(repository: Repository, prefix: string, withIgnored: boolean): Promise<Listing> {
  const { dirs } = repository;
  const root = join(dirs.root, prefix);
  const state = relativePath(root, realPath(stateHome()));
  const hasGit = await askUserGit(root, "rev-parse", "--git-dir");
  const rules = [
    ...(hasGit ? [] : excludeFiles(dirs).map((file) => `--exclude-from=${file}`)),
    ...excluding([...NEVER_NEW, patternFor(state)]),
  ];
  const list = async (...options: string[]): Promise<string[]> => {
    const args = ["ls-files", "-z", "--exclude-standard", ...rules, ...options];
    const output = hasGit ? userGit(root, args) : FileIndex.use(repository, root, (empty) => empty.git(args));
    return splitNul(await output);
  };
  const [staged, others, ignored] = await Promise.all([
    list("--stage"),
    list("--others"),
    withIgnored ? list("--others", "--ignored", "--directory") : [],
  ]);
  const tracked = staged.map(
    (line) => line.slice(line.indexOf("\t") + 1) + (line.startsWith(SUBMODULE_MODE) ? "/" : ""),
  );
  const environments = virtualenvsAmong([...others, ...ignored]);
  const inEnvironment = within(environments);
  const untracked = others.filter((path) => !inEnvironment(path));
  const paths = [...new Set([...tracked, ...untracked.filter((path) => !isSecret(path))])];
  // git also names a folder that merely holds nothing but ignored files, in which new files are not ignored.
  const holders = new Set(ignored.flatMap(ancestorPaths));
  const leaves = ignored.filter((path) => !holders.has(path.slice(0, -1)) && !inEnvironment(path));
  const isFolder = (path: string) => attempt(() => statOf(join(root, path.slice(0, -1))))?.isDirectory();
  const nested = paths.filter((path) => path.endsWith("/") && isFolder(path));
  const inner = await Promise.all(nested.map((path) => listTree(repository, prefix + path, withIgnored)));
  const whole = (own: string[], part: keyof Listing): string[] =>
    own.map((path) => prefix + path).concat(inner.flatMap((listing) => listing[part]));
  const files = paths.filter((path) => !path.endsWith("/"));
  return {
    files: whole(files, "files"),
    ignored: whole([...leaves, ...environments, ...untracked.filter(isSecret)], "ignored"),
  };
}

export async function listUserFiles(repository: Repository, withIgnored = false): Promise<Listing> {
  const { root } = repository.dirs;
  if (holdsHome(root)) throw new Error(`${root} holds your home folder. Open opencode in a project's own folder.`);
  const { files, ignored } = await listTree(repository, "", withIgnored);
  const state = realPath(stateHome());
  const statePrefix = `${relativePath(root, state)}/`;
  const isOwn = (path: string) => isBoards(path) || path.startsWith(statePrefix);
  return {
    files: files.filter((path) => !isOwn(path)),
    ignored: ignored.filter((path) => !isOwn(path) && !isInside(join(root, path), state)),
  };
}
