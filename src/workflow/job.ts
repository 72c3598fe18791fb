import type { Changes, CheckResult, EntryOf, Plan, Rules, Spend, Stage, Stall, Verdict } from "./events.ts";

/**
 * The design, each stage and the acceptance are pieces, and all travel one road:
 * waiting → writing → written → checked → passed (by review) → approved (by the human, where a gate stands).
 */
export type Status = "waiting" | "writing" | "written" | "checked" | "passed" | "approved";

export interface Round {
  /** Missing where nobody wrote anything: the first round of the acceptance. */
  summary?: string;
  checks: CheckResult[];
  reviews: (Verdict & { role: string })[];
  result?: "red" | "rejected" | "passed";
}

export interface Piece {
  id: string;
  status: Status;
  rounds: Round[];
  /** Failed rounds since the human last renewed the allowance. */
  failures: number;
  /** The session that rework returns to, and whether it has already handed something in. */
  author?: { session: string; reported: boolean };
  stall?: Stall;
  changes?: Changes;
  overruled?: { unmet: string[]; problems: string[] };
}

export interface StagePiece extends Piece {
  stage: Stage;
  /** The stage with the text of its requirements, to tell whether a new plan leaves it as it was. */
  terms: string;
  /** Stages it has collided with, and so never shares a wave with again. */
  apart: string[];
}

export interface Requirement {
  id: string;
  text: string;
}

export interface Job {
  title: string;
  session: string;
  rules: Rules;
  openedAt: string;
  updatedAt: string;
  requirements: Requirement[];
  requirementsStatus: "unsigned" | "signed" | "to_amend";
  context?: string;
  plan?: Plan;
  /** The plan as the human last decided on it. */
  seenPlan?: Plan;
  plansSigned: number;
  /** What was stuck when the human asked for a revised plan. */
  replanReason?: string;
  /** Taken over from another machine, and not yet signed on this one. */
  foreign: boolean;
  design: Piece;
  stages: StagePiece[];
  acceptance: Piece;
  baseline?: CheckResult[];
  /** Red checks that hold nothing until they pass: red before the job, or overruled. */
  excused: string[];
  /** Positions in the folder's change history: where the job began, and what the last checks saw. */
  firstTree: number;
  checkedTree?: number;
  changedSinceReview: string[];
  /** Protected files restored since the last decision. The change may have been the human's own. */
  putBack: string[];
  words: { from: "human" | "orchestrator"; about: string; text: string }[];
  /** Failures of /test and /review, which hold the next gate. */
  holds: { test?: string; review?: string };
  decisions: EntryOf<"decision_made">[];
  assignments: (EntryOf<"assignment_started"> & { endedAt?: string; outcome?: string })[];
  spent: Spend[];
  allowanceUsd: number;
  outcome?: "done" | "designed" | "cancelled";
}

export const newPiece = (id: string, status: Status): Piece => ({ id, status, rounds: [], failures: 0 });

export const piecesOf = (job: Job): Piece[] => [job.design, ...job.stages, job.acceptance];

export const findPiece = (job: Job, id?: string): Piece | undefined => piecesOf(job).find((piece) => piece.id === id);

export const isStage = (piece: Piece): piece is StagePiece => "stage" in piece;

export const nameOf = (piece: Piece): string => (isStage(piece) ? `stage ${piece.id}` : piece.id);

export const usdOf = (spent: Spend[]): number => spent.reduce((sum, { usd }) => sum + usd, 0);

export const stagesCovering = ({ plan }: Job, requirement: string): string[] =>
  (plan?.stages ?? []).filter(({ requirements }) => requirements.includes(requirement)).map(({ id }) => id);

export function phaseOf(job: Job): "requirements" | "design" | "stages" | "acceptance" {
  if (job.requirementsStatus !== "signed") return "requirements";
  if (job.design.status !== "approved" || !job.rules.developer) return "design";
  return job.stages.some((piece) => piece.status !== "approved") ? "stages" : "acceptance";
}

/** The pieces of the current phase. An event about any other piece is out of turn and changes nothing. */
export function activePieces(job: Job): Piece[] {
  return { requirements: [], design: [job.design], stages: job.stages, acceptance: [job.acceptance] }[phaseOf(job)];
}

/** The round that a piece is in, counted from 1. */
export const roundOf = (piece: Piece): number =>
  Math.max(1, piece.rounds.length + (piece.status === "waiting" || piece.status === "writing" ? 1 : 0));

/** Adds to a list that has one row per role and model. */
export function addSpend(spent: Spend[], more: Spend): void {
  const row = spent.find((spend) => spend.role === more.role && spend.model === more.model);
  if (!row) spent.push({ ...more });
  else for (const key of ["calls", "tokens", "usd", "unpricedCalls"] as const) row[key] += more[key];
}
