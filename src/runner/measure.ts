import { join } from "node:path";
import { relativePath } from "../base/files.ts";
import { linesAddingSecrets } from "../store/secrets.ts";
import type { Change, Changes, Size } from "../workflow/events.ts";
import { isStage, type Piece } from "../workflow/job.ts";
import { covers } from "../workflow/overlap.ts";
import type { JobWork } from "../workspace/job-work.ts";
import type { Workspace } from "../workspace/workspace.ts";

export const MAX_LISTED = 200;

async function sizeOf({ repository }: JobWork, change: Change, among?: Set<string>): Promise<Size> {
  const files = (await repository.lineCounts(change)).filter(({ path }) => among?.has(path) ?? true);
  return {
    fileCount: files.length,
    files: files.slice(0, MAX_LISTED).map(({ path }) => path),
    added: files.reduce((total, { added }) => total + added, 0),
    removed: files.reduce((total, { removed }) => total + removed, 0),
  };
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
    work.sinceSeen(piece, change),
  ]);
  const isDeclared = (path: string): boolean =>
    !isStage(piece) || covers(piece.stage.files, relativePath(dir, join(root, path)));
  return {
    ...size,
    sinceSeen: since && (await sizeOf(work, since.change, since.paths)),
    secrets: secrets.length > 0 ? secrets.slice(0, MAX_LISTED) : undefined,
    unclaimed: files.filter((path) => !isDeclared(path)).slice(0, MAX_LISTED),
    ignored: (await workspace.changedIgnored()).slice(0, MAX_LISTED),
  };
}
