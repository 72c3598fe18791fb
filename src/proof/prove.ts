import { isGreen, ranNoTests } from "../workflow/checks.ts";
import type { Change, CheckResult, Proof, Warning } from "../workflow/events.ts";
import { ignoredFailures, unreadTests, untried, weakenings } from "./diff-warnings.ts";
import { type Edit, editsOf } from "./edits.ts";
import { Experiments, type Questions } from "./experiments.ts";
import { fileKinds } from "./file-kinds.ts";
import { changesCode } from "./same-code.ts";
import { type Bench, canTell } from "./trials.ts";

const MAX_EARLIER = 5;

export interface Subject extends Omit<Bench, "commit">, Pick<Questions, "shard"> {
  change: Change;
  /** The commits of earlier rounds of the same work, the latest first. */
  earlier: string[];
  /** How the checks did on the new code, and where it is known, on the old. */
  checks: CheckResult[];
  checksBefore: CheckResult[];
  /** The checks that must notice the change. Missing where none has to, as for a refactoring. */
  provers?: string[];
}

/** Whether the tests notice a change, and whether it has weakened them. Without a copy or time, only the diff is read. */
export async function prove(subject: Subject): Promise<Proof> {
  const { repository, workspace, change, checks, minutes, shard } = subject;
  const kindOf = fileKinds(
    workspace.dir,
    checks.map(({ command }) => command),
  );
  const edits = await editsOf(repository, change, kindOf);
  const rounds: Edit[][] = [];
  const changed = new Set(edits.map(({ path }) => path));
  for (const before of subject.earlier.slice(0, MAX_EARLIER)) {
    const since = await editsOf(repository, { before, after: change.after }, kindOf);
    // What came in by a merge is not this work's doing.
    const others = since.map(({ path }) => path).filter((path) => !changed.has(path));
    const merged = await repository.entries(change.before, others);
    rounds.push(since.filter(({ path }) => !merged.has(path)));
  }

  const weakened = [edits, ...rounds].flatMap(weakenings);
  const hasCode = await changesCode(edits);
  const named = checks.filter(({ command }) => subject.provers?.includes(command));
  const empty = named.filter(ranNoTests);
  const read: Warning[] = [
    ...(weakened.length > 0 ? weakened : fewerTests(subject, edits)),
    ...empty.map(({ command }): Warning => ({ kind: "no_tests", where: command, text: "it ran no test" })),
  ];

  const usable = checks.filter(canTell);
  const provers = named.filter((check) => canTell(check) && !empty.includes(check));
  const canRun = minutes > 0 && !workspace.inPlace;
  if (minutes > 0 && hasCode && subject.provers && (!canRun || provers.length + empty.length === 0))
    read.push({
      kind: "proof_skipped",
      where: named[0]?.command ?? edits[0]?.path ?? "",
      text: whyNot(subject, named),
    });
  if (!canRun || usable.length === 0) return { warnings: [...read, ...untried(edits, kindOf, weakened)] };

  const proof = await new Experiments(
    { ...subject, commit: change.after },
    {
      edits,
      sinceEarlier: rounds.find((since) => since.some(({ kind, before }) => kind === "test" && before !== null)) ?? [],
      checks: usable,
      provers: hasCode ? provers : [],
      shard,
    },
  ).run();
  const has = (kind: Warning["kind"]): boolean => [...read, ...proof.warnings].some((one) => one.kind === kind);
  if (!has("check_changed")) read.push(...ignoredFailures(edits));
  if (!has("old_test_fails") && !checks.some(({ tests }) => tests?.count)) read.push(...unreadTests(edits));
  return { ...proof, warnings: [...read, ...proof.warnings] };
}

function whyNot({ workspace }: Subject, provers: CheckResult[]): string {
  if (workspace.inPlace) return "code is altered only in a copy, and this job works in your folder";
  return provers.length === 0 ? "there is no check to run" : "the check is red or flaky, so it can prove nothing";
}

/** A test that the configuration leaves out shows in no diff of a test. */
const fewerTests = ({ checks, checksBefore }: Subject, edits: Edit[]): Warning[] =>
  checks.filter(isGreen).flatMap(({ command, tests }) => {
    // Some runners count the tests of a red run otherwise.
    const before = checksBefore.find((check) => check.command === command && isGreen(check))?.tests;
    // Without a change of the configuration, it is a cached run that prints no tests.
    if (!tests && before?.count && edits.some(({ kind }) => kind === "config"))
      return { kind: "test_weakened", where: command, text: `it ran ${before.count} tests before, and names none now` };
    if (!tests?.complete || !before?.complete || tests.count >= before.count) return [];
    return {
      kind: "test_weakened",
      where: command,
      text: `it ran ${before.count} tests before, and ${tests.count} now`,
    };
  });
