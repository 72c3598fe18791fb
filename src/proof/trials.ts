import { dirname, join } from "node:path";
import { remove } from "../base/files.ts";
import { isGreen, namesEveryFailure, newFailures } from "../workflow/checks.ts";
import type { Change, CheckResult } from "../workflow/events.ts";
import type { Entries, Repository } from "../workspace/repository.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { buildFailed } from "./build-failed.ts";

export type CheckRun = CheckResult & { output: string };

export interface Bench {
  repository: Repository;
  /** A copy, which is at `commit`, and is there again afterwards. */
  workspace: Workspace;
  commit: string;
  minutes: number;
  /** Runs a check once in the workspace. It throws if the proof is interrupted. */
  run(command: string, minutes: number): Promise<CheckRun>;
  progress(text: string): void;
  /** Saves changes to existing files that the next experiment would wipe out. */
  keep?(change: Change): Promise<unknown>;
}

export interface Trial {
  /** `broken` does not build. `aside` is red though no test fails, as with a linter or a coverage limit in the same line. */
  outcome: "green" | "red" | "broken" | "aside" | "unstartable" | "hung";
  run?: CheckRun;
  /** It is green, but ran fewer tests than usual. */
  lacksTests?: boolean;
}

/** A check that is red already can still tell, if it names every test that fails. */
export const canTell = (result: CheckResult): boolean => result.status === "passed" || namesEveryFailure(result);

/** A linter that trips over altered code is no test. Where no runner is known, any check may be one. */
export function runningTests(checks: CheckResult[]): CheckResult[] {
  const known = checks.filter(({ tests }) => tests?.count);
  return known.length > 0 ? known : checks;
}

function outcomeOf(run: CheckRun, usual: CheckResult): Trial["outcome"] {
  // A check that hides its failures, as with `|| true`, excuses none.
  if (isGreen(run) || (!isGreen(usual) && newFailures(run, [usual])?.length === 0)) return "green";
  if (run.status !== "failed") return run.status === "timed_out" ? "hung" : "unstartable";
  if (buildFailed(run.output)) return "broken";
  // Some runners, such as tape, die of an exception and name no test.
  const hasDied = run.tests?.complete === false && /^\w*Error\b/m.test(run.output);
  return usual.tests?.count && !run.tests?.failed.length && !hasDied ? "aside" : "red";
}

/** `paths` are the files that differ. */
export async function switchTo(workspace: Workspace, commit: string, paths: string[]): Promise<void> {
  await workspace.reset(commit);
  // Python takes its cache for current if the source has the same size and was written in the same second.
  for (const path of paths) if (path.endsWith(".py")) remove(join(workspace.root, dirname(path), "__pycache__"));
}

/** Runs checks on altered versions of one commit, within one allowance of time. */
export class Trials {
  count = 0;
  private spentMs = 0;
  private longestMs = 0;
  private at?: string;
  private alteredPaths: string[] = [];

  constructor(private readonly bench: Bench) {}

  /** Whether there is time for these checks, and for the last run on the code as it is. */
  hasTime(checks: CheckResult[]): boolean {
    const usualMs = checks.reduce((sum, { durationMs }) => sum + durationMs, 0);
    return this.spentMs + 2 * usualMs <= this.bench.minutes * 60_000;
  }

  /** Ends with the first check that does worse than it does on the commit itself. */
  async try(name: string, entries: Entries, checks: CheckResult[], mayLoop = false): Promise<Trial> {
    const { workspace, run, progress, minutes } = this.bench;
    this.count++;
    progress(`proof: ${name}`);
    await this.moveTo(entries);
    workspace.beginChecks();
    let lacksTests = false;
    for (const usual of checks) {
      // The usual run may have come from a cache, so only a fault is given up on early.
      const limitMs = 3 * Math.max(usual.durationMs, this.longestMs) + 3000;
      // Old code may hang too, where that is the bug, and must leave time for the faults.
      const leftMs = mayLoop ? 0 : (minutes * 60_000 - this.spentMs) / 3;
      const result = await run(usual.command, Math.max(limitMs, leftMs) / 60_000);
      this.spentMs += result.durationMs;
      const outcome = outcomeOf(result, usual);
      if (outcome !== "hung") this.longestMs = Math.max(this.longestMs, result.durationMs);
      if (outcome !== "green") return { outcome, run: result };
      lacksTests ||= (result.tests?.count ?? 0) < (usual.tests?.count ?? 0);
    }
    return { outcome: "green", lacksTests };
  }

  async moveTo(entries: Entries): Promise<void> {
    const { repository, workspace, commit, keep } = this.bench;
    // The user may have edited the copy meanwhile. What a formatter does to the altered files is of no use to anyone.
    const change = keep && {
      before: this.at ?? commit,
      after: (await workspace.commitCheckChanges("During the proof")).commit,
    };
    const edited = change ? await repository.files(change) : [];
    if (change && edited.some(({ path }) => !this.alteredPaths.includes(path))) await keep(change);

    const tree = entries.size > 0 && (await repository.tree(commit, entries));
    this.at = tree ? await repository.commit(tree, commit, "An experiment of the proof") : commit;
    if (change?.after !== this.at) await switchTo(workspace, this.at, [...this.alteredPaths, ...entries.keys()]);
    this.alteredPaths = [...entries.keys()];
  }
}
