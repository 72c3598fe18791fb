import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import pLimit from "p-limit";
import { appendRecord, listFolder, readRecords, remove, statOf, writeWhole } from "../base/files.ts";
import { clearAbandoned, exclusively, waitForLock } from "../base/lock.ts";
import { createStateFolder, holdsHome, type ProjectDirs } from "../base/project-dirs.ts";
import { keyOf } from "../base/text.ts";
import { statePath } from "../store/paths.ts";
import type { Ignores } from "./ignores.ts";
import type { Ledger } from "./ledger.ts";
import { authorOf, type RunningNow, runningCalls, USER } from "./running.ts";
import { createGitDir, Snapshot } from "./snapshot.ts";
import type { Version } from "./version.ts";

/** Each path that differs from the snapshot is read on every scan, so past this many the snapshot takes them in. */
const MAX_DIFFERENCES = 40;
const HEAD_KEPT_MS = 30 * 24 * 3600_000;
const BATCH = 200;

/** Finds the changes that no editing tool announced: those of shells, checks and the user. */
export class Scanner {
  private readonly snapshot: Snapshot;
  private readonly inTurn = pLimit(1);
  private readonly stampFile: string;
  /** Paths that git would miss: created and removed again between two scans, or changed while being taken in. */
  private readonly recheckFile: string;

  constructor(
    private readonly dirs: ProjectDirs,
    private readonly ledger: Ledger,
    private readonly ignores: Ignores,
  ) {
    this.snapshot = new Snapshot(dirs, ignores);
    this.stampFile = statePath(dirs, "scanned");
    this.recheckFile = statePath(dirs, "recheck");
  }

  private locked<T>(work: () => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      if (holdsHome(this.dirs.root)) throw new Error(`${this.dirs.root} is no project folder. Open opencode in one.`);
      createStateFolder(this.dirs);
      const release = await waitForLock(statePath(this.dirs, "scanLock"), 600_000);
      if (!release) throw new Error(`Another process is still scanning ${this.dirs.root}.`);
      return work().finally(release);
    });
  }

  private get scannedAtMs(): number | undefined {
    return statOf(this.stampFile)?.mtimeMs;
  }

  /** Takes the first snapshot, once in a folder's life. */
  async prepare(): Promise<void> {
    if (this.scannedAtMs !== undefined) return;
    await this.locked(async () => {
      if (this.scannedAtMs !== undefined) return;
      createGitDir(this.dirs);
      const left = await this.snapshot.absorb(
        [...(await this.snapshot.differences()).keys(), ...this.ignores.committed()],
        true,
      );
      for (const path of left) this.ledger.observe(path, { ignored: false, author: () => USER });
      writeFileSync(this.stampFile, "");
    });
  }

  /** Whether a file that the ledger has never seen may hold a change that no scan has recorded. */
  mayHaveMissed(path: string): boolean {
    const scannedAtMs = this.scannedAtMs;
    if (scannedAtMs === undefined || this.ledger.knows(path)) return false;
    return (statOf(join(this.dirs.root, path))?.ctimeMs ?? 0) >= scannedAtMs;
  }

  recheck(path: string): void {
    exclusively(`${this.recheckFile}.lock`, () => appendRecord(this.recheckFile, path));
  }

  /** Records all that has changed. */
  async scan(): Promise<void> {
    await this.prepare();
    return this.locked(async () => {
      const sinceMs = this.scannedAtMs ?? 0;
      writeFileSync(this.stampFile, String(Date.now()));
      const rechecks = readRecords<string>(this.recheckFile);
      const differences = await this.snapshot.differences();
      const calls = runningCalls(this.dirs);
      await this.observeAll(differences, rechecks, calls, sinceMs);
      for (const call of calls) if (!call.alive && !call.outlives) clearAbandoned(call.file);

      exclusively(`${this.recheckFile}.lock`, () => {
        const kept = new Set([...differences.keys(), ...readRecords<string>(this.recheckFile).slice(rechecks.length)]);
        if (kept.size === 0) remove(this.recheckFile);
        else writeWhole(this.recheckFile, [...kept].map((path) => JSON.stringify(path)).join("\n"));
      });
      // Nobody waits for this but the next scan; if it fails, that scan is only slower.
      if (differences.size > this.unabsorbable + MAX_DIFFERENCES) this.tidy([...differences.keys()]).catch(() => {});
    });
  }

  /** Forgets the last known version of each file that no session has a bookmark of. The snapshot has it instead. */
  async prune(): Promise<void> {
    if (this.scannedAtMs === undefined) return;
    const heads = listFolder(statePath(this.dirs, "heads"));
    await this.scan();
    const paths = [...(await this.locked(() => this.snapshot.differences())).keys()];
    await this.tidy(paths);
    await this.locked(async () => {
      const sessions = listFolder(statePath(this.dirs, "bookmarks"));
      const wanted = new Set([
        ...sessions.flatMap((session) => listFolder(statePath(this.dirs, "bookmarks", session))),
        ...[...(await this.snapshot.differences()).keys()].map(keyOf),
      ]);
      for (const name of heads) {
        const head = statePath(this.dirs, "heads", name);
        if (!wanted.has(name) && Date.now() - (statOf(head)?.mtimeMs ?? 0) > HEAD_KEPT_MS) remove(head);
      }
    });
  }

  private unabsorbable = 0;

  private tidy(paths: string[]): Promise<void> {
    return this.locked(async () => {
      const isIgnored = this.ignores.test();
      const tracked = paths.filter((path) => !isIgnored(path));
      this.unabsorbable = paths.length - tracked.length + (await this.snapshot.absorb(tracked)).length;
      await this.snapshot.dropOldContents();
    });
  }

  /** The ignore rules as the ledger last saw them. */
  private async earlierIgnores(differences: Map<string, Version | null>): Promise<(path: string) => boolean> {
    const texts = new Map<string, string>();
    for (const [path, old] of differences) {
      if (basename(path) !== ".gitignore") continue;
      const head = this.ledger.head(path);
      const content = head ? head.version?.content : old && (await this.snapshot.contents([old.id])).get(old.id);
      texts.set(join(this.dirs.root, path), content?.toString() ?? "");
    }
    return this.ignores.test(texts);
  }

  private async observeAll(
    differences: Map<string, Version | null>,
    rechecks: string[],
    calls: RunningNow[],
    sinceMs: number,
  ): Promise<void> {
    const isIgnored = this.ignores.test();
    const paths = [...new Set([...differences.keys(), ...rechecks.filter((path) => this.ledger.knows(path))])]
      // Adding a test to .gitignore must not hide what is then done to it.
      .filter((path) => differences.get(path) || !isIgnored(path));

    const wasIgnored = await this.earlierIgnores(differences);
    // Nobody has made a file that a rule has only ceased to hide.
    const wasThere = (path: string): boolean =>
      wasIgnored(path) && (statOf(join(this.dirs.root, path))?.ctimeMs ?? sinceMs) < sinceMs;

    for (let start = 0; start < paths.length; start += BATCH) {
      const batch = paths.slice(start, start + BATCH);
      const unknown = batch.flatMap((path) => (this.ledger.knows(path) ? [] : (differences.get(path)?.id ?? [])));
      const contents = await this.snapshot.contents(unknown);
      const editing = runningCalls(this.dirs).flatMap((call) => (call.alive && call.path ? call.path : []));
      for (const path of batch.filter((path) => !editing.includes(path))) {
        const old = differences.get(path);
        const earlier = old ? { ...old, content: contents.get(old.id) } : wasThere(path) ? undefined : null;
        this.ledger.observe(path, { ignored: isIgnored(path), earlier, author: () => authorOf(path, calls) });
      }
      if (start + BATCH < paths.length) await breathe();
    }
  }
}
