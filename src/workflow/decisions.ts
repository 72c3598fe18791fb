import { holdsWork } from "./checks.ts";
import type { EntryOf } from "./events.ts";
import { isStage, type Job, nameOf, newPiece, type Piece, piecesOf, usdOf } from "./job.ts";
import { dueDecision } from "./next.ts";
import { termsOf } from "./plan.ts";
import { beginRound, sendBack } from "./rounds.ts";

/** Counts only if it answers the very decision that is due, with a choice that was on offer. */
export function applyDecision(job: Job, entry: EntryOf<"decision_made">): void {
  const due = dueDecision(job);
  const { choice } = entry;
  if (due?.kind !== entry.kind || due.piece?.id !== entry.piece) return;
  if (choice !== "change" && !due.choices.includes(choice)) return;
  const { kind, piece } = due;
  job.decisions.push(entry);
  job.putBack = [];
  if (kind === "design") job.seenPlan = job.plan;
  if (entry.text) job.words.push({ from: "human", about: piece ? nameOf(piece) : kind, text: entry.text });

  if (choice === "cancel") job.outcome = "cancelled";
  else if (choice === "replan") {
    job.replanReason = piece?.stall && `${nameOf(piece)}: ${piece.stall.detail}`;
    reopenDesign(job);
  } else if (kind === "budget") job.allowanceUsd = usdOf(job.spent) + job.rules.limits.job_usd;
  else if (kind === "escalation" && piece) {
    if (choice === "overrule") overrule(job, piece);
    else if (piece === job.design && piece.status === "approved") job.baseline = undefined;
    piece.stall = undefined;
    piece.failures = 0;
  } else if (choice === "change") {
    if (!piece) job.requirementsStatus = "to_amend";
    else {
      sendBack(piece);
      piece.failures = 0;
    }
  } else sign(job, piece);
}

function sign(job: Job, piece?: Piece): void {
  job.holds = {};
  if (!piece) job.requirementsStatus = "signed";
  else piece.status = "approved";
  if (piece === job.design) adoptPlan(job);
  if (piece === job.acceptance) job.outcome = "done";
}

/** Approved stages that the new plan leaves as they were stay approved. The rest start over, on the files as they are. */
function adoptPlan(job: Job): void {
  job.plansSigned += 1;
  job.foreign = false;
  job.replanReason = undefined;
  job.stages = (job.plan?.stages ?? []).map((stage) => {
    const terms = termsOf(stage, job.requirements);
    const old = job.stages.find((piece) => piece.id === stage.id);
    if (old?.status === "approved" && old.terms === terms) return old;
    return { ...newPiece(stage.id, "waiting"), rounds: old?.rounds ?? [], stage, terms, apart: [] };
  });
  job.acceptance = { ...newPiece("acceptance", "written"), rounds: job.acceptance.rounds };
  // An earlier final review judged other code.
  if (job.acceptance.rounds.length > 0) beginRound(job.acceptance);
  if (!job.rules.developer) job.outcome = "designed";
}

export function reopenDesign(job: Job): void {
  for (const piece of piecesOf(job)) piece.stall = undefined;
  sendBack(job.design);
  job.design.failures = 0;
}

function overrule(job: Job, piece: Piece): void {
  if (piece === job.design && piece.status === "approved") {
    const hanging = job.baseline?.filter((result) => result.status === "timed_out" || result.status === "denied");
    job.excused.push(...(hanging ?? []).map((result) => result.command));
    return;
  }
  const round = piece.rounds.at(-1);
  const reds = round?.checks.filter((result) => holdsWork(job, result)).map((result) => result.command) ?? [];
  const reviews = round?.reviews ?? [];
  const unjudged = isStage(piece) && reviews.length === 0 ? piece.stage.requirements : [];
  const unmet = reviews.flatMap((review) => review.requirements.filter((row) => !row.met).map((row) => row.id));
  piece.overruled = {
    unmet: [...new Set([...unmet, ...unjudged])],
    problems: [
      ...(piece.stall ? [piece.stall.detail] : []),
      ...reds.map((command) => `red check: ${command}`),
      ...reviews.flatMap((review) => review.findings.map((finding) => `${finding.where}: ${finding.problem}`)),
    ],
  };
  // Otherwise the same red check would stop every later stage too.
  job.excused.push(...reds);
  // The design and the acceptance still have their gate ahead.
  piece.status = isStage(piece) ? "approved" : "passed";
}
