import { holdsWork } from "./checks.ts";
import type { Draft } from "./draft.ts";
import type { EventOf } from "./events.ts";
import { commitOf, findPiece, fingerprintOf, isStage, nameOf, type Piece, piecesOf, usdOf } from "./job.ts";

export function concludeDecision(draft: Draft, { kind, choice, piece: id }: EventOf<"decision_made">): void {
  const { job } = draft;
  const piece = findPiece(job, id);
  if (choice === "cancel") draft.add({ type: "job_ended", outcome: "cancelled" });
  else if (choice === "replan") {
    if (piece?.stall) draft.add({ type: "replan_asked", reason: `${nameOf(piece)}: ${piece.stall.detail}` });
    sendToArchitect(draft);
  } else if (choice === "plan_first") {
    draft.add({ type: "quick_ended" });
    sign(draft);
  } else if (choice === "in_place") {
    moveInPlace(draft);
    for (const stalled of piecesOf(job)) draft.release(stalled);
  } else if (kind === "budget")
    draft.add({ type: "allowance_set", usd: usdOf(job.spent) + job.settings.limits.job_usd });
  else if (kind === "escalation" && piece) {
    if (choice === "overrule") overrule(draft, piece);
    else if (piece === job.design && piece.status === "approved") draft.add({ type: "baseline_dropped" });
    draft.release(piece);
  } else if (choice !== "change") sign(draft, piece);
  else if (!piece) draft.add({ type: "requirements_moved", to: "to_amend" });
  else if (piece === job.design && job.quick) sendToArchitect(draft);
  else {
    draft.move(piece, "writing");
    draft.release(piece);
  }
}

function moveInPlace(draft: Draft): void {
  draft.add({ type: "moved_in_place" });
  draft.add({ type: "baseline_dropped" });
  for (const piece of draft.job.stages) if (piece.status === "writing") draft.move(piece, "waiting");
}

function sign(draft: Draft, piece?: Piece): void {
  const { job } = draft;
  if (Object.keys(job.holds).length > 0) draft.add({ type: "holds_lifted" });
  if (!piece) draft.add({ type: "requirements_moved", to: "signed" });
  const signed = piece ?? (job.quick ? job.design : undefined);
  if (signed) draft.move(signed, "approved");
  if (signed !== job.design) return;

  // Merged stages that the new plan leaves as they were stay merged.
  const kept = job.stages.filter(({ id, status, fingerprint }) => {
    const stage = job.plan?.stages.find((one) => one.id === id);
    return stage && status === "merged" && fingerprint === fingerprintOf(stage, job.requirements);
  });
  draft.add({ type: "plan_adopted", kept: kept.map(({ id }) => id) });
  if (!job.settings.developer) draft.add({ type: "job_ended", outcome: "designed" });
  else if (job.settings.inPlace && !job.inPlace && !job.base) moveInPlace(draft);
}

export function reopenDesign(draft: Draft): void {
  for (const piece of piecesOf(draft.job)) draft.release(piece);
  draft.move(draft.job.design, "writing");
}

/** A quick job whose plan is to change becomes a full one. */
export function sendToArchitect(draft: Draft): void {
  if (draft.job.quick) draft.add({ type: "quick_ended" });
  reopenDesign(draft);
}

function overrule(draft: Draft, piece: Piece): void {
  const { job } = draft;
  const isBaseline = piece === job.design && piece.status === "approved";
  const round = piece.rounds.at(-1);
  const results = (isBaseline ? job.baseline?.filter(({ status }) => status !== "unstartable") : round?.checks) ?? [];
  const reds = results.filter((result) => holdsWork(job, piece, result)).map((result) => result.command);
  // Otherwise the same red check would stop every later stage too.
  draft.excuse([...new Set([...job.excused, ...reds])]);
  if (isBaseline) return;

  const reviews = round?.reviews ?? [];
  const unjudged = isStage(piece) && reviews.length === 0 ? piece.stage.requirements : [];
  const unmet = reviews.flatMap((review) => review.requirements.filter((row) => !row.met).map((row) => row.id));
  draft.add({
    type: "piece_overruled",
    piece: piece.id,
    unmet: [...new Set([...unmet, ...unjudged])],
    problems: [
      ...(piece.stall ? [piece.stall.detail] : []),
      ...reds.map((command) => `red check: ${command}`),
      ...reviews.flatMap((review) => review.findings.map((finding) => `${finding.where}: ${finding.problem}`)),
    ],
  });
  // The design and the acceptance still have their gate ahead, which shows the checks of the very commit.
  const isUnchecked = piece === job.acceptance && round?.commit !== commitOf(job, piece);
  draft.move(piece, isStage(piece) ? "approved" : isUnchecked ? "written" : "passed");
}
