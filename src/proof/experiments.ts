/** The experiments that run checks on altered code. */
import { basename } from "node:path";
import { counted, listOf } from "../base/text.ts";
import { outputOf } from "../store/check-output.ts";
import { isGreen } from "../workflow/checks.ts";
import type { CheckResult, Proof, Warning } from "../workflow/events.ts";
import type { Entries } from "../workspace/repository.ts";
import { failedAssertions, missedPlan, onlyCrashed, readTestsIn } from "./check-run.ts";
import { type Alteration, altered, type Edit } from "./edits.ts";
import { type Fault, faultsIn } from "./faults.ts";
import { withOldChecks } from "./file-kinds.ts";
import { withTestsOf } from "./inline-tests.ts";
import { type Bench, type CheckRun, runningTests, type Trial, Trials } from "./trials.ts";
import { firstWithoutAssertions } from "./weakening.ts";

/** Which makes 15, with the runs before and after the change. */
const MAX_RUNS = 13;
const MAX_FAULTS = 8;
/** Even a test that asserts nothing fails like this without the code that it calls. */
const MISSING =
  /Cannot find (module|package)|is not a function|is not defined|not provide an export|(Import|ModuleNotFound|Attribute|Name|Load)Error|Can't locate|No such file|command not found/;
/** Committed build output, which tests seldom load. */
const BUILT = /(^|\/)(dist|vendor|generated)\/|^(build|out)\//;

export interface Questions {
  edits: Edit[];
  /** What has changed since an earlier round, in the tests that the job itself wrote. */
  sinceEarlier: Edit[];
  /** Must still pass with the old tests and the old configuration. */
  checks: CheckResult[];
  /** Must notice the change. */
  provers: CheckResult[];
  /** The part of the faults to try, counted from 1. */
  shard?: { index: number; count: number };
}

const withoutChange: Alteration = async ({ kind, path, before, after }) =>
  kind === "code" ? (after !== null && (await withTestsOf(path, before ?? "", after))) || before : undefined;

const withOldTests: Alteration = ({ kind, path, before, after }) => {
  if (kind === "test") return before;
  return kind === "code" && before && after ? withTestsOf(path, after, before) : undefined;
};

const withOldConfig: Alteration = ({ kind, path, before, after }) =>
  kind === "config" ? withOldChecks(path, before, after) : undefined;

const failedIn = ({ run }: Trial): string =>
  run?.tests?.failed.length ? `${run.command} fails in ${listOf(run.tests.failed, 4)}` : `${run?.command} fails`;

const missesCode = ({ run, outcome }: Trial): boolean => !run || outcome !== "red" || MISSING.test(run.output);

const likeliest = (paths: string[], { run }: Trial): string =>
  paths.find((path) => run?.output.includes(basename(path))) ?? paths[0] ?? "";

/** Each file's most telling fault first, so that a few of them reach every file. */
async function faultsOf(edits: Edit[]): Promise<Fault[]> {
  const ranked: { rank: number; fault: Fault }[] = [];
  for (const { kind, path, before, after } of edits)
    if (kind === "code" && after !== null && !BUILT.test(path))
      for (const [rank, fault] of (await faultsIn(path, before ?? "", after)).entries()) ranked.push({ rank, fault });
  return ranked
    .sort((a, b) => Number(a.fault.mayCrash ?? false) - Number(b.fault.mayCrash ?? false) || a.rank - b.rank)
    .map(({ fault }) => fault);
}

export class Experiments {
  private readonly trials: Trials;
  private readonly proof: Required<Proof> = { warnings: [], failedBefore: [], noticed: [], untried: 0 };
  /** The first new test, while nothing shows that the new tests assert anything. */
  private hollow?: string;

  constructor(
    private readonly bench: Bench,
    private readonly questions: Questions,
  ) {
    this.trials = new Trials(bench);
  }

  async run(): Promise<Proof> {
    const { edits, sinceEarlier, checks, provers } = this.questions;
    const { trials } = this;
    try {
      await this.tryOld("old_test_fails", "the tests as they were", edits, withOldTests);
      await this.tryOld("old_test_fails", "the tests of an earlier round", sinceEarlier, withOldTests);
      await this.tryOld("check_changed", "the checks as they were set up", edits, withOldConfig);
      if (provers.length > 0) await this.tryWithoutChange();
      if (trials.count === 0) return this.proof;
      // This also builds the true code again, wherever a check keeps what it has built.
      const control = await trials.try("the code as it is", new Map(), provers.length > 0 ? provers : checks);
      if (control.outcome === "green") return this.proof;
      const text = "it failed on the unaltered code, so it is flaky and its results prove nothing";
      return { warnings: [{ kind: "proof_skipped", where: control.run?.command ?? "", text }] };
    } finally {
      if (trials.count > 0) await trials.moveTo(new Map());
    }
  }

  private warn(kind: Warning["kind"], where: string, text: string): void {
    this.proof.warnings.push({ kind, where, text });
  }

  /** Gives nothing where the time is up or a check hangs, and says so. */
  private async try(
    name: string,
    entries: Entries,
    checks: CheckResult[],
    mayHang = false,
  ): Promise<Trial | undefined> {
    const trial = this.trials.hasTime(checks) ? await this.trials.try(name, entries, checks) : undefined;
    if (trial && (mayHang || trial.outcome !== "hung")) return trial;
    const why = trial ? "the check hangs" : "there is no time left (limits.proof_minutes)";
    this.warn("proof_skipped", trial?.run?.command ?? checks[0]?.command ?? "", `not known for ${name}: ${why}`);
    return undefined;
  }

  private async tryOld(kind: Warning["kind"], name: string, edits: Edit[], alter: Alteration): Promise<void> {
    const entries = await altered(this.bench.repository, edits, alter);
    // Adding tests warns of nothing.
    const paths = [...entries].flatMap(([path, entry]) => (entry || kind === "check_changed" ? path : []));
    if (paths.length === 0) return;
    const { checks } = this.questions;
    const reds = kind === "check_changed" ? ["red", "broken", "aside"] : ["red", "broken"];
    const files = paths.length > 1 ? ` (${listOf(paths, 4)})` : "";
    // A check that runs only new tests cannot start without them, so each is asked by itself.
    for (const check of kind === "check_changed" ? checks : runningTests(checks)) {
      const first = await this.try(name, entries, [check]);
      if (!first || !reds.includes(first.outcome)) continue;
      const again = await this.try(name, entries, [check]);
      if (again?.outcome === first.outcome)
        return this.warn(kind, likeliest(paths, first), `with ${name}${files}, ${failedIn(first)}`);
    }
  }

  private async tryWithoutChange(): Promise<void> {
    const { edits, provers } = this.questions;
    const entries = await altered(this.bench.repository, edits, withoutChange);
    const testing = runningTests(provers);
    const checks = [...new Set([...testing, ...provers])];
    const tryIt = (): Promise<Trial | undefined> => this.try("the tests without the change", entries, checks, true);
    const first = entries.size > 0 && (await tryIt());
    // A failure on the old behaviour counts for much, so it must not be one by chance.
    const trial = first && !missesCode(first) ? await tryIt() : first;
    if (!trial) return;
    const { run, outcome, lacksTests } = trial;
    // Tests that live in a new module are not even built without it.
    if (run ? outcome === "aside" && run.tests?.complete && run.tests.count > 0 : !lacksTests) {
      const text = provers.every(isGreen) ? "the tests pass" : "no further test fails";
      return this.warn("unproven", checks[0]?.command ?? "", `${text} without the change`);
    }
    const failedAnyway = provers.flatMap(({ tests }) => tests?.failed ?? []);
    const failed = readTestsIn(this.bench.workspace.root, run?.output ?? "")?.failed ?? [];
    this.proof.failedBefore = failed.filter(({ name }) => !failedAnyway.includes(name)).slice(0, 5);

    const other = provers.filter((check) => check.command === run?.command && !testing.includes(check));
    const onlyMissedCode = missesCode(trial);
    if (this.failedAssertionsIn(run) === 0 && !missedPlan(run?.output ?? ""))
      this.hollow = firstWithoutAssertions(edits);
    // One fault that may change nothing does not outweigh a test that fails on the old behaviour.
    await this.tryFaults(other.length > 0 ? other : testing, onlyMissedCode ? 1 : 2);
    if (this.hollow && !this.proof.warnings.some(({ kind }) => kind === "unproven"))
      this.warn(
        "unproven",
        this.hollow,
        "the new tests assert nothing, so they fail only if the code crashes or stops",
      );
    const isSilent = !this.proof.warnings.some(({ kind }) => ["unproven", "proof_skipped"].includes(kind));
    if (isSilent && onlyMissedCode && this.proof.noticed.length === 0) {
      const text = `without the change the tests only ${outcome === "hung" ? "hang" : "miss its code"}, and no fault could be tried in it`;
      this.warn("proof_skipped", [...entries.keys()][0] ?? "", text);
    }
  }

  /** Beyond what the check prints anyway, for a test that fails already or has such words in its name. */
  private failedAssertionsIn(run?: CheckRun): number {
    const usual = this.questions.provers.find(({ command }) => command === run?.command);
    if (!run || !usual) return 0;
    return Math.max(0, failedAssertions(run.output) - failedAssertions(outputOf(this.bench.repository.dirs, usual)));
  }

  /** Old tests may notice a fault as well, so only assertions beyond theirs speak for the new ones. */
  private async failsNewAssertion(fault: Fault, provers: CheckResult[], withNewTests?: CheckRun): Promise<boolean> {
    const failed = this.failedAssertionsIn(withNewTests);
    if (failed === 0) return false;
    const entries = await altered(this.bench.repository, this.questions.edits, async (edit) =>
      edit.path === fault.path
        ? ((await withOldTests({ ...edit, after: fault.text() })) ?? fault.text())
        : withOldTests(edit),
    );
    const { run } = await this.trials.try("that fault with the old tests", entries, provers, true);
    return failed > this.failedAssertionsIn(run);
  }

  private async tryFaults(provers: CheckResult[], fewestMissed: number): Promise<void> {
    const { trials, proof } = this;
    const { edits, shard = { index: 1, count: 1 } } = this.questions;
    const all = await faultsOf(edits);
    const own = new Set(all.filter((_, index) => index % shard.count === shard.index - 1));
    const faults = [...own, ...all.filter((fault) => !own.has(fault))];
    const unnoticed: Fault[] = [];
    let crashes = 0;
    for (const fault of faults.slice(0, MAX_FAULTS)) {
      // Those of other shards serve only to tell whether the tests notice any.
      if (!own.has(fault) && proof.noticed.length > 0) break;
      // Runs are kept for the code as it is, to repeat the first fault that is noticed, and to ask the old tests.
      if (trials.count + 1 + Number(proof.noticed.length === 0) + Number(Boolean(this.hollow)) >= MAX_RUNS) break;
      const where = `${fault.path}:${fault.line}`;
      if (!trials.hasTime(provers)) {
        const text = "this fault and those after it were not tried: there is no time left (limits.proof_minutes)";
        if (proof.noticed.length === 0) this.warn("proof_skipped", where, text);
        break;
      }
      const edit = edits.filter(({ path }) => path === fault.path);
      const entries = await altered(this.bench.repository, edit, () => fault.text());
      const tryIt = (): Promise<Trial> => trials.try(`a fault in ${where}`, entries, provers, true);
      const first = await tryIt();
      // Even a test that asserts nothing notices a crash, so that must not clear tests that have missed another fault.
      const needsAssertion = fault.mayCrash && proof.noticed.length === 0 && unnoticed.some((one) => !one.mayCrash);
      if (needsAssertion && first.outcome === "red" && this.failedAssertionsIn(first.run) === 0) continue;
      // One flaky failure must not stand for the whole proof.
      const { outcome, run } = first.outcome === "red" && proof.noticed.length === 0 ? await tryIt() : first;
      if (outcome === "red") proof.noticed.push(where);
      if (outcome === "red" && this.hollow && (await this.failsNewAssertion(fault, provers, run)))
        this.hollow = undefined;
      if (outcome === "red" && onlyCrashed(run?.output ?? "")) crashes++;
      if (outcome === "green") unnoticed.push(fault);
    }
    const decided = [...proof.noticed, ...unnoticed.map(({ path, line }) => `${path}:${line}`)];
    proof.untried = [...own].filter(({ path, line }) => !decided.includes(`${path}:${line}`)).length;
    const [first] = unnoticed;
    // A few crashes do not clear tests that have never failed on a wrong value.
    const onlyCrashes = fewestMissed === 1 && crashes === proof.noticed.length && unnoticed.length > crashes + 1;
    if (first && (proof.noticed.length === 0 || onlyCrashes) && unnoticed.length >= fewestMissed) {
      const others = crashes > 0 ? `, apart from ${crashes} more that made the code crash` : "";
      const text = `the tests notice none of ${counted(unnoticed.length, "fault")} put into the changed lines${others}`;
      this.warn("unproven", `${first.path}:${first.line}`, text);
    }
    for (const { path, line, what } of unnoticed.filter((fault) => own.has(fault)))
      this.warn("unnoticed_line", `${path}:${line}`, `no test notices this fault: ${what}`);
  }
}
