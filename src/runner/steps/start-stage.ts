import type { StepOf } from "../../workflow/next.ts";
import type { Run } from "./step.ts";

/** A stage starts from all that is merged. One that a new plan restarts brings its earlier work along. */
export async function startStage({ file, work }: Run, { piece, workspace }: StepOf<"start_stage">): Promise<void> {
  const from = work.commitOf();
  const { commit, conflicts } =
    piece.from && piece.commit && !file.job.inPlace
      ? await work.repository.merge(
          { base: piece.from, ours: from, theirs: piece.commit },
          `Earlier work on ${piece.id}`,
        )
      : { commit: from, conflicts: [] };
  const unresolved = [...new Set([...piece.conflicts, ...conflicts])];
  file.append({ type: "stage_started", piece: piece.id, workspace, from, commit, conflicts: unresolved });
}
