import { counted, lines } from "../base/text.ts";
import { updateBoards } from "../runner/boards.ts";
import { landSigned } from "../runner/decide.ts";
import { putOnBranch } from "../runner/delivery.ts";
import { saveWorkspaces } from "../runner/prune.ts";
import { JobWork } from "../workspace/job-work.ts";
import { remoteOf, unpushedCount } from "../workspace/remote.ts";
import type { Args } from "./args.ts";
import { openHere, ownJob, refuseAgents, whileHeld } from "./project.ts";
import { say } from "./terminal.ts";

/** Like `apply`, it takes the work so far, and signs nothing. */
export async function run({ target }: Args, asPullRequest = false): Promise<void> {
  const project = openHere();
  await refuseAgents(project.dirs, asPullRequest ? "open a pull request" : "make a branch");
  const file = ownJob(project, target);
  const work = new JobWork(file);
  await landSigned(project, file, work);
  await whileHeld(file, async () => {
    if (!file.job.outcome) await saveWorkspaces(work);
    const { change, leftOut } = await work.soFar();
    if (!change) throw new Error(`Job ${file.id} has changed no files.`);
    const remote = asPullRequest && remoteOf(file.dirs.root, file.job.base);
    const own = remote ? unpushedCount(file.dirs.root, remote, file.job.base) : 0;
    const { delivery, fault } = await putOnBranch(work, change.after, { asPullRequest, canPrompt: true });
    if (!delivery) throw new Error(fault);
    file.append({ type: "work_delivered", delivery, commit: change.after });
    updateBoards(project.jobs, file);
    if (fault) throw new Error(fault);
    say(
      lines(
        `Job ${file.id} is on the branch ${delivery.branch}. Your folder is as it was.`,
        delivery.url && `Pull request: ${delivery.url}`,
        own > 0 && `The push also published ${counted(own, "commit")} of yours.`,
        file.job.applied && "It holds the job's work alone, and none of your later edits to it.",
        leftOut.length > 0 && `Left out, since it is unfinished and conflicts with the rest: ${leftOut.join(", ")}`,
        file.job.outcome !== "done" && "This work has not been accepted.",
      ),
    );
  });
}
