import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { remove, stampOf } from "../base/files.ts";
import { keepDisplaced } from "../store/boards-folder.ts";
import { Checkout } from "./checkout.ts";
import { FileIndex } from "./file-index.ts";
import { besideTracked, changedCopies, copyMissing, hasAllCopies, isCopy, strayFiles } from "./ignored-copies.ts";
import { mergeByFile } from "./merge.ts";
import { mayInclude } from "./new-files.ts";
import type { Repository } from "./repository.ts";
import { excludeFiles } from "./user-files.ts";

/** Where a job's agents and checks work. */
export interface Workspace {
  readonly root: string;
  /** The counterpart of the project folder. */
  readonly dir: string;
  readonly inPlace: boolean;
  /** Uncommitted changes are carried over. Those that conflict are saved in `keptPatch`. */
  open(commit: string, signal?: AbortSignal): Promise<{ leftOut: string[]; keptPatch?: string }>;
  /**
   * Gives the commit that it is at if nothing has changed. `save` is called before the workspace moves on, so that
   * after a kill the work is either saved or still uncommitted.
   */
  commit(message: string, save?: (commit: string) => unknown): Promise<string>;
  /** Commits what checks did to existing files. New files are dropped. */
  commitCheckChanges(message: string): Promise<{ commit: string; dropped: string[] }>;
  reset(commit: string): Promise<void>;
  /** What changes from now on counts as made by a check. Call it right after `open` or `commit`. */
  beginChecks(): void;
  /** These new files, relative to `root`, are work even if an ignore rule covers them. */
  include(paths: string[]): void;
  /** What `commit` would give, without moving the workspace. It is not kept for long. */
  peek(): Promise<string>;
  /** The ignored files that have been made or changed here, other than build output. */
  changedIgnored(): Promise<string[]>;
  /** Ends an assignment that leaves nothing to commit. */
  close(): void;
  exists(): boolean;
  remove(): Promise<void>;
}

const UNCOMMITTED = "Uncommitted changes";

/** A checkout of the private repository, with copies of the user's ignored files. */
export class Copy implements Workspace {
  readonly root: string;
  readonly dir: string;
  readonly inPlace = false;
  private readonly checkout: Checkout;
  /** The user's ignored files are looked at once for each use of the job, not for each of its steps. */
  private wasOpened = false;
  /** Most commands change no file, so the next peek mostly finds the same. */
  private lastPeek?: { stamps: string; commit: string };

  constructor(
    private readonly repository: Repository,
    number: number,
  ) {
    this.checkout = new Checkout(repository, number);
    this.root = this.checkout.root;
    this.dir = this.checkout.dir;
  }

  exists(): boolean {
    return this.checkout.notes.at !== undefined && existsSync(this.root);
  }

  async open(commit: string, signal?: AbortSignal): Promise<{ leftOut: string[]; keptPatch?: string }> {
    const { checkout } = this;
    const { at, move, checking } = checkout.notes;
    if (this.wasOpened && at === commit && !move && !checking && this.exists() && hasAllCopies(checkout))
      return { leftOut: [] };
    // A move to a commit that is not there would be repeated for ever.
    await this.repository.git(["cat-file", "-e", `${commit}^{commit}`]);
    if (!existsSync(this.root) || !(checkout.notes.at || checkout.notes.move)) {
      await this.remove(signal);
      mkdirSync(this.root, { recursive: true });
      checkout.note({ move: { files: commit, to: commit } });
    }
    checkout.note({ excludeFiles: excludeFiles(this.repository.dirs) });
    // A switch may carry or remove files where copies would go, so only a first checkout runs beside the copying.
    const isFirst = !checkout.notes.at && checkout.notes.move?.to === commit;
    const switching = this.switchTo(commit, signal);
    const copying = (isFirst ? Promise.resolve() : switching).then(() => copyMissing(checkout, commit, signal));
    await Promise.allSettled([switching, copying]);
    signal?.throwIfAborted();
    const opened = { keptPatch: await switching, leftOut: await copying };
    await checkout.withIndex(commit, (index) => checkout.arrive(index, commit));
    this.wasOpened = true;
    return opened;
  }

  private async switchTo(to: string, signal?: AbortSignal): Promise<string | undefined> {
    const { repository, checkout } = this;
    const at = await checkout.settle(signal);
    const { checking } = checkout.notes;
    if (at === to && !checking) return undefined;
    const save = async (index: FileIndex): Promise<string> => {
      const made = await checkout.record(index, at, UNCOMMITTED);
      index.saveAs(checkout.indexFile(made));
      return made;
    };
    const from = await checkout.withIndex(at, save, signal);
    let [files, keptPatch]: [string, string?] = [to];
    // What a killed check left cannot be told from what the user has done since.
    if (from !== at && checking)
      keptPatch = keepDisplaced(
        repository.dirs,
        "uncommitted.patch",
        await repository.patch({ before: at, after: from }, true),
      );
    else if (from !== at) {
      const { entries, conflicts } = await mergeByFile(repository, { before: at, after: from }, to, "ours");
      files = await repository.commit(await repository.tree(to, entries), to, UNCOMMITTED);
      const patch = conflicts.size > 0 && (await repository.patch(await repository.excerpt(conflicts), true));
      if (patch) keptPatch = keepDisplaced(repository.dirs, "uncommitted.patch", patch);
    }
    await checkout.move({ from, files, to }, signal);
    return keptPatch;
  }

  async commit(message: string, save?: (commit: string) => unknown): Promise<string> {
    const { checkout } = this;
    const at = await checkout.settle();
    return checkout.withIndex(at, async (index) => {
      this.include(await besideTracked(checkout, index));
      const taken = checkout.notes.included.length;
      const commit = await checkout.record(index, at, message);
      await save?.(commit);
      await checkout.arrive(index, commit, { included: checkout.notes.included.slice(taken) });
      return commit;
    });
  }

  async commitCheckChanges(message: string): Promise<{ commit: string; dropped: string[] }> {
    const { checkout } = this;
    const at = await checkout.settle();
    return checkout.withIndex(at, async (index) => {
      const dropped = await checkout.dropNewFiles(index);
      const commit = await checkout.record(index, at, message, await checkout.changes(index, false));
      await checkout.arrive(index, commit, { included: [] });
      return { commit, dropped };
    });
  }

  async reset(commit: string): Promise<void> {
    await this.checkout.move({ from: await this.checkout.settle(), files: commit, to: commit });
  }

  async peek(): Promise<string> {
    const { checkout } = this;
    const [at, { move }] = [checkout.at(), checkout.notes];
    if (move) return move.files;
    return checkout.withIndex(at, async (index) => {
      const changes = await checkout.changes(index);
      const stamps = JSON.stringify([
        this.root,
        at,
        changes,
        changes.paths.map((path) => stampOf(join(this.root, path))),
      ]);
      const known = this.lastPeek?.stamps === stamps ? this.lastPeek.commit : undefined;
      const commit = known ?? (await checkout.record(index, at, undefined, changes));
      this.lastPeek = { stamps, commit };
      return commit;
    });
  }

  beginChecks(): void {
    this.checkout.note({ checking: true });
  }

  include(paths: string[]): void {
    const { included } = this.checkout.notes;
    const more = paths.filter((path) => !included.includes(path) && mayInclude(path) && !isCopy(this.checkout, path));
    if (more.length > 0) this.checkout.note({ included: [...included, ...more] });
  }

  async changedIgnored(): Promise<string[]> {
    const { checkout } = this;
    return [
      ...changedCopies(checkout),
      ...(await checkout.withIndex(checkout.at(), (index) => strayFiles(checkout, index))),
    ].sort();
  }

  close(): void {}

  async remove(signal?: AbortSignal): Promise<void> {
    const { home } = this.checkout;
    if (!existsSync(home)) return;
    // Without its notes, what a kill leaves of it counts as missing.
    remove(join(home, "notes.json"));
    // Several times as fast as Node's own removal.
    await FileIndex.use(this.repository, home, (empty) => empty.git(["clean", "-ffdxq"]), signal);
    remove(home);
  }
}
