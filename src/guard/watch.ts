import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readBytes, realPath, relativePath, remove, statOf, withFolder } from "../base/files.ts";
import { clearAbandoned, HEARTBEAT_MS, holderOf, tryLock } from "../base/lock.ts";
import type { Place } from "../base/place.ts";
import { keepDisplaced } from "../boards/folder.ts";
import { DOCUMENTS, pageFile } from "../boards/hand-edits.ts";
import type { JobFile } from "../boards/job-file.ts";
import type { Jobs } from "../boards/jobs.ts";
import type { Protected } from "./protected.ts";

/** By path, in base64. `null` stands for no file. */
type Contents = Record<string, string | null>;

export type Watched = "settings" | "config" | "documents";

const contentOf = (file: string): string | null =>
  (statOf(realPath(file))?.isFile() ? readBytes(file)?.toString("base64") : undefined) ?? null;

const folderOf = (place: Place): string => join(place.state, "watch");

const told = (name: string, kept?: string): string =>
  `${name}${kept ? ` (the changed version is kept in ${kept})` : ""}`;

function putBack(place: Place, files: string[], before: Contents): string[] {
  return files.flatMap((file) => {
    const [was = null, now] = [before[file], contentOf(file)];
    if (was === now) return [];
    // It may have been the user, saving at that very moment, so nothing is thrown away.
    const kept = now === null ? undefined : keepDisplaced(place, file, Buffer.from(now, "base64"));
    if (was === null) remove(file);
    else withFolder(file, () => writeFileSync(file, was, "base64"));
    return told(relativePath(place.dir, file), kept);
  });
}

/** Finishes the watch of a host that was killed during a command. What changed after its death is the user's. */
export function recoverWatches(place: Place, guarded: Protected): string[] {
  return listFolder(folderOf(place)).flatMap((name) => {
    const lock = join(folderOf(place), name);
    const holder = holderOf<{ dir: string; before: Contents }>(lock);
    if (!holder?.note || holder.alive || holder.note.dir !== place.dir) return [];
    const { before } = holder.note;
    const inTime = (file: string): boolean =>
      (statOf(realPath(file))?.ctimeMs ?? Number.POSITIVE_INFINITY) <= holder.seenAtMs + 2 * HEARTBEAT_MS;
    const restored = putBack(
      place,
      [...new Set([...Object.keys(before), ...guarded.squadFiles()])].filter(inTime),
      before,
    );
    clearAbandoned(lock);
    return restored;
  });
}

/** Notices what a command did to the protected files, and makes it count for nothing. */
export class Watch {
  private readonly active = new Set<Contents>();

  constructor(
    private readonly guarded: Protected,
    private readonly jobs: Jobs,
  ) {}

  private openJobs(): JobFile[] {
    return this.jobs.list().flatMap(({ file, job }) => (job && !job.outcome && file.known ? file : []));
  }

  /** The returned function puts things back, and names them. Journals are always watched. */
  begin(watched: Watched[]): () => string[] {
    const { place } = this.jobs;
    const jobs = this.openJobs();
    const groups: Record<Watched, () => string[]> = {
      settings: () => this.guarded.squadFiles(),
      config: () => this.guarded.configFiles(),
      documents: () => jobs.flatMap((file) => DOCUMENTS.map((document) => pageFile(file, document))),
    };
    const filesOf = (names: Watched[]): string[] => names.flatMap((name) => groups[name]());
    const before: Contents = Object.fromEntries(filesOf(watched).map((file) => [file, contentOf(file)]));
    const names = Object.keys(before);
    const release =
      names.length > 0 ? tryLock(join(folderOf(place), randomUUID()), { dir: place.dir, before }) : undefined;
    this.active.add(before);

    return () => {
      this.active.delete(before);
      try {
        const restored = putBack(place, [...new Set([...names, ...filesOf(watched)])], before);
        this.accept(filesOf((["settings", "config"] as const).filter((name) => !watched.includes(name))));
        const journals = jobs.flatMap((file) => {
          const kept = file.repair();
          return kept ? told(file.shown("journal.jsonl"), kept) : [];
        });
        return [...restored, ...journals];
      } finally {
        release?.();
      }
    };
  }

  /** Takes these files as they now are, after a change that was allowed while other commands still run. */
  accept(files: string[]): void {
    for (const contents of this.active) for (const file of files) contents[file] = contentOf(file);
  }
}
