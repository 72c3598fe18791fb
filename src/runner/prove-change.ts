/** The proof of a change that is no piece of a job, for `prove` and /test. It needs no host. */
import { CHECK_WORDS, testsText } from "../present/labels.ts";
import { fileKinds } from "../proof/file-kinds.ts";
import type { Subject } from "../proof/prove.ts";
import { outputOf } from "../store/check-output.ts";
import { hideSecretsIn, watchSecretsIn } from "../store/secrets.ts";
import { isGreen } from "../workflow/checks.ts";
import type { CheckResult, Proof, Warning } from "../workflow/events.ts";
import type { CheckTerms } from "./checks.ts";

export interface ProofOrder
  extends Pick<Subject, "repository" | "workspace" | "change" | "shard" | "progress" | "keep"> {
  commands: string[];
  limits: { check_minutes: number; proof_minutes: number };
  signal: AbortSignal;
  /** Resolves to nothing if it was interrupted. */
  check(command: string, terms: CheckTerms): Promise<CheckResult | undefined>;
  /** How the commands did in this workspace, if they have run there already. */
  results?: CheckResult[];
}

/** Whether a change holds code or tests, as the checks that run in `dir` see it. */
export async function changesCodeOrTests(
  { repository, change, commands }: Pick<ProofOrder, "repository" | "change" | "commands">,
  dir: string,
): Promise<boolean> {
  const kindOf = fileKinds(dir, commands);
  return (await repository.files(change)).some(({ path }) => ["code", "test"].includes(kindOf(path)));
}

const redWarning = (result: CheckResult): Warning => ({
  kind: "proof_skipped",
  where: result.command,
  text: [`on the new code: ${CHECK_WORDS[result.status]}`, testsText(result)].filter(Boolean).join("; "),
});

/** The workspace is open at the new code. A red check is a warning, so that it cannot read as fine. */
export async function proveChange(order: ProofOrder): Promise<{ proof: Proof; results: CheckResult[] }> {
  const { repository, workspace, change, commands, limits, signal, shard, progress } = order;
  const { place } = repository;
  watchSecretsIn(place, workspace);
  const check = async (command: string, minutes: number, retry: boolean): Promise<CheckResult> => {
    const result = await order.check(command, { workspace, minutes, signal, retry });
    signal.throwIfAborted();
    if (!result) throw new Error(`The check ${command} did not run.`);
    return result;
  };
  const results = order.results ?? [];
  if (!order.results) {
    workspace.beginChecks();
    for (const command of commands) {
      progress(`check: ${command}`);
      results.push(await check(command, limits.check_minutes, true));
    }
    await workspace.reset(change.after);
  }
  // Loaded on first use, since it brings parsers.
  const { prove } = await import("../proof/prove.ts");
  const proof = await prove({
    repository,
    workspace,
    change,
    shard,
    progress,
    keep: order.keep,
    earlier: [],
    checks: results,
    checksBefore: [],
    provers: commands,
    minutes: limits.proof_minutes,
    async run(command, minutes) {
      const result = await check(command, minutes, false);
      return { ...result, output: outputOf(place, result) };
    },
  });
  const reds = results.filter((result) => !isGreen(result)).map(redWarning);
  const isSaid = ({ kind, where }: Warning): boolean => reds.some((red) => red.kind === kind && red.where === where);
  const warnings = [...reds, ...proof.warnings.filter((warning) => !isSaid(warning))];
  return hideSecretsIn(place, { proof: { ...proof, warnings }, results });
}
