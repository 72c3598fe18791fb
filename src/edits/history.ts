import { join } from "node:path";
import { appendRecord, listFolder, parseJson, readBytes, remove, statOf } from "../base/files.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { statePath } from "../store/paths.ts";
import type { ShortDiff } from "./diff.ts";

const SEGMENT_BYTES = 2 ** 20;
const MAX_SEGMENTS = 64;

export interface FileChange extends ShortDiff {
  /** Rises with time, in uneven steps: it is the record's position in the history. */
  id: number;
  path: string;
  rev: number;
  session: string | null;
  /** An agent's name or a teammate's handle, `user` for a change outside any tool call, or `unattributed` for a shell command's. */
  agent: string;
  tool: string;
  note: string;
  at: string;
  /** Of a command: who ran it. Several where commands overlapped. */
  ranBy?: { session: string; agent: string }[];
  /** Where the user's version is, which a command has changed. */
  kept?: string;
  /** The job in whose workspace it was made. */
  job?: string;
}

/** The latest 64 MiB of changes, in files named by their position, so that no call reads more than it needs. */
export class History {
  private readonly folder: string;

  constructor(dirs: ProjectDirs) {
    this.folder = statePath(dirs, "history");
  }

  private starts(): number[] {
    return listFolder(this.folder)
      .map((name) => Number.parseInt(name, 10))
      .filter(Number.isFinite)
      .sort((a, b) => a - b);
  }

  private fileAt(start: number): string {
    return join(this.folder, `${start}.jsonl`);
  }

  position(starts = this.starts()): number {
    const start = starts.at(-1) ?? 0;
    return start + (statOf(this.fileAt(start))?.size ?? 0);
  }

  /** The caller holds the ledger's lock. */
  append(change: Omit<FileChange, "id">): number {
    const starts = this.starts();
    const end = this.position(starts);
    const last = starts.at(-1) ?? 0;
    const full = end - last >= SEGMENT_BYTES;
    appendRecord(this.fileAt(full ? end : last), { id: end + 1, ...change });
    if (full) for (const start of starts.slice(0, 1 - MAX_SEGMENTS)) remove(this.fileAt(start));
    return end + 1;
  }

  /** Changes with `after < id < before`, newest first. `path` is a file, or a folder to look under. */
  *read({ path = "", after = 0, before = Number.POSITIVE_INFINITY } = {}): Generator<FileChange> {
    const folder = path.replace(/\/$/, "");
    const needle = Buffer.from(`,"path":${JSON.stringify(folder).slice(0, -1)}`);
    for (const start of this.starts().reverse()) {
      if (start >= before) continue;
      const bytes = readBytes(this.fileAt(start)) ?? Buffer.alloc(0);
      // A record's path stands a few bytes after its position.
      for (let end = Math.min(bytes.length, before - start + 64); end > 0; ) {
        const hit = bytes.lastIndexOf(needle, end - 1);
        if (hit < 0) break;
        end = bytes.lastIndexOf(10, hit);
        // A name that only begins like the one asked for is passed over unparsed.
        if (folder && !'"/'.includes(String.fromCharCode(bytes[hit + needle.length] ?? 0))) continue;
        const stop = bytes.indexOf(10, hit);
        const change = parseJson<FileChange>(bytes.toString("utf8", end + 1, stop < 0 ? undefined : stop));
        if (!change || change.id >= before) continue;
        if (change.id <= after) return;
        if (!folder || change.path === folder || change.path.startsWith(`${folder}/`)) yield change;
      }
      if (start <= after) return;
    }
  }
}
