import { bullets, counted, lines } from "../base/text.ts";
import { updateBoards } from "../runner/boards.ts";
import { landSigned } from "../runner/decide.ts";
import { applyWork, installAdvice, recoverLanding } from "../runner/landing.ts";
import { saveWorkspaces } from "../runner/prune.ts";
import { isLanding } from "../workflow/next.ts";
import { JobWork } from "../workspace/job-work.ts";
import type { Args } from "./args.ts";
import { openHere, ownJob, refuseAgents, reportDecided, whileHeld } from "./project.ts";
import { say } from "./terminal.ts";

export async function run({ target }: Args): Promise<void> {
  const project = openHere();
  await refuseAgents(project.dirs, "apply");
  const file = ownJob(project, target);
  if (isLanding(file.job)) return landSigned(project, file).then(() => reportDecided(file));
  const work = new JobWork(file);
  await whileHeld(file, async () => {
    await recoverLanding(work);
    await saveWorkspaces(work);
    const { change: soFar, leftOut } = await work.soFar();
    if (!soFar) throw new Error(`Job ${file.id} has changed no files.`);
    const planned = await applyWork(work, project.changes, soFar);
    if (planned.conflicts) {
      const where = bullets(planned.conflicts.map(({ path, why }) => `${path}: ${why}`));
      throw new Error(`Nothing was applied, because your changes overlap those of job ${file.id}:\n${where}`);
    }
    const { length } = await work.paths(planned.change);
    updateBoards(project.jobs, file);
    say(
      lines(
        length > 0
          ? `Applied job ${file.id} to ${counted(length, "file")}, uncommitted.`
          : `Your folder already has all of job ${file.id}.`,
        leftOut.length > 0 && `Left out, since it is unfinished and conflicts with the rest: ${leftOut.join(", ")}`,
        file.job.outcome !== "done" && "This work has not been accepted.",
        await installAdvice(work, planned.change),
      ),
    );
  });
}
