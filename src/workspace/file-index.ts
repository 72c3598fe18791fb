import { copyFileSync, readFileSync, readlinkSync, renameSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { attempt, remove, unlessMissing, withFolder } from "../base/files.ts";
import { INDEX_BATCH, INTO_ONE_PACK, splitNul, UPDATE_INDEX } from "../base/git.ts";
import { LINK_MODE, readVersion } from "../edits/version.ts";
import type { Repository } from "./repository.ts";

/** git distrusts entries that are as young as their index, so a copy must not look newer. False if there is none. */
export function copyIndex(from: string, to: string): boolean {
  const copied = unlessMissing(() => {
    const seconds = Math.floor(statSync(from).mtimeMs / 1000);
    withFolder(to, () => copyFileSync(from, to));
    utimesSync(to, seconds, seconds);
    return true;
  });
  return copied ?? false;
}

/** A git index over a folder. It is a copy for one caller, so it needs no lock, and a kill leaves nothing half done. */
export class FileIndex {
  constructor(
    private readonly repository: Repository,
    readonly root: string,
    readonly file: string,
    private readonly signal?: AbortSignal,
  ) {}

  static use<T>(
    repository: Repository,
    root: string,
    work: (index: FileIndex) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    return repository.scratch((folder) => work(new FileIndex(repository, root, join(folder, "index"), signal)));
  }

  async git(args: string[], paths: string[] = [], tries = 5): Promise<string> {
    const env = { GIT_WORK_TREE: this.root, GIT_INDEX_FILE: this.file };
    try {
      return await this.repository.git(args, { cwd: this.root, env, input: paths.join("\0"), signal: this.signal });
    } catch (error) {
      // git maps files into memory, and crashes if one shrinks meanwhile.
      if (((error as Error).cause as { signal?: string } | undefined)?.signal !== "SIGBUS") throw error;
      remove(`${this.file}.lock`);
      if (tries === 1) throw error;
      return this.git(args, paths, tries - 1);
    }
  }

  saveAs(file: string): void {
    if (copyIndex(this.file, `${this.file}.saved`)) withFolder(file, () => renameSync(`${this.file}.saved`, file));
  }

  /** The paths in the index whose files have been touched, and among them those that are gone. */
  async touched(): Promise<{ changed: string[]; gone: string[] }> {
    const records = [...(await this.git(["diff-files", "-z"])).matchAll(/:\d+ (\d+) [^\0]+\0([^\0]+)\0/g)];
    const pathsWhere = (isFile: boolean) =>
      records.filter(([, mode = ""]) => /^1[02]/.test(mode) === isFile).map(([, , path = ""]) => path);
    return { changed: pathsWhere(true), gone: pathsWhere(false) };
  }

  async paths(): Promise<string[]> {
    return splitNul(await this.git(["ls-files", "-z"]));
  }

  async drop(paths: string[]): Promise<void> {
    if (paths.length > 0) await this.git(["update-index", "--force-remove", "-z", "--stdin"], paths);
  }

  /** Takes files in as they are now. One that cannot be read stays in the index as it was. */
  async add(paths: string[], inPacks = false): Promise<void> {
    const args = [...(inPacks ? INTO_ONE_PACK : []), ...UPDATE_INDEX];
    for (let start = 0; start < paths.length; start += INDEX_BATCH) {
      const batch = paths.slice(start, start + INDEX_BATCH);
      await this.git(args, batch).catch(() => this.addInHalves(batch));
    }
  }

  /** git gives up at a file that is unreadable or being written. Reading it here tells that from a full disk. */
  private async addInHalves(paths: string[]): Promise<void> {
    this.signal?.throwIfAborted();
    if (paths.length > 1) {
      await this.add(paths.slice(0, paths.length >> 1));
      return this.add(paths.slice(paths.length >> 1));
    }
    const file = join(this.root, paths[0] ?? "");
    const mode = attempt(() => readVersion(file, false))?.mode;
    const content = mode && attempt(() => (mode === LINK_MODE ? readlinkSync(file, "buffer") : readFileSync(file)));
    if (!content) return;
    const entry = `${mode} ${await this.repository.store(content)}\t${paths[0]}`;
    await this.git(["update-index", "-z", "--index-info"], [entry]);
  }
}
