import type { Fact } from "./events.ts";
import { findPiece, fingerprintOf, type Job, newPiece, type Piece, type Round } from "./job.ts";

export function beginRound(piece: Piece, summary?: string): Round {
  const round: Round = { summary, checks: [], reviews: [] };
  piece.rounds.push(round);
  return round;
}

export const mergedStages = ({ stages }: Job): string[] =>
  stages.flatMap(({ id, status }) => (status === "merged" ? id : []));

/** What each fact means. Stored journals depend on it, so a rule changes by concluding other facts, never here. */
export function applyFact(job: Job, fact: Fact): void {
  if ("piece" in fact) {
    const piece = findPiece(job, fact.piece);
    if (piece) applyToPiece(piece, fact);
    return;
  }
  switch (fact.type) {
    case "requirements_moved":
      job.requirementsStatus = fact.to;
      break;
    case "checks_excused":
      job.excused = fact.commands;
      break;
    case "holds_lifted":
      [job.holds, job.rejected] = [{}, undefined];
      break;
    case "allowance_set":
      job.allowanceUsd = fact.usd;
      break;
    case "replan_asked":
      job.replanReason = fact.reason;
      break;
    case "quick_ended":
      job.quick = false;
      break;
    case "plan_adopted":
      adoptPlan(job, fact.kept);
      break;
    case "baseline_dropped":
      job.baseline = undefined;
      break;
    case "moved_in_place":
      [job.inPlace, job.base] = [true, undefined];
      for (const piece of job.stages) piece.from = undefined;
      break;
    case "job_ended":
      job.outcome = fact.outcome;
      break;
    default:
      fact satisfies never;
  }
}

function applyToPiece(piece: Piece, fact: Extract<Fact, { piece: string }>): void {
  switch (fact.type) {
    case "piece_moved":
      piece.status = fact.to;
      if (fact.to === "waiting" || fact.to === "writing") piece.overruled = undefined;
      break;
    case "round_ended":
      Object.assign(piece.rounds.at(-1) ?? {}, { result: fact.result });
      if (fact.result === "red" || fact.result === "rejected") piece.failures += 1;
      break;
    case "piece_stalled":
      piece.stall = fact.stall;
      break;
    case "stall_lifted":
      piece.stall = undefined;
      break;
    case "rounds_renewed":
      piece.failures = 0;
      break;
    case "piece_overruled":
      piece.overruled = { unmet: fact.unmet, problems: fact.problems };
      break;
    default:
      fact satisfies never;
  }
}

/** A stage that is not kept starts over, with the work that it had not yet merged. */
function adoptPlan(job: Job, kept: string[]): void {
  Object.assign(job, { plansSigned: job.plansSigned + 1, foreign: false, replanReason: undefined });
  job.stages = (job.plan?.stages ?? []).map((stage) => {
    const old = job.stages.find((piece) => piece.id === stage.id);
    if (old && kept.includes(stage.id)) return old;
    const unmerged = old && old.status !== "merged" && { from: old.from, commit: old.commit, conflicts: old.conflicts };
    const fingerprint = fingerprintOf(stage, job.requirements);
    return {
      ...newPiece(stage.id, "waiting"),
      rounds: old?.rounds ?? [],
      ...unmerged,
      stage,
      fingerprint,
      buildsOn: [],
    };
  });
  const { rounds, commit, conflicts } = job.acceptance;
  job.acceptance = {
    ...newPiece("acceptance", conflicts.length > 0 ? "writing" : "written"),
    rounds,
    commit,
    conflicts,
  };
  // An earlier final review judged other code.
  if (rounds.length > 0) beginRound(job.acceptance);
}
