import { bullets, counted } from "../base/text.ts";
import { updateBoards } from "../runner/boards.ts";
import { installAdvice, recoverLanding, writeToFolder } from "../runner/landing.ts";
import type { Project } from "../runner/project.ts";
import { keepDisplaced } from "../store/boards-folder.ts";
import type { JobFile } from "../store/job-file.ts";
import { hideSecrets } from "../store/secrets.ts";
import { JobWork } from "../workspace/job-work.ts";
import { planLanding } from "../workspace/landing.ts";
import type { Args } from "./args.ts";
import { openHere, ownJob, refuseAgents, whileHeld } from "./project.ts";
import { canAsk, say, shellWord, showPatch } from "./terminal.ts";

/** The jobs whose work is in the folder, the latest to get there first. */
function lastApplied({ jobs }: Project): JobFile[] {
  const appliedAt = ({ entries, job }: JobFile): string =>
    entries.findLast(({ type }) => type === "work_applied")?.at ?? job.updatedAt;
  return jobs
    .list()
    .flatMap(({ file, job }) => (file.known && (job?.applied || job?.inPlace) ? file : []))
    .sort((a, b) => appliedAt(b).localeCompare(appliedAt(a)));
}

async function agreed(message: string): Promise<boolean> {
  if (!canAsk()) throw new Error("Nothing was undone. Without a terminal, add --yes.");
  const { confirm } = await import("@clack/prompts");
  return (await confirm({ message, initialValue: false })) === true;
}

export async function run({ target, yes }: Args): Promise<void> {
  const project = openHere();
  const { dirs } = project;
  await refuseAgents(dirs, "undo");
  const file = ownJob(project, target, () => lastApplied(project));
  const work = new JobWork(file);
  await whileHeld(file, () => recoverLanding(work));
  const applied = await work.applied();
  if (!applied) return say(`Job ${file.id} has put nothing into your folder, so there is nothing to undo.`);
  const planned = await planLanding(work.repository, { before: applied.after, after: applied.before });
  if (planned.conflicts) {
    const where = bullets(planned.conflicts.map(({ path, why }) => `${path}: ${why}`));
    throw new Error(`Nothing was undone, because later changes overlap those of job ${file.id}:\n${where}`);
  }

  const { change } = planned;
  const { length } = await work.paths(change);
  if (length === 0) return say(`Nothing of job ${file.id} is left to undo.`);
  showPatch(hideSecrets(dirs, (await work.repository.patch(change)).toString()));
  const what = `job ${file.id} in ${counted(length, "file")}`;
  if (!yes && !(await agreed(`Undo ${what}?`))) return say("Nothing was undone.");

  const kept = keepDisplaced(dirs, `${file.id}.patch`, await work.repository.patch(change, true));
  await whileHeld(file, async () => {
    await writeToFolder(work, project.changes, change, "Undid");
    file.append({ type: "work_undone" });
    updateBoards(project.jobs, file);
  });
  say(`Undid ${what}.${file.job.outcome ? "" : " The job is still open; cancel it at its next decision."}`);
  const advice = await installAdvice(work, change);
  if (advice) say(advice);
  // From a subfolder, git would skip every path outside it without a word.
  say(`To get it back: git -C ${shellWord(dirs.root)} apply -R ${shellWord(kept)}`);
}
