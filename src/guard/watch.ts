import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { tryLock } from "../base/lock.ts";
import { DOCUMENTS, pageFile } from "../store/hand-edits.ts";
import type { JobFile } from "../store/job-file.ts";
import type { Jobs } from "../store/jobs.ts";
import type { Protected } from "./protected.ts";
import { type Contents, contentOf, putBack, told, watchFolder } from "./put-back.ts";

export type Watched = "settings" | "config" | "documents";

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
      names.length > 0 ? tryLock(join(watchFolder(place), randomUUID()), { dir: place.dir, before }) : undefined;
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
