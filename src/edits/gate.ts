import { isInside, readJson, realPath, relativePath, statOf, writeJson, writeWhole } from "../base/files.ts";
import type { Call } from "../base/host.ts";
import { holderOf, type Release, tryLock, waitForLock } from "../base/lock.ts";
import { createStateFolder, type Place } from "../base/place.ts";
import { fenced, keyOf, lines, messageOf, paragraphs } from "../base/text.ts";
import { statePath } from "../store/paths.ts";
import { NOT_RECORDED } from "./diff.ts";
import { type Head, Ledger } from "./ledger.ts";
import { Ignores } from "./privacy.ts";
import {
  type Author,
  authorOf,
  commandAuthor,
  editLockFile,
  type Running,
  runningCalls,
  shellLockFile,
  USER,
} from "./running.ts";
import { Scanner } from "./scanner.ts";
import { sameVersion } from "./version.ts";

const EDIT_WAIT_MS = 15_000;
const MAX_SHOWN_CHANGES = 3;

/** To be called once the tool call has ended. */
export type Finish = (succeeded: boolean) => void | Promise<void>;

interface Bookmark {
  rev: number;
  change?: number;
  /** Where it stood before a read of only part of the file, which may not have shown what changed. */
  whole?: Bookmark;
}

export interface EditPass {
  finish: Finish;
  /** The first of its files that has changed since it was let through. */
  overtaken(): string | undefined;
}

/** The file change gate: no session writes over a change that it has not seen. */
export class ChangeGate {
  readonly ledger: Ledger;
  readonly scanner: Scanner;
  readonly ignores: Ignores;
  /** Why shell commands go unrecorded here, once that is known. Edits are gated all the same. */
  private unscannable?: string;

  constructor(
    private readonly place: Place,
    private readonly report: (problem: string) => void = () => {},
  ) {
    this.ledger = new Ledger(place);
    this.ignores = new Ignores(place);
    this.scanner = new Scanner(place, this.ledger, this.ignores);
  }

  /** Worktree paths of those files that lie inside it, through any link. */
  tracked(files: string[]): string[] {
    const inside = files
      .map(realPath)
      .filter((file) => isInside(this.place.root, file) && !statOf(file)?.isDirectory());
    return [...new Set(inside.map((file) => relativePath(this.place.root, file)))].sort();
  }

  /** Never fails a tool call: a folder that cannot be scanned is reported once. */
  async prepare(): Promise<void> {
    if (this.unscannable) return;
    await this.scanner.prepare().catch((error) => {
      this.unscannable = messageOf(error);
      this.report(`Changes made by shell commands are not recorded: ${this.unscannable}`);
    });
  }

  private async tryScan(): Promise<void> {
    if (!this.unscannable) await this.scanner.scan().catch((error) => this.report(messageOf(error)));
  }

  private async catchUp(paths: string[], isIgnored: (path: string) => boolean): Promise<void> {
    createStateFolder(this.place);
    const diedEditing = (path: string): boolean => holderOf(editLockFile(this.place, path))?.alive === false;
    if (paths.some((path) => diedEditing(path) || (this.scanner.mayHaveMissed(path) && !isIgnored(path)))) {
      await this.tryScan();
    }
  }

  private observe(path: string, ignored: boolean): Head {
    const shells = (): ReturnType<typeof runningCalls> => runningCalls(this.place).filter((call) => !call.path);
    return this.ledger.observe(path, { ignored, author: () => authorOf(path, shells()) });
  }

  private bookmarkFile(session: string, path: string): string {
    return statePath(this.place, "bookmarks", keyOf(session), keyOf(path));
  }

  private bookmark(session: string, path: string): Bookmark | undefined {
    return readJson<Bookmark>(this.bookmarkFile(session, path));
  }

  private setBookmark({ session, partial }: Call, path: string, { rev, change }: Head, isOwnEdit = false): void {
    const old = this.bookmark(session, path);
    if (old && (old.rev > rev || (old.rev === rev && (partial || !old.whole)))) return;
    const whole = partial ? (old?.whole ?? (isOwnEdit ? undefined : old)) : undefined;
    writeJson(this.bookmarkFile(session, path), { rev, change, whole });
  }

  /** The revision is taken before the read, so a change that lands during it still counts as unseen. */
  async beginRead(call: Call): Promise<Finish> {
    const paths = this.tracked(call.paths);
    const isIgnored = this.ignores.test();
    await this.catchUp(paths, isIgnored);
    const heads = paths.map((path) => {
      const halfWritten = holderOf(editLockFile(this.place, path))?.alive;
      return { path, head: halfWritten ? this.ledger.head(path) : this.observe(path, isIgnored(path)) };
    });
    return (succeeded) => {
      for (const { path, head } of heads) if (succeeded && head) this.setBookmark(call, path, head);
    };
  }

  /** Holds the files from the comparison until the write has ended, so that two racing edits cannot both pass. */
  async beginEdit(
    call: Call,
    owner?: Author["owner"],
    mayRead: (path: string) => boolean = () => true,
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
        const file = editLockFile(this.place, path);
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
    const overtaken = (): string | undefined =>
      paths.find((path) => {
        const known = this.ledger.head(path)?.version ?? null;
        return !sameVersion(known, this.ledger.read(path, isIgnored(path), known));
      });
    return refusal ? { refusal } : { finish, overtaken };
  }

  private recordEdit(call: Call, path: string, ignored: boolean, author: Author): void {
    const existed = Boolean(this.ledger.head(path)?.version);
    const noteFor = (exists: boolean): string => `${!exists ? "Deleted" : existed ? "Edited" : "Created"} ${path}`;
    const head = this.ledger.observe(path, {
      ignored,
      author: (now) => ({ ...author, note: author.note || noteFor(now !== null) }),
    });
    if (author !== USER) this.setBookmark(call, path, head, true);
    if (!existed && !ignored) this.scanner.recheck(path);
  }

  private unseen(call: Call, path: string, ignored: boolean, mayRead: (path: string) => boolean): string | undefined {
    const head = this.observe(path, ignored);
    const latest = this.bookmark(call.session, path) ?? { rev: 0 };
    const bookmark = call.partial ? latest : (latest.whole ?? latest);
    if (bookmark.rev >= head.rev) return undefined;
    // One refusal shows what a partial read missed, or tells of a file that is gone and cannot be read again.
    if (!head.version || latest.rev >= head.rev) this.setBookmark({ ...call, partial: false }, path, head);
    if (!mayRead(path))
      return `Refused: ${path} has changed, and the user's rules keep the change from you. Read the file if you may; else leave it.`;
    const shown: string[] = [];
    for (const change of this.ledger.history.read({ path, after: bookmark.change, before: (head.change ?? 0) + 1 })) {
      if (change.job) continue;
      const diff = ignored ? NOT_RECORDED : change.diff;
      shown.unshift(lines(`Revision ${change.rev}, by ${change.agent}: ${change.note}`, fenced(diff, "diff")));
      if (shown.length === Math.min(MAX_SHOWN_CHANGES, head.rev - bookmark.rev)) break;
    }
    const advice = head.version
      ? "Read it again, then redo your change on top."
      : "It was deleted. Write it again only if it is still wanted.";
    return paragraphs(`Refused: ${path} has changed, and you have not seen the change. ${advice}`, ...shown);
  }

  /** Looks at the folder before and after, so that what the user saved earlier stays theirs. */
  async beginShell(id: string, command: string, more: Partial<Running> = {}): Promise<() => Promise<void>> {
    createStateFolder(this.place);
    const look = (): Promise<void> | undefined =>
      more.inWorkspace ? undefined : this.prepare().then(() => this.tryScan());
    await look();
    const running: Running = { ...commandAuthor(command), ...more };
    const release = tryLock(shellLockFile(this.place, id), running);
    return async () => {
      try {
        await look();
        if (more.byRole) writeWhole(statePath(this.place, "commandEnded"), String(Date.now()));
      } finally {
        release?.();
      }
    };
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
