import { existsSync } from "node:fs";
import { join } from "node:path";
import { isReadable, readBytes, remove, statOf, writeWhole } from "../base/files.ts";
import {
  ATTRIBUTES,
  askGit,
  assertTrackable,
  git,
  gitBytes,
  INDEX_BATCH,
  INTO_ONE_PACK,
  readBlobs,
  splitNul,
  UPDATE_INDEX,
  WITHOUT_USER_CONFIG,
} from "../base/git.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { statePath } from "../store/paths.ts";
import { isSecret } from "../store/secret-files.ts";
import { holdsSecret } from "../store/secrets.ts";
import { CACHES, virtualenvsAmong, within } from "./caches.ts";
import { type Ignores, UNTRACKED_FOLDERS } from "./ignores.ts";
import { MAX_KEPT_BYTES, type Version } from "./version.ts";

const privateGitDir = (dirs: ProjectDirs): string => statePath(dirs, "snapshot");

/** A git directory of the plugin's own. It keeps bytes as they are, whatever the project's attributes say. */
export function createGitDir(dirs: ProjectDirs): void {
  const dir = privateGitDir(dirs);
  if (existsSync(join(dir, "HEAD"))) return;
  const fileMode = process.platform !== "win32";
  const core = ["autocrlf = false", "compression = 1", "splitIndex = false", `fileMode = ${fileMode}`];
  writeWhole(join(dir, "config"), `[core]\n${core.join("\n")}\n`);
  writeWhole(join(dir, "info", "attributes"), ATTRIBUTES);
  for (const folder of ["objects", "refs"]) writeWhole(join(dir, folder, ".keep"), "");
  writeWhole(join(dir, "HEAD"), "ref: refs/heads/main\n");
}

/** A copy of the worktree in a private index, against which git finds quickly what may have changed. */
export class Snapshot {
  constructor(
    private readonly dirs: ProjectDirs,
    private readonly ignores: Ignores,
  ) {}

  private git(args: string[], input?: string, env?: Record<string, string>): Promise<string> {
    const { root } = this.dirs;
    const all = { ...WITHOUT_USER_CONFIG, GIT_DIR: privateGitDir(this.dirs), GIT_WORK_TREE: root, ...env };
    return git(args, { cwd: all.GIT_WORK_TREE, input, env: all });
  }

  /** Each path that differs from the snapshot, with the version that the snapshot has. */
  async differences(): Promise<Map<string, Version | null>> {
    const [changed, added] = await Promise.all([this.git(["diff-files", "--raw", "-z"]), this.unknownFiles()]);
    const found = new Map<string, Version | null>(added.map((path) => [path, null]));
    const fields = splitNul(changed);
    for (let index = 0; index < fields.length; index += 2) {
      const [mode = "", , id = ""] = fields[index]?.slice(1).split(" ") ?? [];
      found.set(fields[index + 1] ?? "", { id, mode });
    }
    return found;
  }

  /** git stops at a submodule or a nested repository, so each is listed as a tree of its own. */
  private async unknownFiles(nested = ""): Promise<string[]> {
    const excludes = [
      ...this.ignores.excludeFiles().flatMap((file) => (existsSync(file) ? `--exclude-from=${file}` : [])),
      ...[...UNTRACKED_FOLDERS, ...CACHES.filter((pattern) => pattern !== "*.log")].map(
        (folder) => `--exclude=${folder}`,
      ),
    ];
    const env = { GIT_WORK_TREE: join(this.dirs.root, nested), GIT_INDEX_FILE: statePath(this.dirs, "noIndex") };
    const args = ["ls-files", "-z", "--others", "--exclude-per-directory=.gitignore", ...excludes];
    const paths = splitNul(await this.git(args, undefined, nested ? env : undefined)).map((path) => nested + path);
    const inner = await Promise.all(paths.filter((path) => path.endsWith("/")).map((path) => this.unknownFiles(path)));
    const inEnvironment = within(virtualenvsAmong(paths));
    return paths.filter((path) => !path.endsWith("/") && !inEnvironment(path)).concat(...inner);
  }

  /** Takes in those of the paths whose contents may be kept, and returns the others. */
  async absorb(paths: string[], isFirst = false): Promise<string[]> {
    const left: string[] = [];
    const taken: string[] = [];
    let bytes = 0;
    for (const path of paths) {
      const file = join(this.dirs.root, path);
      const stat = statOf(file);
      const size = stat?.size ?? 0;
      const keep =
        size <= MAX_KEPT_BYTES &&
        !isSecret(path) &&
        (!stat?.isFile() || (isReadable(file) && (isFirst || !holdsSecret(this.dirs, readBytes(file) ?? ""))));
      (keep ? taken : left).push(path);
      if (keep) bytes += size;
      assertTrackable(this.dirs.root, paths.length, bytes);
    }
    // The caller holds the scan lock, so a lock on the index was left by a killed process.
    remove(join(privateGitDir(this.dirs), "index.lock"));
    // Later contents stay loose, so that they can be pruned.
    const packs = isFirst && /version (2\.(3[7-9]|[4-9]\d)|[3-9])/.test(askGit(this.dirs.root, "version") ?? "");
    const update = [...(packs ? INTO_ONE_PACK : []), ...UPDATE_INDEX];
    for (let start = 0; start < taken.length; start += INDEX_BATCH)
      await this.git(update, taken.slice(start, start + INDEX_BATCH).join("\0"));
    return left;
  }

  async dropOldContents(): Promise<void> {
    await this.git(["prune", "--expire=now"]);
  }

  contents(ids: string[]): Promise<Map<string, Buffer>> {
    const where = { cwd: this.dirs.root, env: { ...WITHOUT_USER_CONFIG, GIT_DIR: privateGitDir(this.dirs) } };
    return readBlobs(ids, (args, options) => gitBytes(args, { ...where, ...options }));
  }
}
