import { isGreen } from "../../workflow/checks.ts";
import type { StepOf } from "../../workflow/next.ts";
import { runChecks } from "../checks.ts";
import { checkOnce, checkOrder } from "../workspace-checks.ts";
import type { Run } from "./step.ts";

/** The project's checks without the job, to know what was red before it. */
export async function runBaseline(run: Run, step: StepOf<"run_baseline">): Promise<void> {
  const { squad, file, work, signal } = run;
  const commit = file.job.base?.commit ?? work.commitOf();
  run.show(step, "copying the project");
  await squad.workspaces.prepared(file, 0, signal);
  const workspace = await work.open(0, commit, signal);
  const { results, fixed } = await checkOnce(run, step, workspace, 0, commit);
  if (fixed !== commit) await workspace.reset(commit);

  const reds = results.filter((one) => !isGreen(one) && one.status !== "denied" && step.commands.includes(one.command));
  const isUnwritten = file.job.stages.every(({ rounds }) => rounds.length === 0);
  // A check that rewrites files must not get at the user's.
  const mayTryInFolder = !workspace.inPlace && isUnwritten && fixed === commit;
  const commands = mayTryInFolder ? reds.map(({ command }) => command) : [];
  const inFolder = await runChecks(squad, { ...checkOrder(run, step), commands });
  if (!inFolder) return;
  const greenInFolder = inFolder.filter(isGreen).map(({ command }) => command);
  file.append({ type: "baseline_ran", commit, results, greenInFolder });
}
