import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { pruneFolder, remove, writeWhole } from "../base/files.ts";
import { gitBytes, PLAIN_DIFF, type ProgramOptions, readBlobs, splitNul } from "../base/git.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { jobKey, statePath } from "../store/paths.ts";
import type { Change } from "../workflow/events.ts";
import { createRepository, OWN_SETTINGS } from "./create-repository.ts";
import { mergeByFile } from "./merge.ts";

export interface Merged {
  commit: string;
  /** These files hold ordinary markers. */
  conflicts: string[];
}

/** With blob ids, which are equal where only the mode has changed. */
export interface ChangedFile {
  path: string;
  before: string | null;
  after: string | null;
}

interface LineCount {
  path: string;
  added: number;
  removed: number;
}

/** A file in a commit, as `<mode> <blob id>`. No file is `undefined`. */
export type Entry = `${string} ${string}`;
export type Entries = Map<string, Entry | undefined>;
export type Difference = Map<string, { before?: Entry; after?: Entry }>;

export const modeOf = (entry: Entry): string => entry.slice(0, 6);
export const blobOf = (entry: Entry): string => entry.slice(7);

export const sideOf = (difference: Difference, side: keyof Change): Entries =>
  new Map([...difference].map(([path, file]) => [path, file[side]]));

/** Reads what `diff-tree -r -z` prints. */
export function parseDifference(output: string): Difference {
  const entry = (mode = "", id = ""): Entry | undefined => (mode === "000000" ? undefined : `${mode} ${id}`);
  const records = [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)];
  return new Map(records.map(([, a, b, c, d, path = ""]) => [path, { before: entry(a, c), after: entry(b, d) }]));
}

const MAX_ANSWERS = 24;
const MAX_TEXT_BYTES = 10_000_000;
const EXCERPT = "Some files of the project";

/** One job's view of the worktree's private repository, which other jobs and processes use at the same time. */
export class Repository {
  private readonly answers = new Map<string, Promise<string>>();

  constructor(
    readonly dirs: ProjectDirs,
    readonly job: string,
  ) {}

  /** Runs git and caches the output. Only for questions about commits, whose answers never change. */
  private ask(args: string[]): Promise<string> {
    const key = args.join("\0");
    const answer = this.answers.get(key) ?? this.git(args);
    if (this.answers.size >= MAX_ANSWERS) this.answers.clear();
    this.answers.set(key, answer);
    answer.catch(() => this.answers.delete(key));
    return answer;
  }

  path(...inside: string[]): string {
    return statePath(this.dirs, "repository", ...inside);
  }

  /** A small record of this job's. */
  notePath(name: string): string {
    return this.path("notes", `${jobKey(this.dirs, this.job)}-${name}.json`);
  }

  async ready(): Promise<void> {
    if (!existsSync(this.path())) await createRepository(this.dirs, this.path());
  }

  async bytes(args: string[], options?: Partial<ProgramOptions>): Promise<Buffer> {
    await this.ready();
    const env = { ...OWN_SETTINGS, GIT_DIR: this.path(), ...options?.env };
    return gitBytes(args, { cwd: this.path(), ...options, env });
  }

  async git(args: string[], options?: Partial<ProgramOptions>): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, "");
  }

  /** Runs `work` in an empty temporary folder. */
  async scratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
    await this.ready();
    const folder = this.path("scratch", randomUUID());
    mkdirSync(folder, { recursive: true });
    return work(folder).finally(() => remove(folder));
  }

  async has(commit: string): Promise<boolean> {
    return (await this.git(["rev-parse", "--verify", "-q", `${commit}^{commit}`], { accept: [1] })) !== "";
  }

  setRef(name: string, id: string): void {
    writeWhole(this.path("refs", name), `${id}\n`);
  }

  /** Gives the parent where the tree is the same. Without a message, the commit is temporary and gets no ref. */
  async commit(tree: string, parent: string | undefined, message?: string): Promise<string> {
    const date = "@0 +0000";
    const env = message === undefined ? { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date } : undefined;
    const [earlier, made] = await Promise.all([
      parent && this.ask(["rev-parse", `${parent}^{tree}`]),
      this.git(["commit-tree", tree, ...(parent ? ["-p", parent] : [])], { env, input: message?.replaceAll("\0", "") }),
    ]);
    const commit = parent && earlier === tree ? parent : made;
    if (message !== undefined) this.setRef(`jobs/${jobKey(this.dirs, this.job)}/${commit}`, commit);
    return commit;
  }

  /** The tree of a commit with these files put in or taken out. */
  tree(commit: string | undefined, entries: Entries): Promise<string> {
    return this.scratch(async (folder) => {
      const env = { GIT_INDEX_FILE: join(folder, "index") };
      if (commit) await this.git(["read-tree", commit], { env });
      const gone = `0 ${"0".repeat(commit?.length ?? 0)}`;
      const kept = [...entries].filter(([, entry]) => entry || commit);
      const input = kept.map(([path, entry]) => `${entry ?? gone}\t${path}\0`).join("");
      await this.git(["update-index", "-z", "--index-info"], { env, input });
      return this.git(["write-tree"], { env });
    });
  }

  /** Two commits that hold only these files, so that the size of the project does not matter. */
  async excerpt(difference: Difference): Promise<Change> {
    const side = async (name: keyof Change): Promise<string> =>
      this.commit(await this.tree(undefined, sideOf(difference, name)), undefined, EXCERPT);
    const [before, after] = await Promise.all([side("before"), side("after")]);
    return { before, after };
  }

  /** The result's one parent is `ours`. With `prefer`, renames are not followed, and a conflicting file is theirs. */
  async merge(
    { base, ours, theirs }: { base: string; ours: string; theirs: string },
    message: string,
    prefer?: "theirs",
  ): Promise<Merged> {
    if (base === ours)
      return {
        commit: await this.commit(await this.ask(["rev-parse", `${theirs}^{tree}`]), ours, message),
        conflicts: [],
      };
    if (prefer) {
      const { entries } = await mergeByFile(this, { before: base, after: theirs }, ours, "theirs");
      return { commit: await this.commit(await this.tree(ours, entries), ours, message), conflicts: [] };
    }
    let trees = [base, theirs].map((commit) => `${commit}^{tree}`);
    if ((await this.git(["log", "-1", "--format=%s", base])) === EXCERPT) {
      // Beside an excerpt all other files would look new, and git could take one of them for a renamed file.
      const files = await this.difference({ before: base, after: theirs });
      trees = await Promise.all([this.tree(ours, sideOf(files, "before")), this.tree(ours, sideOf(files, "after"))]);
    }
    // Before 2.40, merge-tree finds the base by itself, so both sides are given one as their parent.
    const root = await this.git(["commit-tree", "-m", "base", trees[0] ?? ""]);
    const onRoot = (tree = "") => this.git(["commit-tree", "-m", "side", "-p", root, tree]);
    const sides = await Promise.all([onRoot(`${ours}^{tree}`), onRoot(trees[1])]);
    const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ...sides];
    const [tree = "", ...conflicts] = splitNul(await this.git(args, { accept: [1] }));
    return { commit: await this.commit(tree, ours, message), conflicts };
  }

  async difference({ before, after }: Change): Promise<Difference> {
    return parseDifference(await this.ask(["diff-tree", "-r", "-z", before, after]));
  }

  async files(change: Change): Promise<ChangedFile[]> {
    const blob = (entry?: Entry): string | null => (entry ? blobOf(entry) : null);
    return [...(await this.difference(change))]
      .map(([path, { before, after }]) => ({ path, before: blob(before), after: blob(after) }))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** The lines added and removed in each changed file. A renamed file goes by its new name, and a binary one has none. */
  async lineCounts({ before, after }: Change): Promise<LineCount[]> {
    const printed = await this.ask(["diff-tree", "-r", "-z", "-M", "--numstat", before, after]);
    // A renamed file has its two names after an empty one.
    const rows = [...printed.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0[^\0]+\0)?([^\0]+)\0/g)];
    return rows.map(([, added, removed, path = ""]) => ({
      path,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
    }));
  }

  /** An exact patch is for `git apply`: it holds binary and very large files too. */
  patch({ before, after }: Change, exact = false): Promise<Buffer> {
    const args = ["diff-tree", "-p", "-M", ...PLAIN_DIFF, before, after];
    return this.bytes(exact ? [...args, "--binary"] : ["-c", "core.bigFileThreshold=8m", ...args]);
  }

  async entries(commit: string, paths?: string[]): Promise<Map<string, Entry>> {
    if (paths?.length === 0) return new Map();
    // A long list would not fit on a command line.
    const named = paths && paths.length <= 100 ? paths : [];
    const output = await this.ask(["ls-tree", "-r", "-z", commit, "--", ...named]);
    const wanted = paths && new Set(paths);
    const records = [...output.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)];
    const found = records.map(([, mode, id, path = ""]): [string, Entry] => [path, `${mode} ${id}`]);
    return new Map(wanted ? found.filter(([path]) => wanted.has(path)) : found);
  }

  async blobs(commit: string, paths?: string[]): Promise<Map<string, string>> {
    return new Map([...(await this.entries(commit, paths))].map(([path, entry]) => [path, blobOf(entry)]));
  }

  contents(blobs: string[]): Promise<Map<string, Buffer>> {
    return readBlobs(blobs, (args, options) => this.bytes(args, options));
  }

  /** Reads the blobs at once, and gives the text of each on demand, cut to a size that can be searched. */
  async texts(blobs: string[]): Promise<(blob: string) => string> {
    const contents = await this.contents(blobs);
    return (blob) => contents.get(blob)?.toString("utf8", 0, MAX_TEXT_BYTES) ?? "";
  }

  /** Returns the blob's id. */
  store(content: Buffer): Promise<string> {
    return this.git(["hash-object", "-w", "--stdin"], { input: content });
  }
}

/** Drops what no job has kept, once it is too old for a running one to be using it. */
export async function pruneRepository(dirs: ProjectDirs): Promise<void> {
  const repository = new Repository(dirs, "");
  if (!existsSync(repository.path())) return;
  pruneFolder(repository.path("scratch"));
  await repository.git(["prune", "--expire=2.weeks.ago"]);
  // git cannot repack the history of a partial clone, which then stays as it is.
  await repository.git(["gc", "--auto", "--quiet", "--prune=2.weeks.ago"], { accept: [128] });
}
