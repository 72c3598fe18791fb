/** The file change gate for shell commands, which say only in part what they will write. */

import { basename, join } from "node:path";
import { isInside, listFolder, realPath, relativePath, statOf, writeWhole } from "../base/files.ts";
import { askGit } from "../base/git.ts";
import { tryLock } from "../base/lock.ts";
import { createStateFolder, type ProjectDirs } from "../base/project-dirs.ts";
import { fenced, lines, listOf, paragraphs } from "../base/text.ts";
import { BOARDS } from "../store/boards-folder.ts";
import { statePath } from "../store/paths.ts";
import { isSecret } from "../store/secret-files.ts";
import { hideSecrets } from "../store/secrets.ts";
import { isWhole } from "./diff.ts";
import type { FileChanges, MayRead } from "./file-changes.ts";
import type { FileChange } from "./history.ts";
import { isBuildOutput } from "./ignores.ts";
import { commandAuthor, type Running, shellLockFile } from "./running.ts";

const MAX_SHOWN_CHARS = 6000;

/** The files that a command line names, as absolute paths. */
export interface Targets {
  replaced: string[];
  /** In place, as by `sed -i`. */
  edited: string[];
  removed: string[];
  /** Both ends of a `mv`. */
  moved: string[];
  /** These and all others that it writes, also by appending. */
  written: string[];
}

export interface Command extends Pick<Running, "owner" | "byRole" | "inWorkspace"> {
  id: string;
  line: string;
  /** Missing for a check. */
  by?: { session: string; agent: string };
  targets?: Targets;
  mayRead?: MayRead;
}

export class CommandChanges {
  /** Ignored files that an agent has made. */
  private readonly agentsFiles = new Set<string>();

  constructor(
    private readonly dirs: ProjectDirs,
    private readonly changes: FileChanges,
  ) {}

  /** What neither git nor the history has and no tool makes again, among the files and in the folders, as worktree paths. */
  irreplaceable(files: string[]): string[] {
    const { root } = this.dirs;
    const isIgnored = this.changes.ignores.test();
    const lostWith = (file: string): string[] => {
      const [path, stat] = [relativePath(root, file), statOf(file)];
      if (!isInside(root, file) || !stat || [".git", BOARDS].includes(basename(file))) return [];
      const isFolder = stat.isDirectory();
      const name = isFolder ? `${path}/` : path;
      const ignored = path !== "" && isIgnored(name);
      if (isFolder && !ignored) return listFolder(file).flatMap((child) => lostWith(join(file, child)));
      const isKept = ignored
        ? isBuildOutput(name) && !isSecret(path)
        : !isSecret(path) || askGit(root, "ls-files", "--", path);
      if (isKept) return [];
      // What an agent made is the user's once they have filled it in.
      const isAgents = this.agentsFiles.has(file) && (isFolder || !this.changes.observe(path, ignored).byUser);
      return isAgents ? [] : [path];
    };
    return [...new Set(files.map(realPath))].flatMap(lostWith);
  }

  /** Right before a write: a file that an agent makes is not the user's. */
  noteNewFiles(files: string[]): void {
    for (const file of files.map(realPath)) if (!statOf(file)) this.agentsFiles.add(file);
  }

  /** A command that names a file to write over is as stale as an edit would be. */
  async check(
    session: string,
    { replaced, edited }: Targets,
    mayRead: MayRead,
  ): Promise<{ refusal: string; paths: string[] }> {
    const { changes } = this;
    const isIgnored = changes.ignores.test();
    const whole = changes.tracked(replaced);
    const paths = changes
      .tracked([...replaced, ...edited])
      .filter((path) => statOf(join(this.dirs.root, path)) && !(isIgnored(path) && isBuildOutput(path)));
    await changes.catchUp(paths, isIgnored);
    const refusals = paths.map((path) => {
      const { rev } = changes.observe(path, isIgnored(path));
      const isOwn = changes.bookmarks.get(session, path)?.own === rev;
      return !isOwn && changes.unseen({ session, partial: !whole.includes(path) }, path, isIgnored(path), mayRead);
    });
    return { refusal: paragraphs(...refusals.filter(Boolean).slice(0, 5)), paths };
  }

  /**
   * Looks at the folder before and after, so that what the user saved earlier stays theirs.
   * The returned function gives what the command's author should know of its changes.
   */
  async begin({ id, line, by, targets, mayRead, ...more }: Command): Promise<() => Promise<string>> {
    const { dirs, changes } = this;
    createStateFolder(dirs);
    const isHere = !more.inWorkspace;
    if (isHere) await changes.scan();
    const named = isHere ? changes.tracked(targets?.written ?? []) : [];
    const isIgnored = changes.ignores.test();
    // A scan passes over ignored files.
    const observeIgnored = (): void => {
      for (const path of named) if (isIgnored(path) && !isBuildOutput(path)) changes.observe(path, true);
    };
    observeIgnored();
    // A file of the user's stays theirs under a new name.
    if (isHere && this.irreplaceable(targets?.moved ?? []).length === 0) this.noteNewFiles(targets?.written ?? []);
    const position = changes.ledger.history.position();
    const running: Running = { ...commandAuthor(hideSecrets(dirs, line), by), ...more, named };
    const release = tryLock(shellLockFile(dirs, id), running);
    return async () => {
      try {
        if (isHere) await changes.scan();
        observeIgnored();
        if (more.byRole) writeWhole(statePath(dirs, "commandEnded"), String(Date.now()));
      } finally {
        release?.();
      }
      if (!by || !isHere) return "";
      const since = [...changes.ledger.history.read({ after: position })].reverse();
      const own = since.filter(({ session, tool, job }) => session === by.session && tool === "bash" && !job);
      return this.showChanges(by.session, own, changes.tracked(targets?.replaced ?? []), mayRead);
    };
  }

  /** What a command changed in files that its author had read, so that it need not read them again. */
  private showChanges(session: string, changes: FileChange[], replaced: string[], mayRead?: MayRead): string {
    const { bookmarks } = this.changes;
    const [shown, stale, kept]: [string[], string[], string[]] = [[], [], []];
    let room = MAX_SHOWN_CHARS;
    for (const { id, path, rev, diff, kept: copy } of changes) {
      const bookmark = bookmarks.get(session, path);
      const follows = (bookmark?.rev ?? 0) === rev - 1;
      if (copy && !follows) kept.push(`${path} in ${copy}`);
      if (follows || bookmark?.own === rev - 1) bookmarks.setOwn(session, path, rev);
      if (replaced.includes(path)) bookmarks.setOnceRead(session, path, { rev, change: id }, "whole");
      else if (!bookmark || (bookmark.own && !follows)) continue;
      else if (follows && isWhole(diff) && diff.length <= room && mayRead?.(path)) {
        room -= diff.length + path.length;
        shown.push(lines(path, fenced(diff, "diff")));
        bookmarks.setOnceRead(session, path, { rev, change: id }, "change");
      } else stale.push(path);
    }
    return paragraphs(
      shown.length > 0 && lines("[squad] Files that you had read have changed:", ...shown),
      stale.length > 0 && `[squad] Changed too; read before you edit: ${listOf(stale, 20)}`,
      kept.length > 0 &&
        `[squad] This changed what the user had saved. Tell them that their version is kept: ${listOf(kept, 5)}`,
    );
  }
}
