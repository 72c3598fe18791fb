import type {
  Base,
  Change,
  Changes,
  CheckResult,
  Delivery,
  EntryOf,
  JobSettings,
  Obstacle,
  Plan,
  Proof,
  Reviewed,
  Spend,
  Stage,
  Stall,
  Status,
  Verdict,
} from "./events.ts";

export interface Review extends Verdict {
  role: string;
  /** Each with the text that the requirement had when it was judged. */
  requirements: (Verdict["requirements"][number] & { text?: string })[];
}

export interface Round {
  /** Missing where nobody wrote anything: the first round of the acceptance. */
  summary?: string;
  howToTry?: string;
  /** The author's answers to findings and warnings. */
  forReviewer?: string;
  /** What its checks ran on. */
  commit?: string;
  checks: CheckResult[];
  proof?: Proof;
  reviews: Review[];
  result?: "red" | "unproven" | "rejected" | "passed";
}

/**
 * The design, each stage and the acceptance are pieces, and all travel one road: waiting → writing → written →
 * checked → passed (by review) → approved (by the human, where a gate stands) → merged (a stage, into the job).
 */
export interface Piece {
  id: string;
  status: Status;
  rounds: Round[];
  /** Failed rounds since the human last renewed the allowance. */
  failures: number;
  /** The session that rework returns to. */
  author?: { session: string };
  /** Its latest work. The acceptance's is the job's: the base with every merged stage. */
  commit?: string;
  /** Files that a merge left for its developer to resolve. */
  conflicts: string[];
  /** Those of them that clash with something of the user's that is in no commit, so that no marker shows it. */
  obstacles?: Obstacle[];
  stall?: Stall;
  changes?: Changes;
  overruled?: { unmet: string[]; problems: string[] };
}

export interface StagePiece extends Piece {
  stage: Stage;
  /** The stage with the text of its requirements, to tell whether a new plan leaves it as it was. */
  fingerprint: string;
  /** The number of the workspace that it holds from its start to its merge. */
  workspace?: number;
  /** The job's commit that its work starts from, and the stages that were merged by then. */
  from?: string;
  buildsOn: string[];
}

export interface Requirement {
  id: string;
  text: string;
}

export interface Job {
  title: string;
  session: string;
  /** As they were when it was opened or amended. The journal calls them `rules`. */
  settings: JobSettings;
  openedAt: string;
  updatedAt: string;
  requirements: Requirement[];
  requirementsStatus: "unsigned" | "signed" | "to_amend";
  context?: string;
  /** One decision signs its requirements and its plan of one stage. */
  quick: boolean;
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
  /** It works in the user's folder, not in a copy. */
  inPlace: boolean;
  base?: Base;
  /** Its work on the base before this one, which is still whole while a conflict is open. */
  beforeMove?: Change;
  /** The small change that it took over. */
  begun?: Change;
  /** What it last wrote into the user's folder, and what it was about to write. */
  applied?: Change;
  landing?: Change;
  /** The branch that it was last put on. */
  delivered?: Delivery;
  /** That work has left the folder again. */
  undone: boolean;
  baseline?: CheckResult[];
  /** Checks that may stay red, as long as no further test fails in them: red before the job, or overruled. */
  excused: string[];
  changedSinceReview: string[];
  /** Each time that a late edit to a file in a workspace sent a piece back to its checks, since a developer last reported. */
  editedByHand: string[];
  /** Protected files restored since the last decision. The change may have been the human's own. */
  putBack: string[];
  /** What else the next decision must tell the human. */
  notices: string[];
  /** What the human has typed at decisions, and the orchestrator has passed on. */
  instructions: { from: "human" | "orchestrator"; about: string; text: string }[];
  /** Failures of /test and /review, which hold the next gate. */
  holds: { test?: string; review?: string };
  rejected?: Reviewed;
  decisions: EntryOf<"decision_made">[];
  assignments: (EntryOf<"assignment_started"> & { endedAt?: string; outcome?: string })[];
  spent: Spend[];
  allowanceUsd: number;
  outcome?: "done" | "designed" | "cancelled";
}

export const newPiece = (id: string, status: Status): Piece => ({ id, status, rounds: [], failures: 0, conflicts: [] });

export const piecesOf = (job: Job): Piece[] => [job.design, ...job.stages, job.acceptance];

export const findPiece = (job: Job, id?: string): Piece | undefined => piecesOf(job).find((piece) => piece.id === id);

export const isStage = (piece: Piece): piece is StagePiece => "stage" in piece;

/** In a job of one stage, that stage's review is the final review. */
export const hasOneReview = (job: Job): boolean => job.stages.length === 1 && (job.plansSigned === 1 || job.quick);

/** Of the acceptance: a developer has changed what the stages made. */
export const isRewritten = ({ rounds }: Piece): boolean => rounds.some(({ summary }) => summary !== undefined);

export const nameOf = (piece: Piece): string => (isStage(piece) ? `stage ${piece.id}` : piece.id);

export const usdOf = (spent: Spend[]): number => spent.reduce((sum, { usd }) => sum + usd, 0);

export const stagesCovering = ({ plan }: Job, requirement: string): string[] =>
  (plan?.stages ?? []).filter(({ requirements }) => requirements.includes(requirement)).map(({ id }) => id);

export function phaseOf(job: Job): "requirements" | "design" | "stages" | "acceptance" {
  if (job.requirementsStatus !== "signed") return "requirements";
  if (job.design.status !== "approved" || !job.settings.developer) return "design";
  return job.stages.some((piece) => piece.status !== "merged") ? "stages" : "acceptance";
}

/** The pieces of the current phase. An event about any other piece is out of turn. */
export function activePieces(job: Job): Piece[] {
  return { requirements: [], design: [job.design], stages: job.stages, acceptance: [job.acceptance] }[phaseOf(job)];
}

/** The latest work on a piece. In place there is one line of work, which is the job's. */
export const commitOf = (job: Job, piece: Piece): string | undefined =>
  (job.inPlace ? undefined : piece.commit) ?? job.acceptance.commit;

export const workspaceNumberOf = (piece: Piece): number => (isStage(piece) && piece.workspace) || 0;

/** Files that have changed late so often that a program must be writing them, which would hold the job for ever. */
export const everChangingFiles = ({ editedByHand }: Job): string[] => [
  ...new Set(editedByHand.filter((path, index) => editedByHand.indexOf(path) < index)),
];

/** The round that a piece is in, counted from 1. */
export const roundOf = (piece: Piece): number =>
  Math.max(1, piece.rounds.length + (piece.status === "waiting" || piece.status === "writing" ? 1 : 0));

/** Adds to a list that has one row per role and model. */
export function addSpend(spent: Spend[], more: Spend): void {
  const row = spent.find((spend) => spend.role === more.role && spend.model === more.model);
  if (!row) spent.push({ ...more });
  else for (const key of ["calls", "tokens", "usd", "unpricedCalls"] as const) row[key] += more[key];
}

export const fingerprintOf = (stage: Stage, requirements: Requirement[]): string =>
  JSON.stringify([
    [stage.title, stage.brief, stage.files, stage.after ?? [], stage.checks ?? [], stage.proof ?? true],
    requirements.filter((requirement) => stage.requirements.includes(requirement.id)),
  ]);
