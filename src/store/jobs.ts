import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readText, statOf, writeWhole } from "../base/files.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { messageOf } from "../base/text.ts";
import type { Job } from "../workflow/job.ts";
import { boardsFolder } from "./boards-folder.ts";
import { JobFile } from "./job-file.ts";
import { jobsFolder, sessionPointer } from "./paths.ts";

export type Listed = { file: JobFile; job: Job; fault?: undefined } | { file: JobFile; job?: undefined; fault: string };

/** Accents go, so that a Latin name is easy to type. Other scripts stay as they are. */
function nameFor(title: string): string {
  const letters = title
    .normalize("NFKD")
    .replace(/(?<=[a-z])\p{M}+/giu, "")
    .normalize("NFC")
    .toLowerCase();
  return [...letters.replace(/[^\p{L}\p{N}\p{M}]+/gu, "-")].slice(0, 40).join("").replace(/^-|-$/g, "") || "job";
}

/** The jobs of one project folder. */
export class Jobs {
  private readonly files = new Map<string, JobFile>();

  constructor(readonly dirs: ProjectDirs) {}

  private file(id: string): JobFile {
    const file = this.files.get(id) ?? new JobFile(this.dirs, id);
    this.files.set(id, file);
    return file;
  }

  private ids(): string[] {
    const boards = boardsFolder(this.dirs);
    const onBoards = listFolder(boards).filter(
      (name) => !name.startsWith(".") && statOf(join(boards, name))?.isDirectory(),
    );
    return [...new Set([...onBoards, ...listFolder(jobsFolder(this.dirs))])];
  }

  find(id: string): JobFile | undefined {
    return this.ids().includes(id) ? this.file(id) : undefined;
  }

  /** A damaged job comes with its fault. */
  load(file: JobFile): Listed {
    try {
      return { file, job: file.job };
    } catch (error) {
      return { file, fault: messageOf(error) };
    }
  }

  all(): Listed[] {
    return this.ids().map((id) => this.load(this.file(id)));
  }

  private listed(): { file: JobFile; openedAt: string; hasEnded: boolean }[] {
    const all = this.ids().map((id) => {
      const file = this.file(id);
      const openedAt = file.openedAtIfEnded();
      if (openedAt) return { file, openedAt, hasEnded: true };
      const { job } = this.load(file);
      return { file, openedAt: job?.openedAt ?? "", hasEnded: Boolean(job?.outcome) };
    });
    return all
      .filter(({ file, hasEnded }) => existsSync(file.folder) || (file.known && !hasEnded))
      .sort((a, b) => (Date.parse(b.openedAt) || 0) - (Date.parse(a.openedAt) || 0));
  }

  count(): number {
    return this.listed().length;
  }

  /** Newest first, with at most `maxEnded` that have ended. An ended one whose folder the user removed is not listed. */
  list(maxEnded = Number.POSITIVE_INFINITY): Listed[] {
    let ended = 0;
    return this.listed().flatMap(({ file, hasEnded }) => (hasEnded && ++ended > maxEnded ? [] : this.load(file)));
  }

  /** The open jobs whose journals this machine wrote. */
  open(): JobFile[] {
    return this.list(0).flatMap(({ file, job }) => (job && file.known ? file : []));
  }

  create(title: string): JobFile {
    const slug = nameFor(title);
    const taken = this.ids();
    let id = slug;
    for (let number = 2; taken.includes(id); number++) id = `${slug}-${number}`;
    return this.file(id);
  }

  /** Before the event that gives the session the job, so that a crash between the two cannot lose it. */
  assign(session: string, file: JobFile): void {
    writeWhole(sessionPointer(this.dirs, session), file.id);
  }

  /** The job that a session had last, ended or not. Asked on every tool call, so it reads no other job. */
  lastOf(session: string): JobFile | undefined {
    const id = readText(sessionPointer(this.dirs, session));
    const file = id ? this.file(id) : undefined;
    return file?.known && file.job.session === session ? file : undefined;
  }

  openOf(session: string): JobFile | undefined {
    const file = this.lastOf(session);
    return file?.job.outcome ? undefined : file;
  }
}
