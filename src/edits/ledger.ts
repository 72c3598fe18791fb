import { join } from "node:path";
import { parseJson, readBytes, statOf, writeWhole } from "../base/files.ts";
import { exclusively } from "../base/lock.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { keyOf, oneLine } from "../base/text.ts";
import { keepDisplaced } from "../store/boards-folder.ts";
import { statePath } from "../store/paths.ts";
import { isSecret } from "../store/secret-files.ts";
import { hideSecrets, holdsSecret } from "../store/secrets.ts";
import { NOT_RECORDED, shortDiff } from "./diff.ts";
import { type FileChange, History } from "./history.ts";
import { holdsPrivateKey } from "./ignores.ts";
import { type Author, USER } from "./running.ts";
import { type FileEdit, isBinary, isBlobId, readVersion, sameVersion, type Version } from "./version.ts";

/** The last that the ledger knows of a file. */
export interface Head {
  rev: number;
  /** The id of the change that made this revision. */
  change?: number;
  version: Version | null;
  /** It holds a save of the user's, which no command has changed since. */
  byUser?: boolean;
}

interface Observation {
  ignored: boolean;
  /** Who changed it, asked only if it has changed. */
  author: (now: Version | null) => Author;
  /** What it was, if the ledger has never seen it. Left out, its first sight is no change. */
  earlier?: Version | null;
}

/** Turns each difference between a file and its head into a recorded change. */
export class Ledger {
  readonly history: History;

  /** Hears each change with its contents, as far as they are kept. */
  listener?: (edit: FileEdit, author: Author) => void;

  constructor(private readonly dirs: ProjectDirs) {
    this.history = new History(dirs);
  }

  private headFile(path: string): string {
    return statePath(this.dirs, "heads", keyOf(path));
  }

  knows(path: string): boolean {
    return statOf(this.headFile(path)) !== undefined;
  }

  /** A line of JSON, then the contents, in one file so that the two cannot disagree. */
  head(path: string): Head | undefined {
    const bytes = readBytes(this.headFile(path));
    const cut = bytes?.indexOf(10) ?? -1;
    const stored = parseJson<Head & { kept: boolean }>(bytes?.toString("utf8", 0, Math.max(cut, 0)));
    if (stored?.version && stored.kept) stored.version.content = bytes?.subarray(cut + 1);
    return stored;
  }

  private setHead(path: string, head: Head): Head {
    const content = head.version?.content;
    const version = head.version && { id: head.version.id, mode: head.version.mode, hidden: head.version.hidden };
    const line = `${JSON.stringify({ ...head, version, kept: content !== undefined })}\n`;
    writeWhole(this.headFile(path), Buffer.concat([Buffer.from(line), content ?? Buffer.alloc(0)]));
    return head;
  }

  /** A file that was tracked before it was ignored is still told by its contents, though they are no longer kept. */
  read(path: string, ignored: boolean, last?: Version | null): Version | null {
    const wasTracked = isBlobId(last?.id ?? "");
    const version = readVersion(join(this.dirs.root, path), (!ignored || wasTracked) && !isSecret(path));
    return this.withoutSecrets(version && ignored ? { ...version, content: undefined } : version);
  }

  private withoutSecrets(version: Version | null): Version | null {
    const content = version?.content;
    if (!version || !content) return version;
    if (holdsPrivateKey(content)) return { ...version, content: undefined };
    if (!holdsSecret(this.dirs, content)) return version;
    return {
      ...version,
      content: undefined,
      hidden: isBinary(content) ? undefined : hideSecrets(this.dirs, content.toString()),
    };
  }

  observe(path: string, seen: Observation): Head {
    const head = this.head(path);
    if (head && sameVersion(head.version, this.read(path, seen.ignored, head.version))) return head;
    return exclusively(statePath(this.dirs, "ledgerLock"), () => this.record(path, seen));
  }

  private record(path: string, { ignored, author, earlier }: Observation): Head {
    const stored = this.head(path);
    const version = this.read(path, ignored, stored?.version ?? earlier);
    const head = stored ?? { rev: 0, version: earlier === undefined ? version : this.withoutSecrets(earlier) };
    if (sameVersion(head.version, version)) return stored ?? this.setHead(path, { rev: 0, version });

    const [edit, by] = [{ path, before: head.version, after: version }, author(version)];
    if (!ignored || isBlobId(head.version?.id ?? "")) this.listener?.(edit, by);
    const rev = head.rev + 1;
    // A diff may be cut, and nobody has vetted what a program does.
    const saved = stored?.byUser && by.tool === "bash" ? (head.version?.content ?? head.version?.hidden) : undefined;
    const kept = saved ? keepDisplaced(this.dirs, path, saved) : undefined;
    const byUser = by.agent === USER.agent || (stored?.byUser && by.tool !== "bash");
    return this.setHead(path, {
      rev,
      change: this.append(edit, by, { rev, ignored, kept }),
      version,
      byUser,
    });
  }

  /** A change in a job's workspace. The user's file has no new revision by it. */
  recordForJob(job: string, { path, ...versions }: FileEdit, author: Author, ignored = false): void {
    const [before, after] = [this.withoutSecrets(versions.before), this.withoutSecrets(versions.after)];
    exclusively(statePath(this.dirs, "ledgerLock"), () =>
      this.append({ path, before, after }, author, { rev: 0, ignored: ignored || isSecret(path), job }),
    );
  }

  private append(
    { path, before, after }: FileEdit,
    { session, agent, tool, note, ranBy }: Author,
    { ignored, ...more }: Pick<FileChange, "rev" | "job" | "kept"> & { ignored: boolean },
  ): number {
    const hide = (text: string): string => hideSecrets(this.dirs, text);
    const diff = ignored ? { diff: NOT_RECORDED } : shortDiff(before, after, hide);
    // A command that wrote a secret may well spell it out.
    const said = tool === "bash" && (ignored || isSecret(path)) ? "[command not recorded]" : oneLine(hide(note), 240);
    return this.history.append({
      path,
      session,
      agent,
      tool,
      ranBy,
      note: said,
      at: new Date().toISOString(),
      ...more,
      ...diff,
    });
  }
}
