import { userInfo } from "node:os";
import { askGit } from "../base/git.ts";
import type { Question, Room } from "../base/host.ts";
import { hashOf } from "../base/text.ts";
import { renderJob } from "../present/boards/render.ts";
import { gateText } from "../present/gate-text.ts";
import { CHOICE_LABELS } from "../present/labels.ts";
import { hearHandEdits } from "../store/hand-edits.ts";
import type { JobFile } from "../store/job-file.ts";
import type { Choice, EntryOf } from "../workflow/events.ts";
import type { Job } from "../workflow/job.ts";
import { type Decision, dueDecision } from "../workflow/next.ts";
import { isRunning } from "./run.ts";
import type { Project } from "./squad.ts";
import { noticeTreeChange } from "./tree.ts";

const NOT_NOW = "Not now";

/** A decision as the human sees it, the same in opencode, on the command line and on the web board. */
export interface Presented extends Question {
  kind: Decision["kind"];
  hash: string;
}

type RoomFor = (options: number) => Room | undefined;

const DESCRIPTIONS: Record<Choice, string> = {
  approve: "Sign this",
  change: "",
  retry: "Renew the allowance and go on",
  replan: "Send it back to the architect",
  overrule: "Go on in spite of it, on your record",
  cancel: "End the job and keep the files",
};

/** Of all that is put before the human, bar the cost, which moves while they read. */
function hashFor(job: Job, { kind, piece, choices }: Decision): string {
  const { title, requirements, rules, plan, holds, checkedTree } = job;
  const evidence = piece && [piece.id, piece.rounds.length, piece.rounds.at(-1), piece.changes, piece.stall];
  return hashOf(
    JSON.stringify([
      kind,
      choices,
      job.decisions.length,
      title,
      requirements,
      rules,
      plan,
      holds,
      checkedTree,
      evidence,
    ]),
  );
}

/** The decision that is due, by the journal alone. Nothing can be decided while the job still runs, or before a takeover. */
export function presented({ place }: Pick<Project, "place">, file: JobFile, roomFor?: RoomFor): Presented | undefined {
  const decision = dueDecision(file.job);
  if (!decision || !file.known || isRunning(place, file)) return undefined;
  return {
    kind: decision.kind,
    hash: hashFor(file.job, decision),
    header: `Squad: ${decision.kind}`,
    question: gateText(place, file, decision, roomFor?.(decision.choices.length + 1)),
    // First, because a host preselects it: a stray Enter signs nothing.
    options: [
      { label: NOT_NOW, description: "Decide later" },
      ...decision.choices.map((choice) => ({ label: CHOICE_LABELS[choice], description: DESCRIPTIONS[choice] })),
    ],
  };
}

/** The same, after taking in what has happened to the documents and the files since. */
export async function present(project: Project, file: JobFile, roomFor?: RoomFor): Promise<Presented | undefined> {
  if (!file.known || isRunning(project.place, file)) return undefined;
  const events = file.entries.length;
  hearHandEdits(file);
  await noticeTreeChange(project, file);
  if (file.entries.length > events) renderJob(project.jobs, file);
  return presented(project, file, roomFor);
}

export type Answered = "made" | "put_off" | "stale" | "not_offered";

/** Records the human's answer to what they were shown: an option's label, or typed text. */
export async function answer(
  project: Project,
  file: JobFile,
  { hash, text, via }: { hash: string; text: string; via: EntryOf<"decision_made">["via"] },
): Promise<Answered> {
  const typed = text.trim();
  const is = (label: string): boolean => label.toLowerCase() === typed.toLowerCase();
  if (!typed || is(NOT_NOW)) return "put_off";
  const choice =
    (Object.keys(CHOICE_LABELS) as Choice[]).find((one) => one !== "change" && is(CHOICE_LABELS[one])) ?? "change";
  // Only a yes depends on the files being as they were shown.
  const now = choice === "approve" || choice === "overrule" ? await present(project, file) : presented(project, file);
  const decision = dueDecision(file.job);
  if (!decision || now?.hash !== hash) return "stale";
  if (choice !== "change" && !decision.choices.includes(choice)) return "not_offered";

  const by = askGit(project.place.dir, "config", "user.name") ?? userInfo().username;
  const made = file.append(
    {
      type: "decision_made",
      kind: decision.kind,
      piece: decision.piece?.id,
      choice,
      text: choice === "change" ? typed : undefined,
      hash,
      by,
      via,
    },
    () => presented(project, file)?.hash === hash,
  );
  renderJob(project.jobs, file);
  return made ? "made" : "stale";
}
