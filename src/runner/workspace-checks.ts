/** Checks and setup lines in a workspace, where what they do to the files must be dealt with. */
import { readJson, writeJson } from "../base/files.ts";
import { installedFile } from "../store/paths.ts";
import { isGreen, setupOf } from "../workflow/checks.ts";
import type { CheckResult } from "../workflow/events.ts";
import { workspaceNumberOf } from "../workflow/job.ts";
import type { Step, StepOf } from "../workflow/next.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type CheckOrder, runChecks } from "./checks.ts";
import type { Run } from "./steps/step.ts";

type Checking = Step & { commands: string[] };

export const checkOrder = ({ file, lead, signal, show }: Run, step: Step): Omit<CheckOrder, "commands"> => ({
  minutes: file.job.settings.limits.check_minutes,
  signal,
  lead,
  progress: (text) => show(step, text),
});

async function runIn(
  run: Run,
  step: Step,
  workspace: Workspace,
  commit: string,
  commands: string[],
): Promise<CheckResult[]> {
  const results = await runChecks(run.squad, { ...checkOrder(run, step), commands, workspace });
  // At once, so that what the user edits during the pause is not taken for a check's.
  if (!results) await workspace.reset(commit);
  run.signal.throwIfAborted();
  return results ?? [];
}

/** Stands beside the hashes of the manifests once an install has failed or been killed, and may have done damage. */
const DOUBTFUL = "doubtful";

/** The setup lines, if the manifests differ from those that the dependencies were made from. Nothing if none ran. */
async function setUp(
  run: Run,
  step: Step,
  workspace: Workspace,
  number: number,
  commit: string,
): Promise<CheckResult[] | undefined> {
  const { file, work } = run;
  const lines = setupOf(file.job);
  if (lines.length === 0) return undefined;
  const record = installedFile(file.dirs, file.id, number);
  const manifests = readJson<string[]>(record) ?? [];
  const wanted = await work.manifestsIn(workspace.root, commit);
  if (manifests.includes(wanted) && !manifests.includes(DOUBTFUL)) return undefined;
  writeJson(record, [...new Set([...manifests, DOUBTFUL])]);
  workspace.beginChecks();
  const results = await runIn(run, step, workspace, commit, lines);
  const red = results.find((result) => !isGreen(result));
  if (!red) writeJson(record, [wanted, await work.manifestsIn(workspace.root, commit)]);
  if (!red || !manifests.includes(wanted)) return results;
  // Where no install can work, as without a network, the developer could never mend it. So the checks decide.
  writeJson(record, [wanted]);
  work.tell(
    `\`${red.command}\` also fails with the manifests as they were, so the checks use the dependencies that it left.`,
  );
  return [];
}

/** Before a developer starts, so that it has what earlier stages added. What that does to the files is taken back. */
export async function installIfNeeded(run: Run, step: StepOf<"write">, workspace: Workspace): Promise<CheckResult[]> {
  const commit = run.work.commitOf(step.piece);
  const canTakeBack = setupOf(run.file.job).length > 0 && !workspace.inPlace && (await workspace.peek()) === commit;
  if (!canTakeBack) return [];
  const results = await setUp(run, step, workspace, workspaceNumberOf(step.piece), commit);
  if (results) await workspace.reset(commit);
  return results ?? [];
}

/** `fixed` is the commit with what the checks did to existing files. */
export async function checkOnce(
  run: Run,
  step: Checking,
  workspace: Workspace,
  number: number,
  commit: string,
): Promise<{ results: CheckResult[]; fixed: string }> {
  if (step.commands.length + setupOf(run.file.job).length === 0) return { results: [], fixed: commit };
  workspace.beginChecks();
  const results = [
    ...((await setUp(run, step, workspace, number, commit)) ?? []),
    ...(await runIn(run, step, workspace, commit, step.commands)),
  ];
  return { results, fixed: (await workspace.commitCheckChanges("What the checks changed")).commit };
}

/** The results are always about the very commit that is returned. */
export async function checkUntilSettled(
  run: Run,
  step: Checking,
  workspace: Workspace,
  number: number,
  commit: string,
): Promise<{ results: CheckResult[]; commit: string }> {
  const first = await checkOnce(run, step, workspace, number, commit);
  if (first.fixed === commit) return { results: first.results, commit };
  const second = await checkOnce(run, step, workspace, number, first.fixed);
  if (second.fixed === first.fixed) return { results: second.results, commit: first.fixed };
  if (workspace.inPlace) return { results: second.results, commit: second.fixed };

  // Checks that change files every time are no fixers. Nothing of theirs is kept, and none sees what another did.
  const results = second.results.filter(({ command }) => !step.commands.includes(command));
  for (const command of step.commands) {
    await workspace.reset(commit);
    workspace.beginChecks();
    results.push(...(await runIn(run, step, workspace, commit, [command])));
  }
  await workspace.reset(commit);
  return { results, commit };
}
