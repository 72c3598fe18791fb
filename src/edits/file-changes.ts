import { isInside, realPath, relativePath, statOf } from "../base/files.ts";
import type { Call } from "../base/host.ts";
import { holderOf, type Release, waitForLock } from "../base/lock.ts";
import { createStateFolder, type ProjectDirs } from "../base/project-dirs.ts";
import { fenced, lines, messageOf, paragraphs } from "../base/text.ts";
import { Bookmarks } from "./bookmarks.ts";
import { CommandChanges } from "./command-changes.ts";
import { isWhole, NOT_RECORDED } from "./diff.ts";
import type { FileChange } from "./history.ts";
import { Ignores } from "./ignores.ts";
import { type Head, Ledger } from "./ledger.ts";
import { type Author, authorOf, editLockFile, type Running, runningCalls, USER } from "./running.ts";
import { Scanner } from "./scanner.ts";
import { sameVersion } from "./version.ts";

const EDIT_WAIT_MS = 15_000;
const MAX_SHOWN_CHANGES = 3;

/** To be called once the tool call has ended. */
export type Finish = (succeeded: boolean) => void | Promise<void>;

export type MayRead = (path: string) => boolean;

interface EditPass {
  finish: Finish;
  paths: string[];
}

/** The file change gate: no session writes over a change that it has not seen. */
export class FileChanges {
  readonly ledger: Ledger;
  readonly scanner: Scanner;
  readonly ignores: Ignores;
  readonly bookmarks: Bookmarks;
  readonly commands: CommandChanges;
  /** Why shell commands go unrecorded here, once that is known. Edits are gated all the same. */
  private unscannable?: string;

  constructor(
    private readonly dirs: ProjectDirs,
    private readonly report: (problem: string) => void = () => {},
  ) {
    this.ledger = new Ledger(dirs);
    this.ignores = new Ignores(dirs);
    this.bookmarks = new Bookmarks(dirs);
    this.commands = new CommandChanges(dirs, this);
    this.scanner = new Scanner(dirs, this.ledger, this.ignores);
  }

  /** Worktree paths of those files that lie inside it, through any link. */
  tracked(files: string[]): string[] {
    const inside = files.map(realPath).filter((file) => isInside(this.dirs.root, file) && !statOf(file)?.isDirectory());
    return [...new Set(inside.map((file) => relativePath(this.dirs.root, file)))].sort();
  }

  /** Never fails a tool call: a folder that cannot be scanned is reported once. */
  async prepare(): Promise<void> {
    if (this.unscannable) return;
    await this.scanner.prepare().catch((error) => {
      this.unscannable = messageOf(error);
      this.report(`Changes made by shell commands are not recorded: ${this.unscannable}`);
    });
  }

  async scan(): Promise<void> {
    await this.prepare();
    if (!this.unscannable) await this.scanner.scan().catch((error) => this.report(messageOf(error)));
  }

  async catchUp(paths: string[], isIgnored: (path: string) => boolean): Promise<void> {
    createStateFolder(this.dirs);
    const diedEditing = (path: string): boolean => holderOf(editLockFile(this.dirs, path))?.alive === false;
    if (paths.some((path) => diedEditing(path) || (this.scanner.mayHaveMissed(path) && !isIgnored(path)))) {
      await this.scan();
    }
  }

  observe(path: string, ignored: boolean): Head {
    const shells = (): ReturnType<typeof runningCalls> => runningCalls(this.dirs).filter((call) => !call.path);
    return this.ledger.observe(path, { ignored, author: () => authorOf(path, shells()) });
  }

  /** The revision is taken before the read, so a change that lands during it still counts as unseen. */
  async beginRead(call: Call): Promise<Finish> {
    const paths = this.tracked(call.paths);
    const isIgnored = this.ignores.test();
    await this.catchUp(paths, isIgnored);
    const heads = paths.map((path) => {
      const halfWritten = holderOf(editLockFile(this.dirs, path))?.alive;
      return { path, head: halfWritten ? this.ledger.head(path) : this.observe(path, isIgnored(path)) };
    });
    return (succeeded) => {
      for (const { path, head } of heads)
        if (succeeded && head) this.bookmarks.set(call.session, path, head, call.partial ? "part" : "whole");
    };
  }

  /** Holds the files from the comparison until the write has ended, so that two racing edits cannot both pass. */
  async beginEdit(
    call: Call,
    owner?: Author["owner"],
    mayRead: MayRead = () => true,
  ): Promise<{ refusal: string } | EditPass> {
    const paths = this.tracked(call.paths);
    const isIgnored = this.ignores.test();
    await this.catchUp(paths, isIgnored);
    const author: Author = { session: call.session, agent: call.agent, tool: call.tool, note: "", owner };
    const locks: Release[] = [];
    const release = (): void => {
      for (const unlock of locks) unlock();
    };
    const finish: Finish = (succeeded) => {
      try {
        for (const path of paths) this.recordEdit(call, path, isIgnored(path), succeeded ? author : USER);
      } finally {
        release();
      }
    };
    let refusal = "";
    try {
      for (const path of paths) {
        const running: Running = { ...author, path };
        const file = editLockFile(this.dirs, path);
        let lock = await waitForLock(file, EDIT_WAIT_MS, running);
        // Its own earlier edit may be waiting for the user.
        while (!lock && holderOf<Running>(file)?.note?.session === call.session)
          lock = await waitForLock(file, EDIT_WAIT_MS, running);
        if (lock) locks.push(lock);
        const busy = `Refused: another agent is editing ${path}. Do other work first, then read it again.`;
        refusal = paragraphs(refusal, lock ? this.unseen(call, path, isIgnored(path), mayRead) : busy);
      }
    } catch (error) {
      release();
      throw error;
    }
    if (refusal) release();
    return refusal ? { refusal } : { finish, paths };
  }

  private recordEdit(call: Call, path: string, ignored: boolean, author: Author): void {
    const existed = Boolean(this.ledger.head(path)?.version);
    const noteFor = (exists: boolean): string => `${!exists ? "Deleted" : existed ? "Edited" : "Created"} ${path}`;
    const head = this.ledger.observe(path, {
      ignored,
      author: (now) => ({ ...author, note: author.note || noteFor(now !== null) }),
    });
    if (author !== USER) this.bookmarks.set(call.session, path, head, call.partial ? "change" : "whole");
    if (!existed && !ignored) this.scanner.recheck(path);
  }

  /** The refusal for a write over a revision that the session has not seen, with the change that it has missed. */
  unseen(
    { session, partial }: Pick<Call, "session" | "partial">,
    path: string,
    ignored: boolean,
    mayRead: MayRead,
  ): string | undefined {
    const head = this.observe(path, ignored);
    const latest = this.bookmarks.get(session, path);
    const bookmark = (partial ? latest : (latest?.whole ?? latest)) ?? { rev: 0 };
    const missed = head.rev - bookmark.rev;
    if (missed <= 0) return undefined;
    const shown: FileChange[] = [];
    for (const change of this.ledger.history.read({ path, after: bookmark.change, before: (head.change ?? 0) + 1 })) {
      if (!change.job) shown.unshift(ignored ? { ...change, diff: NOT_RECORDED } : change);
      if (shown.length === Math.min(MAX_SHOWN_CHANGES, missed)) break;
    }
    const isAllShown = shown.length === missed && shown.every(({ diff }) => isWhole(diff)) && mayRead(path);
    // A file that is gone cannot be read again, and a partial read has already been asked for.
    if (isAllShown || !head.version || (latest?.rev ?? 0) >= head.rev)
      this.bookmarks.setOnceRead(session, path, head, "whole");
    if (!mayRead(path))
      return `Refused: ${path} has changed, and the user's rules keep the change from you. Read the file if you may; else leave it.`;
    const advice = !head.version
      ? "It was deleted. Write it again only if it is still wanted."
      : `${isAllShown ? "This is all of it. Keep it, and" : "Read it again, then"} redo your change on top.`;
    return paragraphs(
      `Refused: ${path} has changed, and you have not seen the change. ${advice}`,
      ...shown.map(({ rev, agent, note, diff }) =>
        lines(`Revision ${rev}, by ${agent}: ${note}`, fenced(diff, "diff")),
      ),
    );
  }

  /** The first of the files that has changed since it was last looked at. */
  overtaken(paths: string[]): string | undefined {
    const isIgnored = this.ignores.test();
    return paths.find((path) => {
      const known = this.ledger.head(path)?.version ?? null;
      return !sameVersion(known, this.ledger.read(path, isIgnored(path), known));
    });
  }

  /** Records a write of the plugin's own to the user's files. */
  async around<T>(paths: string[], author: Author, write: () => Promise<T>): Promise<T> {
    const isIgnored = this.ignores.test();
    await this.catchUp(paths, isIgnored);
    for (const path of paths) this.observe(path, isIgnored(path));
    const result = await write();
    for (const path of paths) this.ledger.observe(path, { ignored: isIgnored(path), author: () => author });
    return result;
  }
}
