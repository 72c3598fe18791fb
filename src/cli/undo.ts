import { redact } from "../base/place.ts";
import { bullets, counted } from "../base/text.ts";
import { applyUndo, planUndo } from "../edits/reverse.ts";
import { trailOf } from "../runner/measure.ts";
import { runningJob, takeWorktree } from "../runner/run.ts";
import { keepDisplaced } from "../store/boards-folder.ts";
import type { Args } from "./args.ts";
import { openHere, ownJob, refuseAgents } from "./project.ts";
import { canAsk, say, shellWord, showPatch } from "./terminal.ts";

const BUSY = "A job is running in this worktree. Nothing was undone; pause it with Esc first.";

async function agreed(message: string): Promise<boolean> {
  if (!canAsk()) throw new Error("Nothing was undone. Without a terminal, add --yes.");
  const { confirm } = await import("@clack/prompts");
  return (await confirm({ message, initialValue: false })) === true;
}

export async function run({ target, yes }: Args): Promise<void> {
  const project = openHere();
  const { place } = project;
  refuseAgents(place, "undo");
  if (runningJob(place)) throw new Error(BUSY);
  const file = ownJob(project, target);
  const trail = trailOf(project, file);
  const undo = await planUndo(place, trail);
  if (undo.conflicts.length > 0) {
    const where = bullets(undo.conflicts.map(({ path, why }) => `${path}: ${why}`));
    throw new Error(`Nothing was undone, because later changes overlap those of job ${file.id}:\n${where}`);
  }

  showPatch(redact(place, await trail.patch(undo.edits)));
  if (undo.skipped.length > 0)
    say(`These stay, since their earlier contents were not recorded:\n${bullets(undo.skipped)}`);
  if (undo.edits.length === 0) return say(`Nothing of job ${file.id} is left to undo.`);
  const what = `job ${file.id} in ${counted(undo.edits.length, "file")}`;
  if (!yes && !(await agreed(`Undo ${what}?`))) return say("Nothing was undone.");

  // A file that the user saved during one of the job's commands is among these, so nothing may go for good.
  const kept = keepDisplaced(place, `${file.id}.patch`, await trail.exactPatch(undo.edits));
  // A job may have started while the user was reading.
  const release = await takeWorktree(place, file);
  if (!release) throw new Error(BUSY);
  try {
    applyUndo(place, trail, undo);
  } finally {
    release();
  }
  say(`Undid ${what}.${file.job.outcome ? "" : " The job is still open; cancel it at its next decision."}`);
  // From a subfolder, git would skip every path outside it without a word.
  say(`To get it back: git -C ${shellWord(place.root)} apply -R ${shellWord(kept)}`);
}
