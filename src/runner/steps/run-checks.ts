import { join } from "node:path";
import { relativePath } from "../../base/files.ts";
import { linesAddingSecrets } from "../../store/secrets.ts";
import { allChecks, holdsWork } from "../../workflow/checks.ts";
import type { Changes, CheckResult } from "../../workflow/events.ts";
import { hasOneReview, isStage, type Piece, workspaceNumberOf } from "../../workflow/job.ts";
import type { StepOf } from "../../workflow/next.ts";
import { covers } from "../../workflow/overlap.ts";
import { withNewCommits } from "../../workspace/base.ts";
import type { JobWork } from "../../workspace/job-work.ts";
import type { ChangedFile } from "../../workspace/repository.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { moveBase, withoutApplied } from "../landing.ts";
import { provePiece } from "../proof.ts";
import { checkUntilSettled } from "../workspace-checks.ts";
import { blobsOf } from "./merge.ts";
import type { Run } from "./step.ts";

const MAX_LISTED = 200;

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
  const changes = await measure(work, piece, workspace, changed);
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

async function measure(work: JobWork, piece: Piece, workspace: Workspace, changed: ChangedFile[]): Promise<Changes> {
  const { repository } = work;
  const { dir, root } = workspace;
  const files = changed.map(({ path }) => path);
  const textIn = await repository.texts(
    changed.flatMap(({ before, after }) => [before, after]).filter((blob) => blob !== null),
  );
  const secrets = changed.flatMap(({ path, before, after }) =>
    linesAddingSecrets(work.file.place, textIn(before ?? ""), textIn(after ?? "")).map((line) => `${path}:${line}`),
  );
  const isDeclared = (path: string): boolean =>
    !isStage(piece) || covers(piece.stage.files, relativePath(dir, join(root, path)));
  return {
    fileCount: files.length,
    files: files.slice(0, MAX_LISTED),
    secrets: secrets.length > 0 ? secrets.slice(0, MAX_LISTED) : undefined,
    unclaimed: files.filter((path) => !isDeclared(path)).slice(0, MAX_LISTED),
    ignored: (await workspace.changedIgnored()).slice(0, MAX_LISTED),
  };
}
