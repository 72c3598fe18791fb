import type { StepOf } from "../../workflow/next.ts";
import { takeBase } from "../../workspace/base.ts";
import type { Run } from "./step.ts";

/** The job starts from the user's folder. What it has already done there is its own, not part of the base. */
export async function takeJobBase({ squad, file, work, show, signal }: Run, step: StepOf<"take_base">): Promise<void> {
  show(step, "copying the project");
  await squad.workspaces.prepared(file, 0, signal);
  const [folder, begun] = [await takeBase(work.repository), await work.importBegun()];
  if (!begun) {
    file.append({ type: "base_taken", base: folder, commit: folder.commit });
    return;
  }
  const sides = { base: begun.after, ours: folder.commit, theirs: begun.before };
  const { commit } = await work.repository.merge(sides, "The folder before the job", "theirs");
  const applied = file.job.inPlace ? undefined : { before: commit, after: folder.commit };
  file.append({ type: "base_taken", base: { ...folder, commit }, commit: folder.commit, applied });
}
