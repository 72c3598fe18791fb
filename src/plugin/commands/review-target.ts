import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { relativePath, statOf } from "../../base/files.ts";
import { askGit, git, PLAIN_DIFF, runProgram, splitNul } from "../../base/git.ts";
import { splitPatch } from "../../base/patch.ts";
import type { ProjectDirs } from "../../base/project-dirs.ts";
import { clip, listOf, paragraphs } from "../../base/text.ts";
import { UNTRACKED_FOLDERS } from "../../edits/ignores.ts";
import { isBinary, readVersion } from "../../edits/version.ts";
import { BOARDS } from "../../store/boards-folder.ts";
import { wordsOf } from "./command.ts";

export interface Target {
  name: string;
  patch: string;
  /** What else the reviewer must know of it. */
  about?: string;
  /** Paths or globs from the root that are judged as they stand, even without a diff. */
  paths?: string[];
}

const PULL_REQUEST = /^(?:(?:pr)?#?(\d{1,6})|(https?:\/\/\S+\/pull\/\d+)\S*)$/i;
const OTHER_TREE = "The files on disk may differ from this diff; the diff is what you judge.";

/** The user's own values for these would leave changes out of a patch, or put other text into it. */
const GIT_DEFAULTS = [
  "diff.relative=false",
  "diff.context=3",
  "diff.submodule=short",
  "diff.ignoreSubmodules=none",
  "log.showRoot=true",
  "log.showSignature=false",
].flatMap((setting) => ["-c", setting]);

const FILLER = /^(the|my|commit|branch|changes|staged|unstaged|uncommitted|current|all)$/i;

/** What /review was asked to look at. The first words may name it; the rest is passed on as the user's guidance. */
export async function reviewTarget(dirs: ProjectDirs, args: string, signal: AbortSignal): Promise<Target> {
  const isPath = (word: string): boolean => existsSync(resolve(dirs.dir, word)) || /[*?]/.test(word.replace(/\?$/, ""));
  const words =
    args && isPath(args) && !/[*?]/.test(args)
      ? [args]
      : wordsOf(args.replace(/^(pr|pull request)\s+/i, "#").replace("##", "#"));
  const start = words.findIndex((word) => isPath(word) || !FILLER.test(word));
  const [first = "", ...more] = start < 0 ? [] : words.slice(start);
  const paths = [first, ...more].filter((word) => word && isPath(word));
  const withGuidance = (target: Target, used: number): Target =>
    1 + more.length > used ? { ...target, about: paragraphs(target.about, `The user's words: ${args}`) } : target;

  const named = first && (await revision(dirs, first, isPath(first), signal));
  if (named) return withGuidance(named, 1);
  if (paths.length > 0) {
    const patch = askGit(dirs.dir, "rev-parse", "--git-dir") ? await uncommitted(dirs, paths, signal) : "";
    return withGuidance(
      {
        name: listOf(paths, 10),
        patch,
        paths: paths.map((path) => relativePath(dirs.root, resolve(dirs.dir, path))),
        about: `Read and judge these as they stand: ${paths.join(", ")}`,
      },
      paths.length,
    );
  }
  // One word is a name with a slip in it, and to review something else would pass for its verdict.
  if (first && more.length === 0) throw new Error(`"${first}" is no commit, branch, pull request or path.`);
  return withGuidance({ name: "the uncommitted changes", patch: await uncommitted(dirs, [], signal) }, first ? 0 : 1);
}

async function pullRequest(request: string, cwd: string, signal: AbortSignal): Promise<Target> {
  // Forced colour would get into the JSON.
  const env = { CLICOLOR_FORCE: "0", GH_FORCE_TTY: "" };
  const gh = async (verb: string, flag: string): Promise<string> =>
    (await runProgram("gh", ["pr", verb, request, flag], { cwd, env, signal })).toString();
  // Without named fields, gh before 2.82.1 also asks for project cards, which GitHub now refuses.
  const [view, patch] = await Promise.all([
    gh("view", "--json=title,body,baseRefName,headRefName"),
    gh("diff", "--color=never"),
  ]);
  const { title, body, baseRefName, headRefName }: Record<string, string> = JSON.parse(view);
  const about = clip(paragraphs(`${title} (${headRefName} into ${baseRefName})`, body), 6000);
  return { name: `pull request ${request}`, patch, about: paragraphs(OTHER_TREE, about) };
}

async function revision(
  { dir: cwd }: ProjectDirs,
  name: string,
  isPath: boolean,
  signal: AbortSignal,
): Promise<Target | undefined> {
  const run = (...words: string[]): Promise<string> => git([...GIT_DEFAULTS, ...words], { cwd, signal });
  const diff = async (range: string, about?: string): Promise<Target> => ({
    name: range,
    patch: await run("diff", ...PLAIN_DIFF, range, "--"),
    about,
  });
  const isCommit = (ref: string): boolean =>
    askGit(cwd, "rev-parse", "--verify", "-q", "--end-of-options", `${ref}^{commit}`) !== undefined;
  if (name.startsWith("-")) return undefined;

  const [, number, url] = PULL_REQUEST.exec(name) ?? [];
  const request = url ?? (number && !isPath && !isCommit(name) ? number : undefined);
  if (request) return pullRequest(request, cwd, signal);
  const ends = name.split(/\.{2,3}/);
  if (ends.length === 2 && !isPath && ends.every((end) => isCommit(end || "HEAD"))) return diff(name, OTHER_TREE);

  const ref = [name, `origin/${name}`].find(isCommit);
  if (!ref) return undefined;
  if (name !== "HEAD" && /^refs\/(heads|remotes)\//.test(askGit(cwd, "rev-parse", "--symbolic-full-name", ref) ?? "")) {
    // As opencode's own /review: what this branch adds to the one named. From the trunk, what the one named adds.
    const onTrunk = /^(main|master|trunk)$/.test(askGit(cwd, "branch", "--show-current") ?? "");
    const [ours, theirs] = await Promise.all([diff(`${ref}...HEAD`), diff(`HEAD...${ref}`, OTHER_TREE)]);
    return theirs.patch && (onTrunk || !ours.patch) ? theirs : ours;
  }
  if (isPath) return undefined;
  const patch = await run("show", ...PLAIN_DIFF, "--format=", "-m", "--first-parent", `${ref}^{commit}`, "--");
  return {
    name: `commit ${name}`,
    patch,
    about: `${OTHER_TREE}\n\n${clip(await run("log", "-1", "--format=%B", ref, "--"), 4000)}`,
  };
}

/** Staged, unstaged and new files, read without touching the user's index. */
async function uncommitted(dirs: ProjectDirs, paths: string[], signal: AbortSignal): Promise<string> {
  const options = {
    cwd: dirs.root,
    signal,
    env: { GIT_LITERAL_PATHSPECS: paths.some((path) => /[*?]/.test(path)) ? "0" : "1" },
  };
  if (!askGit(dirs.root, "rev-parse", "--git-dir"))
    throw new Error("this folder is no git repository, so name the paths to review.");
  const scope = ["--", ...paths.map((path) => resolve(dirs.dir, path))];
  const base =
    askGit(dirs.root, "rev-parse", "--verify", "-q", "HEAD") ??
    (await git(["hash-object", "-t", "tree", "--stdin"], options)).trim();
  const excludes = UNTRACKED_FOLDERS.map((folder) => `--exclude=${folder}`);
  const [changed, untracked] = await Promise.all([
    git(["diff-index", "-p", "-M", ...PLAIN_DIFF, base, ...scope], options),
    git(["ls-files", "-z", "--others", "--exclude-standard", ...excludes, ...scope], options),
  ]);
  const ownParts = splitPatch(changed)
    .map(({ text }) => text)
    .filter((part) => !part.split("\n", 1)[0]?.includes(`/${BOARDS}/`));
  return [...ownParts, ...splitNul(untracked).map((path) => asNewFile(dirs, path))].join("");
}

function asNewFile({ root }: ProjectDirs, path: string): string {
  const content = readVersion(join(root, path), (statOf(join(root, path))?.size ?? 0) < 2 ** 20)?.content;
  const header = `diff --git a/${path} b/${path}\nnew file\n`;
  if (!content || isBinary(content)) return `${header}[binary or very large]\n`;
  return `${header}--- /dev/null\n+++ b/${path}\n@@ new @@\n${content.toString().trimEnd().replace(/^/gm, "+")}\n`;
}
