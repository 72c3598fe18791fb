import { everChangingFiles } from "../../workflow/job.ts";
import type { StepOf } from "../../workflow/next.ts";
import type { ChangedFile } from "../../workspace/repository.ts";
import type { Run } from "./step.ts";

const MAX_BLOBS = 200;

export const blobsOf = (files: ChangedFile[]): Record<string, string> =>
  Object.fromEntries(files.slice(0, MAX_BLOBS).map(({ path, after }) => [path, after ?? ""]));

/** Brings an approved stage into the job, as one commit. */
export async function merge({ file, work }: Run, { piece }: StepOf<"merge">): Promise<void> {
  const { repository } = work;
  if (await work.takeInLateEdits(piece)) return;
  if (everChangingFiles(file.job).length > 0) await work.keepLeftovers(piece);
  const [ours, theirs] = [work.commitOf(), work.commitOf(piece)];
  const base = piece.from ?? file.job.base?.commit ?? ours;
  const { commit, conflicts } = await repository.merge({ base, ours, theirs }, piece.stage.title);
  if (conflicts.length > 0) {
    file.append({ type: "merge_conflicted", piece: piece.id, from: ours, commit, conflicts });
    return;
  }
  const files = await repository.files({ before: file.job.inPlace ? base : ours, after: commit });
  file.append({ type: "stage_merged", piece: piece.id, commit, blobs: blobsOf(files) });
}
