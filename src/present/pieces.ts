import { isGreen } from "../workflow/checks.ts";
import type { CheckResult, Finding, Proof, Status } from "../workflow/events.ts";
import { activePieces, isStage, type Job, nameOf, type Piece, piecesOf, type Round } from "../workflow/job.ts";
import { isAlarm } from "../workflow/proof.ts";
import { CHECK_WORDS, STALL_WORDS, testsText } from "./labels.ts";
import { shownBy, warningText } from "./proof-text.ts";
import type { Badge, Tone } from "./tones.ts";

export type CheckView = CheckResult & Badge;

interface ReviewView extends Badge {
  role: string;
  findings: Finding[];
}

export interface RoundView extends Badge, Pick<Round, "summary" | "howToTry" | "commit"> {
  checks: CheckView[];
  proof: Badge[];
  reviews: ReviewView[];
}

export interface PieceView extends Badge {
  name: string;
  /** Why it is stuck, or what an overrule left unmet. */
  trouble?: string;
  rounds: RoundView[];
}

const STEP_TONES = {
  waiting: "quiet",
  queued: "quiet",
  writing: "busy",
  checking: "busy",
  "in review": "busy",
  "to sign": "due",
  approved: "good",
  escalated: "due",
  overruled: "due",
} satisfies Record<string, Tone>;

/** How far a piece has come, whether or not anything runs. */
export type PieceStep = keyof typeof STEP_TONES;

const STEPS: Record<Status, PieceStep> = {
  waiting: "waiting",
  writing: "writing",
  written: "checking",
  checked: "in review",
  passed: "to sign",
  approved: "approved",
  merged: "approved",
};

export function stepOf(piece: Piece): PieceStep {
  if (piece.stall) return "escalated";
  if (piece.overruled) return "overruled";
  return piece.status === "writing" && isStage(piece) && !piece.author ? "queued" : STEPS[piece.status];
}

/** Nothing reads as under way or due that is not. `running` is whether a host carries out the job's steps. */
export function pieceBadge(job: Job, piece: Piece, running: boolean): Badge {
  const step = stepOf(piece);
  const tone = STEP_TONES[step];
  if (step === "approved" || step === "overruled") return { label: step, tone };
  if (job.outcome)
    return { label: piece.author || piece.rounds.length > 0 ? "unfinished" : "not begun", tone: "quiet" };
  const isActive = activePieces(job).includes(piece);
  const isHalted = tone === "busy" ? !running || !isActive : step === "to sign" && !isActive;
  return isHalted ? { label: "paused", tone: "quiet" } : { label: step, tone };
}

/** A round is recorded when its work is handed in. */
const isWritingRound = (job: Job, piece: Piece): boolean =>
  piece.status === "writing" && !piece.stall && !job.outcome && activePieces(job).includes(piece);

/** The number of the last of a piece's `roundViews`, or 1. */
export const roundNumber = (job: Job, piece: Piece): number =>
  Math.max(1, piece.rounds.length + Number(isWritingRound(job, piece)));

export const checkView = (result: CheckResult): CheckView => ({
  ...result,
  label: [CHECK_WORDS[result.status], testsText(result)].filter(Boolean).join("; "),
  tone: result.status === "flaky" ? "due" : isGreen(result) ? "good" : "bad",
});

export const proofBadges = (proof: Proof): Badge[] => [
  ...proof.warnings.map((warning): Badge => ({ label: warningText(warning), tone: isAlarm(warning) ? "bad" : "due" })),
  ...shownBy({ ...proof, untried: 0 }).map((label): Badge => ({ label, tone: "good" })),
  ...shownBy({ warnings: [], untried: proof.untried }).map((label): Badge => ({ label, tone: "quiet" })),
];

const RESULTS: Record<NonNullable<Round["result"]>, Badge> = {
  red: { label: "red checks", tone: "bad" },
  unproven: { label: "unproven", tone: "due" },
  rejected: { label: "rejected", tone: "bad" },
  passed: { label: "passed", tone: "good" },
};

/** Nothing that is red reads as passed. */
function roundBadge({ result, checks, proof }: Round): Badge {
  if (result === "passed" && !checks.every(isGreen)) return { label: "reviewed, with red checks", tone: "bad" };
  if (result === "passed" && proof?.warnings.some(isAlarm)) return { label: "reviewed, with warnings", tone: "due" };
  return result ? RESULTS[result] : { label: "no verdict", tone: "quiet" };
}

const roundView = (round: Round): RoundView => ({
  ...roundBadge(round),
  summary: round.summary,
  howToTry: round.howToTry,
  commit: round.commit,
  checks: round.checks.map(checkView),
  proof: round.proof ? proofBadges(round.proof) : [],
  reviews: round.reviews.map(({ role, verdict, findings }) => ({
    role,
    findings,
    ...(verdict === "approve" ? { label: "approved", tone: "good" } : RESULTS.rejected),
  })),
});

/** Those on record, and the one that is being written. */
export function roundViews(job: Job, piece: Piece, running: boolean): RoundView[] {
  const open = { ...pieceBadge(job, piece, running), checks: [], proof: [], reviews: [] };
  return [...piece.rounds.map(roundView), ...(isWritingRound(job, piece) ? [open] : [])];
}

export function pieceView(job: Job, piece: Piece, running: boolean): PieceView {
  const { stall, overruled } = piece;
  const unmet =
    overruled && `Overruled by the human. Left unmet: ${[...overruled.unmet, ...overruled.problems].join("; ")}`;
  return {
    name: nameOf(piece),
    ...pieceBadge(job, piece, running),
    trouble: stall ? `It ${STALL_WORDS[stall.reason]}: ${stall.detail}` : unmet,
    rounds: roundViews(job, piece, running),
  };
}

/** Those of which there is something to tell. */
export const workedPieces = (job: Job): Piece[] =>
  piecesOf(job).filter(
    (piece) => piece.rounds.length > 0 || piece.stall || piece.overruled || isWritingRound(job, piece),
  );
