import type { Question, Room } from "../base/host.ts";
import { hashOf } from "../base/text.ts";
import type { JobFile } from "../store/job-file.ts";
import type { Choice } from "../workflow/events.ts";
import { commitOf, type Job } from "../workflow/job.ts";
import { type Decision, dueDecision, isOnOffer } from "../workflow/next.ts";
import { hasGh, remoteOf } from "../workspace/remote.ts";
import type { GateLine } from "./gate/parts.ts";
import { gateText } from "./gate/text.ts";
import { CHOICE_LABELS } from "./labels.ts";

export const NOT_NOW = "Not now";
export const TIGHT_ROWS = 16;

/** A decision as the human sees it, the same in opencode, on the command line and on the web board. */
export interface Presented extends Question {
  kind: Decision["kind"];
  hash: string;
  /** Whether typed text can be an answer. */
  takesText: boolean;
  /** The whole question, for a view that can scroll and style it. */
  lines: GateLine[];
}

export type RoomFor = (options: number, areDescribed: boolean) => Room | undefined;

/** The journal cannot know whether this machine can open a pull request. `remote` is where one would be pushed. */
export function offerOf({ job, dirs }: JobFile, { choices }: Decision): { choices: Choice[]; remote?: string } {
  const remote = choices.includes("pull_request") && hasGh() ? remoteOf(dirs.root, job.base) : undefined;
  return { choices: choices.filter((choice) => choice !== "pull_request" || remote), remote };
}

function descriptionOf(choice: Choice, { kind }: Decision, { job, id }: JobFile, remote?: string): string {
  const { inPlace } = job;
  return {
    approve: kind === "acceptance" && !inPlace ? "Sign this, and merge it into your folder, uncommitted" : "Sign this",
    change: "",
    retry: "Renew the allowance and go on",
    replan: "Send it back to the architect",
    overrule: "Go on in spite of it, on your record",
    cancel: inPlace ? "End the job and keep the files" : "End the job and leave your folder as it is",
    in_place: "Do without a copy, one stage at a time",
    plan_first: "Sign the requirements, and have the architect plan",
    branch: `Sign this, and put it on the new branch squad/${id}`,
    pull_request: `The same, then push it to ${remote} and open one`,
  }[choice];
}

/** Of all that is put before the human, bar the cost, which moves while they read. */
function hashFor(job: Job, { kind, piece, choices }: Decision): string {
  const { title, context, requirements, settings, plan, holds } = job;
  const work = piece && [
    piece.id,
    commitOf(job, piece),
    piece.rounds.length,
    piece.rounds.at(-1),
    piece.changes,
    piece.stall,
  ];
  return hashOf(
    JSON.stringify([kind, choices, job.decisions.length, title, context, requirements, settings, plan, holds, work]),
  );
}

/** Nothing can be decided while the job still runs, or before a takeover. */
const openDecision = (file: JobFile): Decision | undefined =>
  file.known && !file.isRunning ? dueDecision(file.job) : undefined;

export function decisionHash(file: JobFile): string | undefined {
  const decision = openDecision(file);
  return decision && hashFor(file.job, decision);
}

/** The decision that is due, by the journal alone. */
export function presented(file: JobFile, roomFor?: RoomFor): Presented | undefined {
  const decision = openDecision(file);
  if (!decision) return undefined;
  // A host lists typing last, and to a developer's question it is the answer. The other choices can be typed too.
  const isQuestion = roomFor && decision.piece?.stall?.reason === "blocked";
  const { choices: offered, remote } = offerOf(file, decision);
  const choices = offered.filter((choice) => !isQuestion || choice === "cancel");
  const options = [
    // First, because a host preselects it: a stray Enter signs nothing.
    { label: NOT_NOW, description: "Decide later" },
    ...choices.map((one) => ({ label: CHOICE_LABELS[one], description: descriptionOf(one, decision, file, remote) })),
  ];
  // In a small window the labels speak for themselves, and the rows of their descriptions go to the text.
  const [room, wider] = [true, false].map((areDescribed) => roomFor?.(options.length, areDescribed));
  const isTight = room && wider && room.rows < TIGHT_ROWS && wider.rows > room.rows;
  return {
    kind: decision.kind,
    hash: hashFor(file.job, decision),
    takesText: isOnOffer(decision, "change"),
    header: `Squad: ${decision.kind}`,
    ...gateText(file, decision, isTight ? wider : room, remote),
    options: isTight ? options.map(({ label }) => ({ label, description: "" })) : options,
  };
}
