import type { Subject } from "../proof/prove.ts";
import type { CheckResult, Proof } from "../workflow/events.ts";
import type { StepOf } from "../workflow/next.ts";
import { proversOf } from "../workflow/proof.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { runChecks } from "./checks.ts";
import { proveWith } from "./prove-change.ts";
import type { Run } from "./steps/step.ts";
import { checkOrder } from "./workspace-checks.ts";

export async function provePiece(
  run: Run,
  step: StepOf<"run_checks">,
  workspace: Workspace,
  { commit, results }: { commit: string; results: CheckResult[] },
): Promise<Proof> {
  const { squad, file, work, signal } = run;
  const { piece } = step;
  const { job } = file;
  const earlier = piece.rounds.slice(0, -1).flatMap((round) => round.commit ?? []);
  // A job that was taken over names commits that are on another machine.
  const isHere = await Promise.all(earlier.map((id) => work.repository.has(id)));
  const subject: Omit<Subject, "run"> = {
    repository: work.repository,
    workspace,
    change: { before: work.changeOf(piece).before, after: commit },
    earlier: [...new Set(earlier.filter((_, index) => isHere[index]))].toReversed(),
    checks: results.filter(({ command }) => step.commands.includes(command)),
    checksBefore: job.baseline ?? [],
    provers: proversOf(job, piece),
    minutes: job.settings.limits.proof_minutes ?? 0,
    progress: (text) => run.show(step, text),
    keep: (change) => work.keepAsPatch(change),
  };
  return proveWith(subject, async (command, minutes) => {
    const order = { ...checkOrder(run, step), progress: () => {}, retry: false };
    const [result] = (await runChecks(squad, { ...order, commands: [command], minutes, workspace })) ?? [];
    if (!result) throw signal.reason;
    return result;
  });
}
