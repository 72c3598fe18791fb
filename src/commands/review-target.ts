import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { statOf } from "../base/files.ts";
import { askGit, git, PLAIN_DIFF, runProgram, splitNul } from "../base/git.ts";
import type { Place } from "../base/place.ts";
import { clip, listOf } from "../base/text.ts";
import { BOARDS } from "../boards/folder.ts";
import { UNTRACKED_FOLDERS } from "../changes/privacy.ts";
import { isBinary, readVersion } from "../changes/version.ts";
import { wordsOf } from "./command.ts";

export interface Target {
  name: string;
  patch: string;
  /** What else the reviewer must know of it. */
  about?: string;
  /** Whether there is something to judge even without a diff. */
  hasFiles?: boolean;
}

const PULL_REQUEST = /^(?:(?:pr\s*|pull request\s*)?#?(\d{1,6})|(https?:\/\/\S+\/pull\/\d+)\S*)$/i;
const OTHER_TREE = "The files on disk may differ from this diff; the diff is what you judge.";

/** What /review was asked to look at: nothing, a pull request, paths, a branch, a range or a commit. */
export async function reviewTarget(place: Place, args: string, signal: AbortSignal): Promise<Target> {
  const cwd = place.dir;
  const run = (...words: string[]): Promise<string> => git(["-c", "diff.relative=false", ...words], { cwd, signal });
  const isCommit = (name: string): boolean =>
    askGit(cwd, "rev-parse", "--verify", "-q", "--end-of-options", `${name}^{commit}`) !== undefined;
  const exists = (path: string): boolean => existsSync(resolve(cwd, path));
  const name = args.replace(/^(commit|branch)\s+(?=\S+$)/i, "");
  if (!name) return { name: "the uncommitted changes", patch: await uncommitted(place, [], signal) };

  const [, number, url] = PULL_REQUEST.exec(name) ?? [];
  const request = url ?? (number && !exists(name) && !isCommit(name) ? number : undefined);
  if (request) {
    const gh = async (verb: string): Promise<string> =>
      (await runProgram("gh", ["pr", verb, request], { cwd, signal })).toString();
    const [view, patch] = await Promise.all([gh("view"), gh("diff")]);
    return { name: `pull request ${request}`, patch, about: `${OTHER_TREE}\n\n${clip(view, 6000)}` };
  }
  if (!name.startsWith("-")) {
    const ends = name.split(/\.{2,3}/);
    if (ends.length === 2 && !exists(name) && ends.every((end) => isCommit(end || "HEAD"))) {
      return { name, patch: await run("diff", ...PLAIN_DIFF, name, "--"), about: OTHER_TREE };
    }
    const branch = [name, `origin/${name}`].find(isCommit);
    const isBranch =
      branch &&
      name !== "HEAD" &&
      /^refs\/(heads|remotes)\//.test(askGit(cwd, "rev-parse", "--symbolic-full-name", branch) ?? "");
    if (isBranch) {
      // As opencode's own /review: what this branch adds to the one named. If that is nothing, the other way round.
      const ours = await run("diff", ...PLAIN_DIFF, `${branch}...HEAD`, "--");
      if (ours) return { name: `the changes since ${name}`, patch: ours };
      return {
        name: `branch ${name}`,
        patch: await run("diff", ...PLAIN_DIFF, `HEAD...${branch}`, "--"),
        about: OTHER_TREE,
      };
    }
    if (isCommit(name) && !exists(name)) {
      const patch = await run("show", ...PLAIN_DIFF, "--format=", "-m", "--first-parent", `${name}^{commit}`, "--");
      return {
        name: `commit ${name}`,
        patch,
        about: `${OTHER_TREE}\n\n${clip(await run("log", "-1", "--format=%B", name, "--"), 4000)}`,
      };
    }
  }
  const paths = exists(name) ? [name] : wordsOf(name);
  if (paths.every(exists)) {
    const patch = askGit(cwd, "rev-parse", "--git-dir") ? await uncommitted(place, paths, signal) : "";
    return {
      name: listOf(paths, 10),
      patch,
      hasFiles: true,
      about: `Read and judge these as they stand: ${paths.join(", ")}`,
    };
  }
  if (paths.length === 1 || paths.some(exists))
    throw new Error(`"${paths.find((path) => !exists(path))}" is no commit, branch, pull request or path.`);
  return {
    name: "the uncommitted changes",
    patch: await uncommitted(place, [], signal),
    about: `The user adds: ${args}`,
  };
}

/** Staged, unstaged and new files, read without touching the user's index. */
async function uncommitted(place: Place, paths: string[], signal: AbortSignal): Promise<string> {
  const options = { cwd: place.root, signal };
  if (!askGit(place.root, "rev-parse", "--git-dir"))
    throw new Error("this folder is no git repository, so name the paths to review.");
  const scope = ["--", ...paths.map((path) => resolve(place.dir, path))];
  const base =
    askGit(place.root, "rev-parse", "--verify", "-q", "HEAD") ??
    (await git(["hash-object", "-t", "tree", "--stdin"], options)).trim();
  const excludes = UNTRACKED_FOLDERS.map((folder) => `--exclude=${folder}`);
  const [changed, untracked] = await Promise.all([
    git(["diff-index", "-p", "-M", ...PLAIN_DIFF, base, ...scope], options),
    git(["ls-files", "-z", "--others", "--exclude-standard", ...excludes, ...scope], options),
  ]);
  const ownParts = changed
    .split(/^(?=diff --git )/m)
    .filter((part) => !part.split("\n", 1)[0]?.includes(`/${BOARDS}/`));
  return [...ownParts, ...splitNul(untracked).map((path) => asNewFile(place, path))].join("");
}

function asNewFile({ root }: Place, path: string): string {
  const content = readVersion(join(root, path), (statOf(join(root, path))?.size ?? 0) < 2 ** 20)?.content;
  const header = `diff --git a/${path} b/${path}\nnew file\n`;
  if (!content || isBinary(content)) return `${header}[binary or very large]\n`;
  return `${header}--- /dev/null\n+++ b/${path}\n@@ new @@\n${content.toString().trimEnd().replace(/^/gm, "+")}\n`;
}
