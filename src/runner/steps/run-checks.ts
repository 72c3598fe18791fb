import { join } from "node:path";
import { relativePath } from "../../base/files.ts";
import { testChanges } from "../../edits/tests.ts";
import { linesAddingSecrets } from "../../store/secrets.ts";
import { allChecks } from "../../workflow/checks.ts";
import type { Changes } from "../../workflow/events.ts";
import { isStage, type Piece, workspaceNumberOf } from "../../workflow/job.ts";
import type { StepOf } from "../../workflow/next.ts";
import { covers } from "../../workflow/overlap.ts";
import { withNewCommits } from "../../workspace/base.ts";
import type { JobWork } from "../../workspace/job-work.ts";
import type { ChangedFile } from "../../workspace/repository.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { moveBase, withoutApplied } from "../landing.ts";
import { checkUntilSettled } from "../workspace-checks.ts";
import { blobsOf } from "./merge.ts";
import type { Run } from "./step.ts";

const MAX_LISTED = 200;
const MAX_READ_BYTES = 10_000_000;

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
  const { results, commit } = await checkUntilSettled(run, step, workspace, workspaceNumberOf(piece), written);
  const fixed = (await work.paths({ before: written, after: commit })).slice(0, MAX_LISTED);
  const changed = await work.repository.files({ before: work.changeOf(piece).before, after: commit });
  const changes = await measure(work, piece, workspace, changed);
  file.append({
    type: "changes_measured",
    piece: piece.id,
    changes,
    blobs: isStage(piece) ? undefined : blobsOf(changed),
  });
  file.append({ type: "checks_ran", piece: piece.id, commit, results, fixed });
}

async function measure(work: JobWork, piece: Piece, workspace: Workspace, changed: ChangedFile[]): Promise<Changes> {
  const { repository } = work;
  const { dir, root } = workspace;
  const files = changed.map(({ path }) => path);
  const contents = await repository.contents(
    changed.flatMap(({ before, after }) => [before, after]).filter((blob) => blob !== null),
  );
  const textsOf = ({ before, after }: ChangedFile): string[] =>
    [before, after].map((blob) => contents.get(blob ?? "")?.toString("utf8", 0, MAX_READ_BYTES) ?? "");
  const secrets = changed.flatMap((change) => {
    const [before = "", after = ""] = textsOf(change);
    return linesAddingSecrets(work.file.place, before, after).map((line) => `${change.path}:${line}`);
  });
  const isDeclared = (path: string): boolean =>
    !isStage(piece) || covers(piece.stage.files, relativePath(dir, join(root, path)));
  return {
    fileCount: files.length,
    files: files.slice(0, MAX_LISTED),
    tests: await testChanges(changed, async (change) => textsOf(change), allChecks(work.file.job), dir),
    secrets: secrets.length > 0 ? secrets.slice(0, MAX_LISTED) : undefined,
    unclaimed: files.filter((path) => !isDeclared(path)).slice(0, MAX_LISTED),
    ignored: (await workspace.changedIgnored()).slice(0, MAX_LISTED),
  };
}
