import { appendFileSync, existsSync, truncateSync } from "node:fs";
import { join } from "node:path";
import {
  appendRecord,
  parseJson,
  readRecords,
  readText,
  remove,
  stampOf,
  statOf,
  withFolder,
  writeWhole,
} from "../base/files.ts";
import { exclusively, holderOf } from "../base/lock.ts";
import { createStateFolder, type ProjectDirs } from "../base/project-dirs.ts";
import { messageOf } from "../base/text.ts";
import { conclude } from "../workflow/conclude.ts";
import { type Entry, type Event, JOURNAL_VERSION, type Spend } from "../workflow/events.ts";
import { apply, fold } from "../workflow/fold.ts";
import { addSpend, type Job } from "../workflow/job.ts";
import { BOARDS, boardsFolder, keepDisplaced } from "./boards-folder.ts";
import {
  isFromNewerVersion,
  JournalError,
  mirrorOf,
  newerVersionError,
  ownLine,
  parseJournal,
  publicLine,
  soundLines,
} from "./journal.ts";
import { jobPath } from "./paths.ts";
import { hideSecretsIn } from "./secrets.ts";

const JOURNAL = "journal.jsonl";

/** Check lines and paths are not among these: the trusted copy keeps them as typed, since they are acted on. */
const FREE_TEXT = new Set([
  ...["title", "requirements", "context", "design", "brief", "text", "diff"],
  ...["summary", "howToTry", "forReviewer", "detail", "failure", "evidence", "where", "problem"],
]);

/** Quotes inside a text are escaped, so only the fact itself looks like this. */
const ENDED = '"type":"job_ended"';

const textOf = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");

/**
 * One job's journal. Each event goes first to a copy in the state folder and then, scrubbed, to `.boards/`,
 * and the copy is what counts, so that nothing done to the project's files can forge or lose an event.
 */
export class JobFile {
  private readonly copy: string;
  private readonly unbilled: string;
  private loaded?: { stamp: string; entries: Entry[]; job: Job };
  private ended?: { stamp: string; openedAt?: string };
  private mirrored?: string;

  constructor(
    readonly dirs: ProjectDirs,
    readonly id: string,
  ) {
    this.copy = jobPath(dirs, id, "journal");
    this.unbilled = jobPath(dirs, id, "unbilled");
  }

  get folder(): string {
    return join(boardsFolder(this.dirs), this.id);
  }

  /** Whether some host is carrying out its steps. */
  get isRunning(): boolean {
    return holderOf(jobPath(this.dirs, this.id, "runLock"))?.alive === true;
  }

  /** A path under `.boards/`, as the user would type it. */
  shown(name: string): string {
    return `${BOARDS}/${this.id}/${name}`;
  }

  /** False for a job that came with the project's files, as in a fresh clone. */
  get known(): boolean {
    return Boolean(statOf(this.copy)?.size);
  }

  get job(): Job {
    return this.load().job;
  }

  get entries(): Entry[] {
    return this.load().entries;
  }

  /** When the job was opened, if it has ended on this machine. The journal is not parsed, so old jobs cost little. */
  openedAtIfEnded(): string | undefined {
    const stamp = stampOf(this.copy);
    if (this.ended?.stamp === stamp) return this.ended.openedAt;
    const text = readText(this.copy) ?? "";
    // A line that a crash has torn counts for nothing.
    const first = text.endsWith("\n") && text.includes(ENDED) && parseJson<Entry>(text.slice(0, text.indexOf("\n")));
    this.ended = { stamp, openedAt: first ? first.at : undefined };
    return this.ended.openedAt;
  }

  private load(): { stamp: string; entries: Entry[]; job: Job } {
    const known = this.known;
    const file = known ? this.copy : join(this.folder, JOURNAL);
    const stamp = stampOf(file);
    if (this.loaded?.stamp === stamp) return this.loaded;
    const name = known ? file : this.shown(JOURNAL);
    const entries = parseJournal(this.dirs, readText(file) ?? "", name, known);
    const job = fold(entries);
    if (!job)
      throw new JournalError(`${name} is missing or does not open a job. Restore it from git, or remove the folder.`);
    this.loaded = { stamp, entries, job };
    return this.loaded;
  }

  private exclusively<T>(work: () => T): T {
    createStateFolder(this.dirs);
    return exclusively(jobPath(this.dirs, this.id, "journalLock"), work);
  }

  /** False if the event is out of turn. `stillTrue` is asked under the lock, since another process could overtake it. */
  append(event: Event, stillTrue: () => boolean = () => true): boolean {
    return this.exclusively(() => stillTrue() && this.write(hideSecretsIn(this.dirs, event, FREE_TEXT)));
  }

  private write(event: Event): boolean {
    const opening = event.type === "job_opened";
    const facts = opening ? [] : conclude(this.job, event);
    if (!facts) return false;
    const stamped = { v: JOURNAL_VERSION, at: new Date().toISOString(), ...event, ...(facts.length > 0 && { facts }) };
    const line = `${JSON.stringify(stamped)}\n`;
    if (!opening && !this.known) {
      if (event.type !== "job_taken_over" || !event.foreign)
        throw new JournalError(`Job ${this.id} comes from another machine. Take it over first.`);
      // In one write, so that no crash can leave the foreign events trusted without the one that distrusts them.
      const foreign = soundLines(readText(join(this.folder, JOURNAL)) ?? "").map((one) => ownLine(this.dirs, one));
      writeWhole(this.copy, textOf(foreign) + line, { durable: true });
      this.mendMirror();
      return true;
    }
    if (!opening) this.mendMirror();
    const loaded = opening ? undefined : this.load();
    const size = statOf(this.copy)?.size ?? 0;
    try {
      appendFileSync(this.copy, line, { flush: true });
    } catch (error) {
      if (existsSync(this.copy)) truncateSync(this.copy, size);
      throw new Error(`${this.copy} cannot be written: ${messageOf(error)}`);
    }
    if (loaded) {
      const entry = JSON.parse(line) as Entry;
      loaded.entries.push(entry);
      apply(loaded.job, entry);
      loaded.stamp = stampOf(this.copy);
    }
    const mirror = join(this.folder, JOURNAL);
    withFolder(mirror, () => appendFileSync(mirror, textOf([publicLine(this.dirs, line)])));
    this.mirrored = stampOf(this.copy) + stampOf(mirror);
    return true;
  }

  /** Puts the journal in `.boards/` back as this machine wrote it. Returns where the other version went, if it held more. */
  repair(): string | undefined {
    return this.known ? this.exclusively(() => this.mendMirror()) : undefined;
  }

  private mendMirror(): string | undefined {
    const mirror = join(this.folder, JOURNAL);
    if (this.mirrored === stampOf(this.copy) + stampOf(mirror)) return undefined;
    const found = statOf(mirror)?.isFile() ? (readText(mirror) ?? "").replaceAll("\r\n", "\n") : "";
    if (isFromNewerVersion(found)) throw newerVersionError(this.shown(JOURNAL));
    const stored = readText(this.copy) ?? "";
    const lines = soundLines(stored);
    if (!stored.endsWith("\n")) writeWhole(this.copy, textOf(lines), { durable: true });
    const { truth, differs } = mirrorOf(this.dirs, lines, found);
    const displaced = differs ? keepDisplaced(this.dirs, mirror, found) : undefined;
    if (found !== truth) {
      if (!statOf(mirror)?.isFile()) remove(mirror);
      writeWhole(mirror, truth);
    }
    this.mirrored = stampOf(this.copy) + stampOf(mirror);
    return displaced;
  }

  /** Model calls are gathered here, and reach the journal in one line per step. */
  charge(spend: Spend): void {
    appendRecord(this.unbilled, spend);
    // Each call adds them all up, so a long step is billed in parts.
    if ((statOf(this.unbilled)?.size ?? 0) > 32_000) this.bill();
  }

  /** All that the job has cost, up to the last model call. */
  spent(billed = this.job.spent): Spend[] {
    const spent: Spend[] = [];
    for (const spend of [...billed, ...readRecords<Spend>(this.unbilled)]) addSpend(spent, spend);
    return spent;
  }

  bill(): void {
    if (!existsSync(this.unbilled)) return;
    this.exclusively(() => {
      const spent = this.spent([]);
      if (spent.length > 0) this.write({ type: "cost_added", spent });
      remove(this.unbilled);
    });
  }
}
