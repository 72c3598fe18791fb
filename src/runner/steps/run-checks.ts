import { basename } from "node:path";
import { listOf, messageOf } from "../../base/text.ts";
import { allChecks, holdsWork, isGreen, newFailures } from "../../workflow/checks.ts";
import type { Changes, CheckResult } from "../../workflow/events.ts";
import { hasOneReview, isStage, type Piece, workspaceNumberOf } from "../../workflow/job.ts";
import type { StepOf } from "../../workflow/next.ts";
import { withNewCommits } from "../../workspace/base.ts";
import type { JobWork } from "../../workspace/job-work.ts";
import { withoutUncommitted } from "../../workspace/uncommitted.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { MAX_LISTED, measure } from "../measure.ts";
import { moveBase, withoutApplied } from "../move-base.ts";
import { provePiece } from "../proof.ts";
import { checkOnce, checkUntilSettled } from "../workspace-checks.ts";
import { blobsOf } from "./merge.ts";
import type { Run } from "./step.ts";

export async function runPieceChecks(run: Run, step: StepOf<"run_checks">): Promise<void> {
  const { file, work, signal } = run;
  const { piece } = step;
  const workspace = await work.openFor(piece, signal);
  await work.takeIn(piece, workspace);
  const { base, acceptance } = file.job;
  const newBase =
    piece.id === acceptance.id && base && !workspace.inPlace && (await withNewCommits(work.repository, base));
  if (newBase && newBase.commit !== base.commit)
    return moveBase(work, (await withoutApplied(work, newBase)) ?? newBase);

  const written = work.commitOf(piece);
  const known = await knownResults(work, piece, written);
  const checked = known ?? (await checkUntilSettled(run, step, workspace, workspaceNumberOf(piece), written));
  const { results, commit } = checked;
  const isRed = results.some((result) => holdsWork(file.job, piece, result));
  const proof = known || isRed ? undefined : await provePiece(run, step, workspace, checked);
  const fixed = (await work.paths({ before: written, after: commit })).slice(0, MAX_LISTED);
  const changed = await work.repository.files({ before: work.changeOf(piece).before, after: commit });
  const branch = isStage(piece) || isRed ? undefined : await tryAsBranch(run, step, workspace, checked);
  const changes = { ...(await measure(work, piece, workspace, commit)), ...branch };
  file.append({
    type: "changes_measured",
    piece: piece.id,
    changes,
    blobs: isStage(piece) ? undefined : blobsOf(changed),
  });
  file.append({ type: "checks_ran", piece: piece.id, commit, results, fixed, proof });
}

/** The only stage of a job has run every check, so the acceptance does not run them again on the same files. */
async function knownResults(
  work: JobWork,
  piece: Piece,
  commit: string,
): Promise<{ results: CheckResult[]; commit: string } | undefined> {
  const { job } = work.file;
  const [stage] = job.stages;
  const round = stage?.rounds.at(-1);
  if (isStage(piece) || !hasOneReview(job) || piece.rounds.length > 0 || stage?.overruled) return undefined;
  const hasAll = allChecks(job).every((command) => round?.checks.some((result) => result.command === command));
  const isSame =
    hasAll && round?.proof && round.commit && (await work.paths({ before: round.commit, after: commit })).length === 0;
  return isSame ? { results: round.checks.map((result) => ({ ...result, durationMs: 0 })), commit } : undefined;
}

/** A branch lacks the user's uncommitted work, so where there is any, the checks also run without it. */
async function tryAsBranch(
  run: Run,
  step: StepOf<"run_checks">,
  workspace: Workspace,
  { results, commit }: { results: CheckResult[]; commit: string },
): Promise<Pick<Changes, "asBranch" | "notAsBranch"> | undefined> {
  const { base } = run.file.job;
  if (!base?.head || workspace.inPlace) return undefined;
  const alone = await withoutUncommitted(run.work.repository, base, commit).catch((error) => ({
    fault: messageOf(error),
  }));
  if ("fault" in alone) return { notAsBranch: alone.fault };
  const asBranch = { before: alone.before, after: alone.after };
  const { repository } = run.work;
  // The ignore rules stay, or the files that they cover would be dropped from the workspace.
  const rules = alone.left.filter((path) => basename(path) === ".gitignore");
  if (alone.left.length === rules.length || step.commands.length === 0) return { asBranch };
  const kept = await repository.entries(commit, rules);
  const tree = await repository.tree(alone.after, new Map(rules.map((path) => [path, kept.get(path)])));
  const tried = await repository.commit(tree, alone.after, "The job alone, with its ignore rules");
  await run.work.keepAside(workspace, commit);
  try {
    await workspace.reset(tried);
    const without = await checkOnce(run, step, workspace, 0, tried);
    const red = without.results.find((result) => !isGreen(result) && isWorse(result, results));
    if (!red) return { asBranch };
    return { notAsBranch: `\`${red.command}\` fails without your uncommitted work (${listOf(alone.left, 4)})` };
  } finally {
    await workspace.reset(commit);
  }
}

function isWorse(result: CheckResult, results: CheckResult[]): boolean {
  const red = results.filter((one) => one.command === result.command && !isGreen(one));
  return red.length === 0 || Boolean(newFailures(result, red)?.length);
}
