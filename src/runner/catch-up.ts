/** Updates the jobs after what their journals have not recorded: a kill, or the host's /undo. */
import type { Jobs } from "../store/jobs.ts";
import { JobWork } from "../workspace/job-work.ts";
import { updateBoards } from "./boards.ts";
import { landSigned } from "./decide.ts";
import { noticeUndo } from "./landing.ts";
import type { Project } from "./project.ts";
import { pruneState } from "./prune.ts";
import type { Workspaces } from "./workspaces.ts";

/** Does what a kill, or a signature given elsewhere, has left undone. */
export async function catchUp(project: Project, workspaces: Workspaces): Promise<void> {
  for (const file of project.jobs.open().filter(({ isRunning }) => !isRunning)) {
    workspaces.watch(file);
    await landSigned(project, file);
  }
  await workspaces.tidy();
  await pruneState(project);
}

/** The host's /undo and /redo change the folder, boards included. */
export async function mendAfterUndo(jobs: Jobs, lead: string): Promise<void> {
  const last = jobs.lastOf(lead);
  if (last) await noticeUndo(new JobWork(last));
  for (const file of new Set([...jobs.open(), ...(last ? [last] : [])])) updateBoards(jobs, file);
}
