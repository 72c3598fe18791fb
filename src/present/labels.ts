import { counted } from "../base/text.ts";
import type { CheckResult, Choice, EntryOf, Finding, Spend, Stall } from "../workflow/events.ts";
import { isStage, type Job, nameOf, type Piece, roundOf } from "../workflow/job.ts";
import { type Decision, next } from "../workflow/next.ts";

/** One wording for each thing, shared by boards, gates, briefs and views. */

export const CHOICE_LABELS: Record<Choice, string> = {
  approve: "Approve",
  change: "Change request",
  retry: "Keep trying",
  replan: "Revise plan",
  overrule: "Overrule",
  cancel: "Cancel job",
};

export const CHECK_WORDS: Record<CheckResult["status"], string> = {
  passed: "passed",
  flaky: "flaky (failed, then passed)",
  failed: "failed",
  unstartable: "could not start",
  timed_out: "timed out",
  denied: "not run (denied by the user's rules)",
};

export const STALL_WORDS: Record<Stall["reason"], string> = {
  rounds: "keeps failing",
  blocked: "is blocked",
  limit: "hit a limit",
  timeout: "has a check that hangs",
  denied: "has a check that may not run",
  provider: "has no working model",
  silent: "got no answer",
};

export const VIA_WORDS: Record<EntryOf<"decision_made">["via"], string> = {
  opencode: "in opencode",
  cli: "on the command line",
  web: "on the web board",
};

export const findingText = ({ dimension, where, problem }: Finding): string => `${where} (${dimension}): ${problem}`;

export const usdText = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

export function costText(spent: Pick<Spend, "usd" | "calls" | "unpricedCalls">[]): string {
  const sum = (key: "usd" | "calls" | "unpricedCalls"): number => spent.reduce((total, spend) => total + spend[key], 0);
  const [usd, unpriced] = [usdText(sum("usd")), sum("unpricedCalls")];
  if (unpriced === 0) return usd;
  const why = `no price for ${counted(unpriced, "model call")}`;
  return sum("usd") > 0 ? `${usd} and an unknown amount (${why})` : `unknown (${why})`;
}

export function decisionTitle({ kind, piece }: Decision): string {
  if (kind === "budget") return "the cost limit is reached";
  if (piece?.stall) return `${nameOf(piece)} ${STALL_WORDS[piece.stall.reason]}`;
  return `sign ${piece && isStage(piece) ? nameOf(piece) : `the ${kind}`}`;
}

export function pieceState(piece: Piece): string {
  if (piece.stall) return "escalated";
  if (piece.overruled) return "overruled";
  if (piece.status === "writing" && isStage(piece) && !piece.author) return "queued";
  const words = {
    waiting: "waiting",
    writing: "writing",
    written: "checking",
    checked: "in review",
    passed: "to sign",
  };
  return piece.status === "approved" ? "approved" : words[piece.status];
}

const withRound = (piece: Piece): string => `${nameOf(piece)} (round ${roundOf(piece)})`;

/** Where a job stands, in a few words. */
export function standing(job: Job): string {
  const step = next(job);
  switch (step.do) {
    case "end":
      return job.outcome === "designed" ? "ended at the signed design" : `${job.outcome}`;
    case "amend":
      return "waits for amended requirements";
    case "ask":
      return `waits for you: ${decisionTitle(step.decision)}`;
    case "run_baseline":
      return "checks before the first stage";
    case "start_wave":
      return `next wave: ${step.stages.join(", ")}`;
    case "write":
      return `writing ${step.pieces.map(withRound).join(", ")}`;
    case "run_checks":
      return `checking ${step.pieces.map(withRound).join(", ")}`;
    case "review":
      return `reviewing ${[...new Set(step.reviews.map(({ piece }) => withRound(piece)))].join(", ")}`;
  }
}
