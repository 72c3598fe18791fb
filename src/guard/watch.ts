import { writeFileSync } from "node:fs";
import { readBytes, realPath, relativePath, remove, statOf, withFolder } from "../base/files.ts";
import { keepDisplaced } from "../boards/folder.ts";
import { DOCUMENTS, pageFile } from "../boards/hand-edits.ts";
import type { JobFile } from "../boards/job-file.ts";
import type { Jobs } from "../boards/jobs.ts";
import type { Protected } from "./protected.ts";

type Contents = Map<string, Buffer | undefined>;

const contentOf = (file: string): Buffer | undefined =>
  statOf(realPath(file))?.isFile() ? readBytes(file) : undefined;

/** Notices what a role's shell command did to the protected files, and makes it count for nothing. */
export class Watch {
  private readonly active = new Set<Contents>();

  constructor(
    private readonly guarded: Protected,
    private readonly jobs: Jobs,
  ) {}

  private openJobs(): JobFile[] {
    return this.jobs.list().flatMap(({ file, job }) => (job && !job.outcome && file.known ? file : []));
  }

  /** The returned function puts things back, and says what it found. */
  begin(withConfig: boolean): () => string[] {
    const { place } = this.jobs;
    const jobs = this.openJobs();
    const files = (): string[] => [
      ...this.guarded.squadFiles(),
      ...(withConfig ? this.guarded.configFiles() : []),
      ...jobs.flatMap((file) => DOCUMENTS.map((document) => pageFile(file, document))),
    ];
    const before: Contents = new Map(files().map((file) => [file, contentOf(file)]));
    this.active.add(before);
    const told = (file: string, kept?: string): string =>
      `${file} was put back${kept ? `; the changed version is kept in ${kept}` : ""}`;

    return () => {
      this.active.delete(before);
      const restored = [...new Set([...before.keys(), ...files()])].flatMap((file) => {
        const [was, now] = [before.get(file), contentOf(file)];
        if (was && now ? was.equals(now) : was === now) return [];
        // It may have been the user, saving at that very moment, so nothing is thrown away.
        const kept = now && keepDisplaced(place, file, now);
        if (was) withFolder(file, () => writeFileSync(file, was));
        else remove(file);
        return told(relativePath(place.dir, file), kept);
      });
      const journals = jobs.flatMap((file) => {
        const kept = file.repair();
        return kept ? told(file.shown("journal.jsonl"), kept) : [];
      });
      return [...restored, ...journals];
    };
  }

  /** Takes these files as they now are, after a change that was allowed while other commands still run. */
  accept(files: string[]): void {
    for (const contents of this.active) for (const file of files) contents.set(file, contentOf(file));
  }
}
