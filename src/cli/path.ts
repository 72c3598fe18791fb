import { isStage, workspaceNumberOf } from "../workflow/job.ts";
import { dueDecision, holdsWorkspace } from "../workflow/next.ts";
import { JobWork } from "../workspace/job-work.ts";
import type { Args } from "./args.ts";
import { openHere, ownJob, whileHeld } from "./project.ts";

/** Only the path goes to stdout, for `cd "$(opencode-squad path)"`. */
export async function run({ target }: Args): Promise<void> {
  const file = ownJob(openHere(), target);
  const { job } = file;
  const work = new JobWork(file);
  const due = dueDecision(job)?.piece;
  const piece = due && isStage(due) ? due : (job.stages.find(holdsWorkspace) ?? job.acceptance);
  const workspace = work.workspace(workspaceNumberOf(piece));
  // A running job's workspace is left where its runner has it.
  if (!job.inPlace && !(file.isRunning && workspace.exists())) await whileHeld(file, () => work.openFor(piece));
  process.stdout.write(`${job.inPlace ? file.dirs.dir : workspace.dir}\n`);
}
