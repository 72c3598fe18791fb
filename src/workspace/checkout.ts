import { existsSync, mkdirSync, readlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { attempt, listFolder, readJson, readText, remove, statOf, writeJson } from "../base/files.ts";
import { within } from "../edits/caches.ts";
import { LINK_MODE } from "../edits/version.ts";
import { workspaceHome, workspaceRoot } from "../store/paths.ts";
import { filesAmong } from "./base.ts";
import { alignCheckoutGit } from "./checkout-git.ts";
import { copyIndex, FileIndex } from "./file-index.ts";
import { repointLinks } from "./ignored-files.ts";
import { newFiles, removeFiles } from "./new-files.ts";
import { modeOf, type Repository } from "./repository.ts";
import { NEVER_NEW, patternFor } from "./user-files.ts";

/** From the files of one commit to those of another, which are the target's plus the work that is carried over. */
interface Move {
  from?: string;
  files: string;
  to: string;
}

interface Notes {
  /** Absent until the first checkout is complete. */
  at?: string;
  movedAtMs: number;
  /** Noted before it starts, and harmless to repeat after a kill. */
  move?: Move;
  checking?: boolean;
  included: string[];
  /** The user's ignored files and folders that were copied, each file with its version then. */
  copied: [string, string | null][];
  /** Tracked links that led into the user's folder, each with its target here. */
  links: [string, string][];
  excludeFiles: string[];
}

const NO_NOTES: Notes = { movedAtMs: 0, included: [], copied: [], links: [], excludeFiles: [] };

/** The files of one workspace, with the plugin's own index and notes beside them, out of an agent's reach. */
export class Checkout {
  readonly home: string;
  readonly root: string;
  readonly dir: string;

  constructor(
    readonly repository: Repository,
    number: number,
  ) {
    const { dirs, job } = repository;
    this.home = workspaceHome(dirs, job, number);
    this.root = workspaceRoot(dirs, job, number);
    this.dir = join(this.root, relative(dirs.root, dirs.dir));
  }

  get notes(): Notes {
    return readJson<Notes>(join(this.home, "notes.json")) ?? NO_NOTES;
  }

  note(news: Partial<Notes>): void {
    writeJson(join(this.home, "notes.json"), { ...this.notes, ...news });
  }

  /** A saved index only spares reading unchanged files. It is named by its commit, so it cannot be out of step. */
  indexFile(commit = ""): string {
    return join(this.home, "index", commit);
  }

  withIndex<T>(commit: string | undefined, work: (index: FileIndex) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const prepared = async (index: FileIndex): Promise<T> => {
      if (!commit) return work(index);
      const isSaved = copyIndex(this.indexFile(commit), index.file);
      if (!isSaved) await index.git(["read-tree", commit]);
      // Until it is written again, git reads every file that was checked out in the same second as the index.
      const { movedAtMs } = this.notes;
      if (!isSaved || (Date.now() > movedAtMs + 1000 && (statOf(index.file)?.mtimeMs ?? 0) < movedAtMs)) {
        await index.git(["update-index", "-q", "--refresh", "--force-write-index"]);
        index.saveAs(this.indexFile(commit));
      }
      return work(index);
    };
    return FileIndex.use(this.repository, this.root, prepared, signal);
  }

  private linkAt(path: string): string {
    return attempt(() => readlinkSync(join(this.root, path))) ?? "";
  }

  private repointed(): string[] {
    return this.notes.links.filter(([path, target]) => this.linkAt(path) === target).map(([path]) => path);
  }

  /** The files that are not ignored or copied, and those that were included, which may be in the index already. */
  private async untracked(index: FileIndex): Promise<string[]> {
    const { copied, included, excludeFiles } = this.notes;
    const isCopy = within(copied.map(([path]) => path));
    const found = await newFiles(this.repository, index, excludeFiles.filter(existsSync));
    return [...new Set([...found.filter((path) => !isCopy(path)), ...filesAmong(this.root, included)])];
  }

  /** The files that may differ from the index, and those that are gone. */
  async changes(index: FileIndex, withNew = true): Promise<{ paths: string[]; gone: string[] }> {
    const [{ changed, gone }, added] = await Promise.all([index.touched(), withNew ? this.untracked(index) : []]);
    const repointed = new Set(this.repointed());
    return { paths: [...changed, ...added].filter((path) => !repointed.has(path)), gone };
  }

  async dropNewFiles(index: FileIndex): Promise<string[]> {
    const [found, known] = await Promise.all([this.untracked(index), index.paths().then((paths) => new Set(paths))]);
    const dropped = found.filter((path) => !known.has(path));
    removeFiles(this.root, dropped, this.dir);
    // An ignore file among them may have hidden more.
    const hidMore = dropped.some((path) => path.endsWith("/.gitignore") || path === ".gitignore");
    return hidMore ? [...dropped, ...(await this.dropNewFiles(index))] : dropped;
  }

  /** Takes the changes into the index, which is one of the commit `at`, and commits it. */
  async record(
    index: FileIndex,
    at: string,
    message?: string,
    changes?: { paths: string[]; gone: string[] },
  ): Promise<string> {
    const { paths, gone } = changes ?? (await this.changes(index));
    if (paths.length + gone.length === 0) return at;
    await index.drop(gone);
    await index.add(filesAmong(this.root, paths));
    return this.repository.commit(await index.git(["write-tree"]), at, message);
  }

  /** Makes a commit the one that the checkout is at, given an index of it. */
  async arrive(index: FileIndex, at: string, news: Partial<Notes> = {}): Promise<void> {
    index.saveAs(this.indexFile(at));
    this.note({ at, checking: false, move: undefined, ...news });
    for (const name of listFolder(this.indexFile())) if (name !== at) remove(this.indexFile(name));
    const { copied, excludeFiles } = this.notes;
    const copies = copied.map(([path]) => patternFor(path));
    const excludes = [...excludeFiles.map((file) => readText(file) ?? ""), ...NEVER_NEW, ...copies];
    mkdirSync(this.dir, { recursive: true });
    await alignCheckoutGit(this.repository, index, { commit: at, excludes, repointed: this.repointed() });
  }

  async move(move: Move, signal?: AbortSignal): Promise<void> {
    const { from, files, to } = move;
    const entries = await this.repository.entries(files);
    const checkOut = async (index: FileIndex): Promise<void> => {
      await index.git(["read-tree", "--reset", "-u", files]);
      const paths = [...entries].filter(([, entry]) => modeOf(entry) === LINK_MODE).map(([path]) => path);
      const targets = () => paths.map((path): [string, string] => [path, this.linkAt(path)]);
      const checkedOut = new Map(targets());
      repointLinks(this.repository.dirs.root, this.root, paths);
      const links = targets().filter(([path, target]) => target !== checkedOut.get(path));
      // What is new now is a check's, or was ignored only by the commit that is left, and must not join the next.
      if (from) await this.dropNewFiles(index);
      if (files !== to) await index.git(["read-tree", "--reset", to]);
      // A carried file stays work, even if the new commit ignores it.
      const carried = files === to ? [] : await this.repository.files({ before: to, after: files });
      const included = carried.filter(({ before }) => !before).map(({ path }) => path);
      const copied = this.notes.copied.filter(([path]) => !entries.has(path));
      await this.arrive(index, to, { movedAtMs: Date.now(), included, copied, links });
    };
    this.note({ move });
    await this.withIndex(from, checkOut, signal);
  }

  at(): string {
    const { at } = this.notes;
    if (!at || !existsSync(this.root)) throw new Error(`The workspace ${this.root} is gone. Go on with the job.`);
    return at;
  }

  /** Repeats a move that was cut short, and gives the commit that the checkout is at. */
  async settle(signal?: AbortSignal): Promise<string> {
    const { move } = this.notes;
    if (move && existsSync(this.root)) await this.move(move, signal);
    return this.at();
  }
}
