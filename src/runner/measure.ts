import { join } from "node:path";
import { relativePath } from "../base/files.ts";
import { linesAddingSecrets } from "../store/secrets.ts";
import type { Change, Changes, Size } from "../workflow/events.ts";
import { isStage, type Piece } from "../workflow/job.ts";
import { covers } from "../workflow/overlap.ts";
import type { JobWork } from "../workspace/job-work.ts";
import type { Workspace } from "../workspace/workspace.ts";

export const MAX_LISTED = 200;

async function sizeOf({ repository }: JobWork, { before, after }: Change, among?: Set<string>): Promise<Size> {
  const printed = await repository.git(["diff-tree", "-r", "-z", "-M", "--numstat", before, after]);
  // A renamed file has its two names after an empty one.
  const rows = [...printed.matchAll(/(\S+)\t(\S+)\t(?:\0[^\0]+\0)?([^\0]+)\0/g)].filter(
    ([, , , path = ""]) => among?.has(path) ?? true,
  );
  const sum = (column: number): number => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0);
  return {
    fileCount: rows.length,
    files: rows.slice(0, MAX_LISTED).map(([, , , path = ""]) => path),
    added: sum(1),
    removed: sum(2),
  };
}

/** What the user has committed meanwhile is no news to them, so only the job's own files count. */
async function sinceSeen(work: JobWork, piece: Piece, after: string, files: string[]): Promise<Size | undefined> {
  const before = work.file.job.decisions.findLast((one) => one.piece === piece.id && one.kind !== "escalation")?.commit;
  if (!before || !(await work.repository.has(before))) return undefined;
  return sizeOf(work, { before, after }, new Set([...files, ...(piece.changes?.files ?? [])]));
}

/** Each as `path:line`. */
export async function secretsAdded(
  { repository, file }: JobWork,
  change: Change,
  among?: Set<string>,
): Promise<string[]> {
  const changed = (await repository.files(change)).filter(({ path }) => among?.has(path) ?? true);
  const textIn = await repository.texts(
    changed.flatMap(({ before, after }) => [before, after]).filter((blob) => blob !== null),
  );
  return changed.flatMap(({ path, before, after }) =>
    linesAddingSecrets(file.dirs, textIn(before ?? ""), textIn(after ?? "")).map((line) => `${path}:${line}`),
  );
}

/** What a piece has changed, up to this commit. */
export async function measure(work: JobWork, piece: Piece, workspace: Workspace, after: string): Promise<Changes> {
  const { dir, root } = workspace;
  const change = { before: work.changeOf(piece).before, after };
  const files = await work.paths(change);
  const [secrets, size, since] = await Promise.all([
    secretsAdded(work, change),
    sizeOf(work, change),
    sinceSeen(work, piece, after, files),
  ]);
  const isDeclared = (path: string): boolean =>
    !isStage(piece) || covers(piece.stage.files, relativePath(dir, join(root, path)));
  return {
    ...size,
    sinceSeen: since,
    secrets: secrets.length > 0 ? secrets.slice(0, MAX_LISTED) : undefined,
    unclaimed: files.filter((path) => !isDeclared(path)).slice(0, MAX_LISTED),
    ignored: (await workspace.changedIgnored()).slice(0, MAX_LISTED),
  };
}
