import { checksOf, holdsWork, isGreen, nextToFix, suspectsOf } from "./checks.ts";
import type { CheckResult, Stall } from "./events.ts";
import { activePieces, isStage, type Job, type Piece, type Round } from "./job.ts";
import { missingReviewers } from "./review.ts";

export function beginRound(piece: Piece, summary?: string): Round {
  const round: Round = { summary, checks: [], reviews: [] };
  piece.rounds.push(round);
  if (piece.author && summary !== undefined) piece.author.reported = true;
  return round;
}

/** A stage goes back to wait for a wave, since its files may overlap those of the stages that run next. */
export function sendBack(piece: Piece): void {
  piece.status = isStage(piece) ? "waiting" : "writing";
  piece.overruled = undefined;
}

function fail(job: Job, piece: Piece, result: "red" | "rejected"): void {
  const round = piece.rounds.at(-1);
  if (round) round.result = result;
  piece.failures += 1;
  if (piece.failures >= job.rules.maxRounds) {
    piece.stall = { reason: "rounds", detail: `${piece.failures} failed round${piece.failures === 1 ? "" : "s"}` };
  }
}

/** Ends the round once every reviewer has spoken. One rejection is a veto. */
export function concludeReview(job: Job, piece: Piece): void {
  const round = piece.rounds.at(-1);
  if (!round || missingReviewers(job, piece).length > 0) return;
  if (piece.overruled) {
    piece.status = "passed";
  } else if (round.reviews.some((review) => review.verdict === "reject")) {
    sendBack(piece);
    fail(job, piece, "rejected");
  } else {
    round.result = "passed";
    piece.status = isStage(piece) && !job.rules.signStages ? "approved" : "passed";
  }
}

/** A check that hangs or may not run says nothing about the work, so it costs no round. */
export function stallOf(result: CheckResult): Stall | undefined {
  if (result.status === "timed_out") return { reason: "timeout", detail: `the check timed out: ${result.command}` };
  if (result.status === "denied") return { reason: "denied", detail: `your rules deny the check: ${result.command}` };
  return undefined;
}

export function applyChecks(job: Job, results: CheckResult[]): void {
  const written = activePieces(job).filter((piece) => piece.status === "written");
  const ran = new Set(results.map((result) => result.command));
  // A check that is left out has not passed.
  if (!checksOf(job, written).every((command) => ran.has(command))) return;
  job.excused = job.excused.filter(
    (command) => !results.some((result) => result.command === command && isGreen(result)),
  );

  const suspected = new Set<Piece>();
  const blamed = new Map<Piece, Stall | undefined>();
  for (const red of results.filter((result) => holdsWork(job, result))) {
    const suspects = suspectsOf(red.command, written);
    for (const suspect of suspects) suspected.add(suspect);
    const fixer = suspects.find((suspect) => blamed.has(suspect)) ?? nextToFix(suspects);
    if (fixer) blamed.set(fixer, blamed.get(fixer) ?? stallOf(red));
  }

  for (const piece of written) {
    const own = checksOf(job, [piece]);
    (piece.rounds.at(-1) ?? beginRound(piece)).checks = results.filter((result) => own.includes(result.command));
    if (blamed.has(piece)) {
      piece.status = "writing";
      piece.overruled = undefined;
      piece.stall = blamed.get(piece);
      if (!piece.stall) fail(job, piece, "red");
    } else if (!suspected.has(piece)) {
      piece.status = "checked";
      concludeReview(job, piece);
    }
  }
}
