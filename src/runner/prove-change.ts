/** The proof of a change, with its own first runs of the checks for `prove` and /test. It needs no host. */
import { listOf } from "../base/text.ts";
import { CHECK_WORDS, testsText } from "../present/labels.ts";
import { type Edit, editsOf } from "../proof/edits.ts";
import { fileKinds } from "../proof/file-kinds.ts";
import type { Subject } from "../proof/prove.ts";
import { changesCode } from "../proof/same-code.ts";
import { switchTo } from "../proof/trials.ts";
import { outputOf } from "../store/check-output.ts";
import { hideSecretsIn, watchSecretsIn } from "../store/secrets.ts";
import { isGreen, newFailures } from "../workflow/checks.ts";
import type { CheckResult, Proof, Warning } from "../workflow/events.ts";
import type { CheckOptions } from "./checks.ts";
import { droppedChecks } from "./dropped-checks.ts";

export interface ProofOrder
  extends Pick<Subject, "repository" | "workspace" | "change" | "shard" | "progress" | "keep"> {
  commands: string[];
  limits: { check_minutes: number; proof_minutes: number };
  signal: AbortSignal;
  /** Resolves to nothing if it was interrupted. */
  check(command: string, options: CheckOptions): Promise<CheckResult | undefined>;
  /** How the commands did in this workspace, if they have run there already. */
  results?: CheckResult[];
  /** How they did before the change, if that is known. */
  checksBefore?: CheckResult[];
  /** Lines to run before the first check. */
  setup?: string[];
  /** Only the changes to tests and checks are tried, as for a refactoring. */
  needsNoProof?: boolean;
}

type RunOnce = (command: string, minutes: number, retry?: boolean) => Promise<CheckResult>;

/** Whether a change holds code or tests, as the checks that run in `dir` see it. */
export async function changesCodeOrTests(
  { repository, change, commands }: Pick<ProofOrder, "repository" | "change" | "commands">,
  dir: string,
): Promise<boolean> {
  const edits = await editsOf(repository, change, fileKinds(dir, commands));
  return edits.some(({ kind }) => kind === "test") || changesCode(edits);
}

/** The parsers are loaded on first use. */
export async function proveWith(subject: Omit<Subject, "run">, check: RunOnce): Promise<Proof> {
  const { dirs } = subject.repository;
  const { prove } = await import("../proof/prove.ts");
  const run: Subject["run"] = async (command, minutes) => {
    const result = await check(command, minutes);
    return { ...result, output: outputOf(dirs, result) };
  };
  return hideSecretsIn(dirs, await prove({ ...subject, run }));
}

/** How the checks did before the change, of those whose tests can be compared. */
async function baselineOf(
  order: ProofOrder,
  edits: Edit[],
  results: CheckResult[],
  check: RunOnce,
): Promise<CheckResult[]> {
  const { workspace, change, limits, progress } = order;
  // A check may have been set up to run no tests at all.
  const isReconfigured = edits.some(({ kind }) => kind === "config");
  const comparable = results.filter(({ tests }) => isReconfigured || tests?.count || tests?.failed.length);
  if (comparable.length === 0) return [];
  const paths = edits.map(({ path }) => path);
  await switchTo(workspace, change.before, paths);
  workspace.beginChecks();
  const baseline: CheckResult[] = [];
  for (const { command } of comparable) {
    progress(`before the change: ${command}`);
    // A failure by chance must not excuse a true one.
    baseline.push(await check(command, limits.check_minutes, true));
  }
  await switchTo(workspace, change.after, paths);
  return baseline;
}

/** A red check is excused only if the same tests failed before the change. */
function redWarnings(result: CheckResult, baseline: CheckResult[]): Warning[] {
  const fresh = newFailures(
    result,
    baseline.filter(({ command }) => command === result.command),
  );
  if (isGreen(result) || fresh?.length === 0) return [];
  const tests = fresh ? `newly failing: ${listOf(fresh, 5)}` : testsText(result);
  const text = [`on the new code: ${CHECK_WORDS[result.status]}`, tests].filter(Boolean).join("; ");
  return [{ kind: "proof_skipped", where: result.command, text }];
}

/** The workspace is open at the new code. A red check is a warning, so that it cannot read as fine. */
export async function proveChange(order: ProofOrder): Promise<{ proof: Proof; results: CheckResult[] }> {
  const { repository, workspace, change, commands, setup = [], limits, signal, progress } = order;
  watchSecretsIn(repository.dirs, workspace);
  const check = async (command: string, minutes: number, retry = false): Promise<CheckResult> => {
    const result = await order.check(command, { workspace, minutes, signal, retry });
    signal.throwIfAborted();
    if (!result) throw new Error(`The check ${command} did not run.`);
    return result;
  };
  const edits = await editsOf(repository, change, fileKinds(workspace.dir, commands));
  const results = order.results ?? [];
  const dropped: Warning[] = [];
  if (!order.results) {
    workspace.beginChecks();
    for (const command of [...setup, ...commands]) {
      progress(`check: ${command}`);
      results.push(await check(command, limits.check_minutes, true));
    }
    for (const { path, command } of droppedChecks(edits, workspace, commands)) {
      progress(`a check of the old settings: ${command}`);
      if (!isGreen(await check(command, limits.check_minutes, true)))
        dropped.push({ kind: "check_changed", where: path, text: `with the checks as they were, ${command} fails` });
    }
    await workspace.reset(change.after);
  }
  const checks = results.slice(setup.length);
  const checksBefore = order.checksBefore ?? (await baselineOf(order, edits, checks, check));
  const provers = order.needsNoProof ? undefined : commands;
  const minutes = limits.proof_minutes;
  const proof = await proveWith({ ...order, earlier: [], checks, checksBefore, provers, minutes }, check);
  const reds = results.flatMap((result) => redWarnings(result, checksBefore));
  const isSaid = ({ kind, where }: Warning): boolean => reds.some((red) => red.kind === kind && red.where === where);
  const warnings = [...reds, ...dropped, ...proof.warnings.filter((warning) => !isSaid(warning))];
  return hideSecretsIn(repository.dirs, { proof: { ...proof, warnings }, results });
}
