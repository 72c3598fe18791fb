import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, relative } from "node:path";
import { listFolder, readJson, readText, remove, statOf, writeJson } from "../base/files.ts";
import { ancestorPaths } from "../base/git.ts";
import { LINK_MODE, readVersion } from "../edits/version.ts";
import { keepDisplaced } from "../store/boards-folder.ts";
import { workspaceHome, workspaceRoot } from "../store/paths.ts";
import { filesAmong } from "./base.ts";
import { linkTarget, mayInclude, newFiles, removeFiles } from "./checkout.ts";
import { alignCheckoutGit } from "./checkout-git.ts";
import { copyIndex, FileIndex, stampOf, unlessUnreadable } from "./file-index.ts";
import { copyIgnored, repointLinks } from "./ignored-files.ts";
import { mergeByFile } from "./merge.ts";
import { modeOf, type Repository } from "./repository.ts";
import { excludeFiles, listUserFiles, NEVER_NEW, patternFor, within } from "./user-files.ts";

/** Where a job's agents and checks work. */
export interface Workspace {
  readonly root: string;
  /** The counterpart of the project folder. */
  readonly dir: string;
  readonly inPlace: boolean;
  /** Uncommitted changes are carried over. Those that conflict are saved in `keptPatch`. */
  open(commit: string, signal?: AbortSignal): Promise<{ leftOut: string[]; keptPatch?: string }>;
  /** Gives the commit that it is at if nothing has changed. */
  commit(message: string): Promise<string>;
  /** Commits what checks did to existing files. New files are dropped. */
  commitCheckChanges(message: string): Promise<{ commit: string; dropped: string[] }>;
  reset(commit: string): Promise<void>;
  /** What changes from now on is a check's. Call it right after `open` or `commit`. */
  beginChecks(): void;
  /** These new files, relative to `root`, are work even if an ignore rule covers them. */
  include(paths: string[]): void;
  /** What `commit` would give, without moving the workspace. It is not kept for long. */
  peek(): Promise<string>;
  /** The copies of the user's ignored files that have been changed here. */
  changedIgnored(): Promise<string[]>;
  /** Ends an assignment that leaves nothing to commit. */
  close(): void;
  exists(): boolean;
  remove(): Promise<void>;
}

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

/** A checkout of the private repository, with copies of the user's ignored files. */
export class Copy implements Workspace {
  readonly root: string;
  readonly dir: string;
  readonly inPlace = false;
  private readonly home: string;
  private lastPeek?: { stamps: string; commit: string };

  constructor(
    private readonly repository: Repository,
    number: number,
  ) {
    const { place, job } = repository;
    this.home = workspaceHome(place, job, number);
    this.root = workspaceRoot(place, job, number);
    this.dir = join(this.root, relative(place.root, place.dir));
  }

  private get notes(): Notes {
    return readJson<Notes>(join(this.home, "notes.json")) ?? NO_NOTES;
  }

  private note(news: Partial<Notes>): void {
    writeJson(join(this.home, "notes.json"), { ...this.notes, ...news });
  }

  exists(): boolean {
    return this.notes.at !== undefined && existsSync(this.root);
  }

  private at(): string {
    const { at } = this.notes;
    if (!at || !existsSync(this.root)) throw new Error(`The workspace ${this.root} is gone. Go on with the job.`);
    return at;
  }

  /** A saved index only spares reading unchanged files, and is named by its commit, so it cannot be out of step. */
  private withIndex<T>(commit: string | undefined, work: (index: FileIndex) => Promise<T>, signal?: AbortSignal) {
    const prepare = async (index: FileIndex): Promise<T> => {
      if (!commit) return work(index);
      const saved = join(this.home, "index", commit);
      if (!copyIndex(saved, index.file)) await index.git(["read-tree", commit]);
      // Until it is written again, git reads every file that was checked out in the same second as the index.
      const settledMs = this.notes.movedAtMs + 1000;
      if (!existsSync(saved) || (Date.now() > settledMs && (statOf(index.file)?.mtimeMs ?? 0) < settledMs - 1000)) {
        await index.git(["update-index", "-q", "--refresh", "--force-write-index"]);
        index.saveAs(saved);
      }
      return work(index);
    };
    return FileIndex.use(this.repository, this.root, prepare, signal);
  }

  private async newFiles(index: FileIndex, included: string[]): Promise<string[]> {
    const { copied, excludeFiles } = this.notes;
    const isCopy = within(copied.map(([path]) => path));
    const found = await newFiles(this.repository, index, excludeFiles.filter(existsSync));
    return [...new Set([...found.filter((path) => !isCopy(path)), ...filesAmong(this.root, included)])];
  }

  private async changes(index: FileIndex): Promise<{ changed: string[]; gone: string[]; added: string[] }> {
    const { included, links } = this.notes;
    const [{ changed, gone }, added] = await Promise.all([index.touched(), this.newFiles(index, included)]);
    const repointed = new Map(links.filter(([path, target]) => linkTarget(join(this.root, path)) === target));
    return { changed: changed.filter((path) => !repointed.has(path)), gone, added };
  }

  private async record(index: FileIndex, at: string, paths: string[], gone: string[], message?: string) {
    if (paths.length + gone.length === 0) return at;
    await index.drop(gone);
    await index.add(filesAmong(this.root, paths));
    return this.repository.commit(await index.git(["write-tree"]), at, message);
  }

  /** Makes a commit the one that the workspace is at, given an index of it. */
  private async arrive(index: FileIndex, at: string, news: Partial<Notes>): Promise<void> {
    index.saveAs(join(this.home, "index", at));
    this.note({ at, ...news });
    for (const name of listFolder(join(this.home, "index"))) if (name !== at) remove(join(this.home, "index", name));
    const { copied, links, excludeFiles } = this.notes;
    const copies = copied.map(([path]) => patternFor(path));
    const excludes = [...excludeFiles.map((file) => readText(file) ?? ""), ...NEVER_NEW, ...copies];
    mkdirSync(this.dir, { recursive: true });
    await alignCheckoutGit(this.repository, index, { commit: at, excludes, repointed: links.map(([path]) => path) });
  }

  private async move(move: Move, signal?: AbortSignal): Promise<void> {
    this.note({ move });
    const work = async (index: FileIndex): Promise<void> => {
      const { repository, root } = this;
      const [entries] = await Promise.all([
        repository.entries(move.files),
        index.git(["read-tree", "--reset", "-u", move.files]),
      ]);
      const paths = [...entries].filter(([, entry]) => modeOf(entry) === LINK_MODE).map(([path]) => path);
      const targets = paths.map((path) => linkTarget(join(root, path)));
      repointLinks(repository.place.root, root, paths);
      const links = paths
        .map((path): [string, string] => [path, linkTarget(join(root, path)) ?? ""])
        .filter(([, target], position) => target !== targets[position]);
      // What is new now is a check's, or was ignored only by the commit that is left, and must not join the next.
      if (move.from)
        removeFiles(
          root,
          await this.newFiles(
            index,
            this.notes.included.filter((path) => !entries.has(path)),
          ),
          this.dir,
        );
      if (move.files !== move.to) await index.git(["read-tree", "--reset", move.to]);
      const included = this.notes.included.filter((path) => move.files !== move.to && entries.has(path));
      const copied = this.notes.copied.filter(([path]) => !entries.has(path));
      await this.arrive(index, move.to, {
        move: undefined,
        checking: false,
        movedAtMs: Date.now(),
        included,
        copied,
        links,
      });
    };
    await this.withIndex(move.from, work, signal);
  }

  private async finishMove(signal?: AbortSignal): Promise<string> {
    const { move } = this.notes;
    if (move && this.exists()) await this.move(move, signal);
    return this.at();
  }

  private async switchTo(commit: string, signal?: AbortSignal): Promise<string | undefined> {
    const { repository } = this;
    if (!this.exists()) return void (await this.move({ files: commit, to: commit }, signal));
    const at = await this.finishMove(signal);
    if (this.notes.checking) return void (await this.move({ from: at, files: commit, to: commit }, signal));
    if (at === commit) return void (await this.withIndex(at, (index) => this.arrive(index, at, {})));
    const from = await this.withIndex(at, async (index) => {
      const { changed, gone, added } = await this.changes(index);
      const made = await this.record(index, at, [...changed, ...added], gone, "Uncommitted changes");
      index.saveAs(join(this.home, "index", made));
      return made;
    });
    if (from === at) return void (await this.move({ from, files: commit, to: commit }, signal));
    const change = { before: at, after: from };
    const { entries, conflicts } = await mergeByFile(repository, change, commit, "ours");
    const files = await repository.commit(await repository.tree(commit, entries), commit, "Uncommitted changes");
    const displaced = new Map([...(await repository.difference(change))].filter(([path]) => conflicts.includes(path)));
    const patch = displaced.size > 0 && (await repository.patch(await repository.excerpt(displaced), true));
    const keptPatch = patch ? keepDisplaced(repository.place, "uncommitted.patch", patch) : undefined;
    await this.move({ from, files, to: commit }, signal);
    return keptPatch;
  }

  /** The user's ignored files and folders that are not here. A folder that holds files of the commit is split up. */
  private async missingIgnored(commit: string): Promise<string[]> {
    const { repository } = this;
    const [{ ignored }, entries] = await Promise.all([listUserFiles(repository, true), repository.entries(commit)]);
    const folders = new Set([...entries.keys()].map((path) => path.slice(0, path.lastIndexOf("/") + 1)));
    for (const folder of [...folders].flatMap(ancestorPaths)) folders.add(`${folder}/`);
    const split = (path: string): string[] => {
      if (!folders.has(path)) return [path];
      const inside = readdirSync(join(repository.place.root, path), { withFileTypes: true });
      return inside.flatMap((entry) => split(path + entry.name + (entry.isDirectory() ? "/" : "")));
    };
    const isTaken = (path: string) =>
      folders.has(`${path}/`) || [...ancestorPaths(path), path].some((part) => entries.has(part));
    return ignored
      .flatMap(split)
      .filter((path) => !isTaken(path.replace(/\/$/, "")) && !stampOf(join(this.root, path)));
  }

  private versionOf(path: string): string {
    return unlessUnreadable(() => readVersion(join(this.root, path), true))?.id ?? "";
  }

  private async copyIgnored(commit: string, signal?: AbortSignal): Promise<string[]> {
    const missing = await this.missingIgnored(commit);
    // Noted first, so that after a kill none of them is taken for work.
    this.note({ copied: [...new Map([...this.notes.copied, ...missing.map((path) => [path, null] as const)])] });
    const { leftOut } = await copyIgnored(this.repository.place.root, this.root, missing, signal);
    this.note({ copied: this.notes.copied.map(([path, version]) => [path, version ?? this.versionOf(path)]) });
    return leftOut;
  }

  async open(commit: string, signal?: AbortSignal): Promise<{ leftOut: string[]; keptPatch?: string }> {
    const isNew = !this.exists();
    await this.repository.ready();
    if (isNew) await this.remove();
    mkdirSync(this.root, { recursive: true });
    this.note({ excludeFiles: excludeFiles(this.repository.place) });
    const switching = this.switchTo(commit, signal);
    // A switch may carry or remove files where copies would go, so only a first checkout runs beside the copying.
    const copying = (isNew ? Promise.resolve() : switching).then(() => this.copyIgnored(commit, signal));
    await Promise.allSettled([switching, copying]);
    signal?.throwIfAborted();
    const opened = { keptPatch: await switching, leftOut: await copying };
    await this.withIndex(commit, (index) => this.arrive(index, commit, {}));
    return opened;
  }

  async commit(message: string): Promise<string> {
    const at = await this.finishMove();
    const { included } = this.notes;
    return this.withIndex(at, async (index) => {
      const { changed, gone, added } = await this.changes(index);
      const commit = await this.record(index, at, [...changed, ...added], gone, message);
      const links = this.notes.links.filter(([path]) => !gone.includes(path) && !changed.includes(path));
      await this.arrive(index, commit, {
        links,
        checking: false,
        included: this.notes.included.slice(included.length),
      });
      return commit;
    });
  }

  async commitCheckChanges(message: string): Promise<{ commit: string; dropped: string[] }> {
    const at = await this.finishMove();
    return this.withIndex(at, async (index) => {
      const { changed, gone, added } = await this.changes(index);
      removeFiles(this.root, added, this.dir);
      const commit = await this.record(index, at, changed, gone, message);
      const links = this.notes.links.filter(([path]) => !gone.includes(path) && !changed.includes(path));
      await this.arrive(index, commit, { links, checking: false, included: [] });
      return { commit, dropped: added };
    });
  }

  async reset(commit: string): Promise<void> {
    await this.move({ from: await this.finishMove(), files: commit, to: commit });
  }

  async peek(): Promise<string> {
    const [at, { move }] = [this.at(), this.notes];
    if (move) return move.files;
    return this.withIndex(at, async (index) => {
      const { changed, gone, added } = await this.changes(index);
      const paths = [...changed, ...added];
      const stamps = JSON.stringify([at, gone, paths, paths.map((path) => stampOf(join(this.root, path)))]);
      const commit =
        this.lastPeek?.stamps === stamps ? this.lastPeek.commit : await this.record(index, at, paths, gone);
      this.lastPeek = { stamps, commit };
      return commit;
    });
  }

  beginChecks(): void {
    this.note({ checking: true });
  }

  include(paths: string[]): void {
    const { included, copied } = this.notes;
    const copies = new Set(copied.map(([path]) => path));
    const isCopy = (path: string) =>
      copies.has(path) || (within(copies)(path) && stampOf(join(this.repository.place.root, path)));
    const more = paths.filter((path) => !included.includes(path) && mayInclude(path) && !isCopy(path));
    if (more.length > 0) this.note({ included: [...included, ...more] });
  }

  async changedIgnored(): Promise<string[]> {
    const changed = this.notes.copied.filter(
      ([path, version]) => version && ![version, ""].includes(this.versionOf(path)),
    );
    return changed.map(([path]) => path).sort();
  }

  close(): void {}

  async remove(): Promise<void> {
    // Without its notes, what a kill leaves of it counts as missing.
    remove(join(this.home, "notes.json"));
    await rm(this.home, { recursive: true, force: true, maxRetries: 3 });
  }
}
