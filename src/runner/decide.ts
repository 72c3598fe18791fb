import { userInfo } from "node:os";
import { askGit } from "../base/git.ts";
import { decisionHash, NOT_NOW, offerOf, type Presented, presented, type RoomFor } from "../present/decision.ts";
import { CHOICE_LABELS } from "../present/labels.ts";
import { recordHandEdits } from "../store/hand-edits.ts";
import type { JobFile } from "../store/job-file.ts";
import type { Choice, EntryOf } from "../workflow/events.ts";
import { commitOf } from "../workflow/job.ts";
import { dueDecision, isLanding, isOnOffer } from "../workflow/next.ts";
import { JobWork } from "../workspace/job-work.ts";
import { updateBoards } from "./boards.ts";
import { holdJob } from "./hold.ts";
import { land } from "./landing.ts";
import type { Project } from "./project.ts";
import { saveWorkspaces } from "./prune.ts";

/** The decision that is due, after taking in what the user has done to the documents since. */
export function takeEditsAndPresent(
  { jobs }: Pick<Project, "jobs">,
  file: JobFile,
  roomFor?: RoomFor,
): Presented | undefined {
  if (!file.known || file.isRunning) return undefined;
  const events = file.entries.length;
  recordHandEdits(file);
  if (file.entries.length > events) updateBoards(jobs, file);
  return presented(file, roomFor);
}

type Answered = "made" | "put_off" | "stale" | "edited" | "not_offered";

export const NOT_COUNTED: Record<"stale" | "edited", string> = {
  stale: "That answer does not count: what was shown has changed since.",
  edited:
    "Not signed yet: files were edited in the job's workspace. They are now part of the work, and are checked before you are asked again.",
};

/** Does what is left of a signed job, or of a killed `apply`. No model is needed for it, so it happens wherever the signature was given. */
export async function landSigned({ jobs, changes }: Project, file: JobFile, work = new JobWork(file)): Promise<void> {
  if (!isLanding(file.job) && !file.job.landing) return;
  const held = await holdJob(file);
  // Whoever runs the job lands it.
  if ("busy" in held) return;
  try {
    await land(work, changes);
  } finally {
    held.release();
    updateBoards(jobs, file);
  }
}

/** Any text but a label is a change request. Nothing stands for putting the decision off. */
export function choiceIn(text: string): Choice | undefined {
  const is = (label: string): boolean => label.toLowerCase() === text.trim().toLowerCase();
  if (is("") || is(NOT_NOW)) return undefined;
  return (Object.keys(CHOICE_LABELS) as Choice[]).find((one) => is(CHOICE_LABELS[one])) ?? "change";
}

/** Records the human's answer to what they were shown: an option's label, or typed text. */
export async function answer(
  project: Project,
  file: JobFile,
  { hash, text, via }: { hash: string; text: string; via: EntryOf<"decision_made">["via"] },
): Promise<Answered> {
  const choice = choiceIn(text);
  if (!choice) return "put_off";
  // Only a yes depends on the documents being as they were shown.
  const isYes = ["approve", "overrule", "branch", "pull_request", "plan_first"].includes(choice);
  if (isYes) takeEditsAndPresent(project, file);
  const decision = dueDecision(file.job);
  if (!decision || decisionHash(file) !== hash) return "stale";
  if (!isOnOffer({ ...decision, choices: offerOf(file, decision).choices }, choice)) return "not_offered";

  const { kind, piece } = decision;
  const work = new JobWork(file);
  const signsCode = piece && isYes && (kind === "stage" || kind === "acceptance");
  if (signsCode && (await work.takeInLateEdits(piece))) {
    updateBoards(project.jobs, file);
    return "edited";
  }
  const made = file.append(
    {
      type: "decision_made",
      kind,
      piece: piece?.id,
      commit: piece && commitOf(file.job, piece),
      choice,
      text: choice === "change" ? text.trim() : undefined,
      hash,
      by: askGit(project.dirs.dir, "config", "user.name") ?? userInfo().username,
      via,
    },
    () => decisionHash(file) === hash,
  );
  if (made && (choice === "cancel" || kind === "escalation")) await saveWorkspaces(work);
  updateBoards(project.jobs, file);
  if (made) await landSigned(project, file, work);
  return made ? "made" : "stale";
}
