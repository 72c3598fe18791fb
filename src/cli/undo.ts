import { isUtf8 } from "node:buffer";
import { type Place, redact } from "../base/place.ts";
import { bullets, counted } from "../base/text.ts";
import { keepDisplaced } from "../boards/folder.ts";
import { applyUndo, planUndo } from "../changes/reverse.ts";
import type { Edit, Trail } from "../changes/trail.ts";
import { isBinary } from "../changes/version.ts";
import { trailOf } from "../runner/measure.ts";
import { runningJob, takeWorktree } from "../runner/run.ts";
import { openHere, ownJob, refuseAgents } from "./project.ts";
import { canAsk, say, shellWord, showPatch } from "./terminal.ts";
import type { Args } from "./verbs.ts";

const BUSY = "A job is running in this worktree. Nothing was undone; pause it with Esc first.";

async function agreed(message: string): Promise<boolean> {
  if (!canAsk()) throw new Error("Nothing was undone. Without a terminal, add --yes.");
  const { confirm } = await import("@clack/prompts");
  return (await confirm({ message, initialValue: false })) === true;
}

/**
 * Saves what the edits take away, and returns how to get it back. A file that the user saved during one of the job's
 * commands is among them, so nothing may go for good.
 */
async function keepUndone(place: Place, trail: Trail, id: string, edits: Edit[]): Promise<string[]> {
  // A patch holds only UTF-8 text, and git refuses all of it over one file that it cannot restore.
  const asText = edits.filter(({ before, after }) =>
    [before, after]
      .map((side) => trail.contentOf(side))
      .every((bytes) => !bytes || (isUtf8(bytes) && !isBinary(bytes))),
  );
  const whole = edits.flatMap((edit) => {
    const bytes = !asText.includes(edit) && trail.contentOf(edit.before);
    return bytes ? `${edit.path} is saved as ${keepDisplaced(place, edit.path, bytes)}` : [];
  });
  if (asText.length === 0) return whole;
  const patch = keepDisplaced(place, `${id}.patch`, await trail.patch(asText));
  // From a subfolder, git would skip every path outside it without a word.
  return [`To get it back: git -C ${shellWord(place.root)} apply -R ${shellWord(patch)}`, ...whole];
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

  const waysBack = await keepUndone(place, trail, file.id, undo.edits);
  // A job may have started while the user was reading.
  const release = await takeWorktree(place, file);
  if (!release) throw new Error(BUSY);
  try {
    applyUndo(place, trail, undo);
  } finally {
    release();
  }
  say(`Undid ${what}.${file.job.outcome ? "" : " The job is still open; cancel it at its next decision."}`);
  for (const way of waysBack) say(way);
}
