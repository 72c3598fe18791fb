import { holdsWork, isGreen } from "./checks.ts";
import type { Draft } from "./draft.ts";
import type { CheckResult, EventOf, Stall } from "./events.ts";
import { isStage, type Piece } from "./job.ts";
import { lacksTests } from "./proof.ts";
import { missingReviewers } from "./review.ts";

function fail(draft: Draft, piece: Piece, result: "red" | "rejected"): void {
  draft.move(piece, "writing");
  draft.add({ type: "round_ended", piece: piece.id, result });
  const { failures } = piece;
  if (failures >= draft.job.settings.maxRounds)
    draft.stall(piece, { reason: "rounds", detail: `${failures} failed round${failures === 1 ? "" : "s"}` });
}

/** Ends the round once every reviewer has spoken. One rejection is a veto. */
export function concludeReview(draft: Draft, piece: Piece): void {
  const round = piece.rounds.at(-1);
  if (!round || missingReviewers(draft.job, piece).length > 0) return;
  const hasGate = !isStage(piece) || draft.job.settings.signStages;
  if (!piece.overruled && round.reviews.some((review) => review.verdict === "reject")) {
    fail(draft, piece, "rejected");
    return;
  }
  if (!piece.overruled) draft.add({ type: "round_ended", piece: piece.id, result: "passed" });
  draft.move(piece, hasGate ? "passed" : "approved");
}

/** A check that hangs or may not run says nothing about the work, so it costs no round. */
function stallOf({ status, command }: CheckResult): Stall | undefined {
  if (status === "timed_out") return { reason: "timeout", detail: `the check timed out: ${command}` };
  if (status === "denied") return { reason: "denied", detail: `your rules deny the check: ${command}` };
  return undefined;
}

export function concludeBaseline(draft: Draft, { results, greenInFolder }: EventOf<"baseline_ran">): void {
  const { job } = draft;
  const stall = results.flatMap((result) => (holdsWork(job, job.design, result) && stallOf(result)) || [])[0];
  // One that could not even start proves nothing about the old code, so it is not excused.
  const failed = results.filter(({ status }) => status === "failed").map(({ command }) => command);
  const earlier = job.stages.some(({ rounds }) => rounds.length > 0) ? job.excused : [];
  draft.excuse([...new Set([...earlier, ...failed])]);
  const detail = `red in the job's copy of the project, but green in your folder: ${greenInFolder.join(" · ")}`;
  draft.stall(job.design, greenInFolder.length > 0 ? { reason: "workspace", detail } : stall);
}

/** Once only, and never after a review of the round: some changes cannot be tested, and then the warning stands. */
function goesBackForTests({ rounds, overruled }: Piece): boolean {
  const round = rounds.at(-1);
  if (overruled || !round || round.result || rounds.some(({ result }) => result === "unproven")) return false;
  return round.proof?.warnings.some(lacksTests) ?? false;
}

export function concludeChecks(draft: Draft, piece: Piece, results: CheckResult[]): void {
  const { job } = draft;
  draft.excuse(job.excused.filter((command) => !results.some((one) => one.command === command && isGreen(one))));
  const reds = results.filter((result) => holdsWork(job, piece, result));
  const stall = reds.map(stallOf).find(Boolean);
  if (stall) {
    draft.move(piece, "writing");
    draft.stall(piece, stall);
  } else if (reds.length > 0) fail(draft, piece, "red");
  else if (goesBackForTests(piece)) {
    draft.move(piece, "writing");
    draft.add({ type: "round_ended", piece: piece.id, result: "unproven" });
  } else {
    draft.move(piece, "checked");
    concludeReview(draft, piece);
  }
}
