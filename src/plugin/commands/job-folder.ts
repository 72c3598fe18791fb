import { holdJob } from "../../runner/hold.ts";
import { saveWorkspaces } from "../../runner/prune.ts";
import type { Change } from "../../workflow/events.ts";
import { JobWork } from "../../workspace/job-work.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Invocation } from "./command.ts";

export interface JobFolder {
  work: JobWork;
  workspace: Workspace;
  change: Change;
}

/** An open job's work is not in the user's folder, so a command that is to judge it goes to the job's workspace. */
export async function inJobFolder<T>(
  { squad, session, signal }: Invocation,
  judge: (folder?: JobFolder) => Promise<T>,
): Promise<T> {
  const file = squad.jobs.openOf(session.root.id);
  if (!file?.job.base || file.job.inPlace) return judge();
  const held = await holdJob(file);
  if ("busy" in held) throw new Error(held.busy);
  try {
    const work = new JobWork(file);
    await saveWorkspaces(work);
    const { change } = await work.soFar();
    const workspace = change && (await work.open(0, change.after, signal));
    if (!workspace || !(await squad.workspaces.enter(file, workspace)))
      throw new Error("the job's workspace cannot be entered.");
    return await judge({ work, workspace, change });
  } finally {
    held.release();
  }
}
