import { join } from "node:path";
import { relativePath } from "../base/files.ts";
import { netEdits } from "../edits/reverse.ts";
import { testChanges } from "../edits/tests.ts";
import { type Edit, Trail } from "../edits/trail.ts";
import type { JobFile } from "../store/job-file.ts";
import { allChecks } from "../workflow/checks.ts";
import type { Changes } from "../workflow/events.ts";
import { isStage, type Piece } from "../workflow/job.ts";
import { hasOneReview } from "../workflow/review.ts";
import { claims } from "../workflow/waves.ts";
import type { Project } from "./squad.ts";

const MAX_LISTED = 200;

export const trailOf = ({ place }: Project, file: JobFile): Trail => new Trail(place, file.trailFolder);

/** What a piece answers for: a stage for its own edits, a final review for all of the job's. */
export function editsOf(project: Project, file: JobFile, piece?: Piece): Promise<Edit[]> {
  const own = piece && isStage(piece) && !hasOneReview(file.job);
  return netEdits(trailOf(project, file), own ? piece.id : undefined);
}

export const patchOf = async (project: Project, file: JobFile, piece?: Piece): Promise<string> =>
  trailOf(project, file).patch(await editsOf(project, file, piece));

/** Paths that the user, or an agent outside the job, has changed since it opened. */
export function changedOutside(project: Project, file: JobFile): string[] {
  const own = trailOf(project, file).paths();
  const outside = new Set<string>();
  for (const { path, agent } of project.changes.ledger.history.read({ after: file.job.firstTree })) {
    if (agent === "user" || !own.has(path)) outside.add(path);
  }
  return [...outside].sort();
}

export async function measure(project: Project, file: JobFile, piece: Piece, outside: string[]): Promise<Changes> {
  const { dir, root } = project.place;
  const edits = await editsOf(project, file, piece);
  const files = edits.map(({ path }) => path);
  const unclaimed = isStage(piece)
    ? files.filter((path) => !claims(piece.stage.files, relativePath(dir, join(root, path))))
    : [];
  return {
    fileCount: files.length,
    files: files.slice(0, MAX_LISTED),
    tests: testChanges(trailOf(project, file), edits, allChecks(file.job), dir),
    unclaimed: unclaimed.slice(0, MAX_LISTED),
    outside: outside.slice(0, MAX_LISTED),
  };
}
