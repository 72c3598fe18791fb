import { checksOf } from "./checks.ts";
import { concludeDecision, reopenDesign, sendToArchitect } from "./decisions.ts";
import { Draft } from "./draft.ts";
import type { Event, EventOf, Fact, Status } from "./events.ts";
import { apply } from "./fold.ts";
import { activePieces, commitOf, findPiece, type Job, type Piece, phaseOf } from "./job.ts";
import { dueDecision, isOnOffer } from "./next.ts";
import { planFaults } from "./plan.ts";
import { missingReviewers } from "./review.ts";
import { concludeBaseline, concludeChecks, concludeReview } from "./rounds.ts";

/** Today's rules: what follows from an event. One that is out of turn gets nothing, and stays out of the journal. */
export function conclude(job: Job, event: Event): Fact[] | undefined {
  if (!isInTurn(job, event)) return undefined;
  // The lists that only grow are left out of the copy, since no rule reads them.
  const draft = new Draft(structuredClone({ ...job, assignments: [], decisions: [], instructions: [] }));
  apply(draft.job, { ...event, at: job.updatedAt });
  follow(draft, event);
  return draft.facts;
}

const AFTER_THE_END: Event["type"][] = [
  "cost_added",
  "assignment_ended",
  "landing_begun",
  "work_applied",
  "work_delivered",
  "work_undone",
  "work_saved",
  "notice_added",
];

function isInTurn(job: Job, event: Event): boolean {
  if (job.outcome) return AFTER_THE_END.includes(event.type);
  const pieceAt = (id: string, ...statuses: Status[]): Piece | undefined =>
    activePieces(job).find((piece) => piece.id === id && statuses.includes(piece.status));
  const isFreeAt = (id: string, ...statuses: Status[]): boolean => {
    const piece = pieceAt(id, ...statuses);
    return piece !== undefined && !piece.stall;
  };
  const isSigned = phaseOf(job) === "stages" || phaseOf(job) === "acceptance";
  switch (event.type) {
    case "job_opened":
    case "migrated":
      return false;
    case "decision_made": {
      const due = dueDecision(job);
      const isOffered = due && isOnOffer(due, event.choice);
      const isOfLatest = !due?.piece || event.commit === commitOf(job, due.piece);
      return isOfLatest && due?.kind === event.kind && due.piece?.id === event.piece && isOffered === true;
    }
    case "base_taken":
      return isSigned && !job.base;
    case "baseline_ran":
      return isSigned && !job.baseline;
    case "base_moved":
      return isFreeAt("acceptance", "written", "approved");
    case "delivery_failed":
      return isFreeAt("acceptance", "approved");
    case "stage_started":
      return isFreeAt(event.piece, "waiting");
    case "plan_submitted":
      return isFreeAt("design", "writing") && planFaults(event.plan, job.requirements).length === 0;
    case "work_reported":
      return event.piece !== "design" && isFreeAt(event.piece, "writing");
    case "work_stalled":
      return isFreeAt(event.piece, "writing", "checked");
    case "checks_ran": {
      const piece = pieceAt(event.piece, "written");
      // A check that is left out has not passed.
      const ran = (command: string): boolean => event.results.some((result) => result.command === command);
      return piece !== undefined && checksOf(job, piece).every(ran);
    }
    case "verdict_given": {
      // A fellow reviewer's stall must not throw this verdict away.
      const piece = pieceAt(event.piece, "checked");
      const isOfLatest = piece && (piece === job.design || event.commit === commitOf(job, piece));
      return Boolean(piece && isOfLatest && missingReviewers(job, piece).includes(event.role));
    }
    case "stage_merged":
    case "merge_conflicted":
      return event.piece !== "acceptance" && isFreeAt(event.piece, "approved");
    case "requirements_amended":
    case "job_taken_over":
    case "note_added":
    case "notice_added":
    case "document_edited":
    case "assignment_started":
    case "assignment_ended":
    case "work_saved":
    case "changes_measured":
    case "landing_begun":
    case "work_applied":
    case "work_delivered":
    case "work_undone":
    case "files_put_back":
    case "command_ran":
    case "cost_added":
      return true;
  }
}

function follow(draft: Draft, event: Event): void {
  const { job } = draft;
  const piece = ("piece" in event && findPiece(job, event.piece)) || job.design;
  switch (event.type) {
    case "requirements_amended":
      if (event.rules.limits.job_usd > job.allowanceUsd)
        draft.add({ type: "allowance_set", usd: event.rules.limits.job_usd });
      reopenDesign(draft);
      break;
    case "job_taken_over":
      if (event.foreign) distrust(draft, event.foreign);
      break;
    case "decision_made":
      concludeDecision(draft, event);
      break;
    case "document_edited":
      if (event.document === "requirements") draft.add({ type: "requirements_moved", to: "to_amend" });
      else sendToArchitect(draft);
      break;
    case "base_moved":
      // What the user broke meanwhile is not the job's to mend.
      draft.add({ type: "baseline_dropped" });
      draft.move(job.acceptance, event.conflicts.length > 0 ? "writing" : "written");
      break;
    case "baseline_ran":
      concludeBaseline(draft, event);
      break;
    case "stage_started":
    case "merge_conflicted":
      draft.move(piece, "writing");
      break;
    case "plan_submitted":
      draft.move(piece, "checked");
      concludeReview(draft, piece);
      break;
    case "work_reported":
      draft.move(piece, "written");
      break;
    case "work_saved":
      // Nothing goes on unchecked, and no signature covers what came after it.
      if (!job.outcome && ["checked", "passed", "approved"].includes(piece.status)) draft.move(piece, "written");
      break;
    case "work_stalled":
      draft.stall(piece, event.stall);
      break;
    case "checks_ran":
      concludeChecks(draft, piece, event.results);
      break;
    case "verdict_given":
      concludeReview(draft, piece);
      break;
    case "stage_merged":
      draft.move(piece, "merged");
      break;
    case "delivery_failed":
      draft.move(job.acceptance, "passed");
      break;
    case "work_applied":
    case "work_delivered":
      if (
        !job.outcome &&
        phaseOf(job) === "acceptance" &&
        job.acceptance.status === "approved" &&
        event.commit === job.acceptance.commit
      )
        draft.add({ type: "job_ended", outcome: "done" });
      break;
    case "job_opened":
    case "note_added":
    case "notice_added":
    case "base_taken":
    case "assignment_started":
    case "assignment_ended":
    case "changes_measured":
    case "landing_begun":
    case "work_undone":
    case "files_put_back":
    case "command_ran":
    case "cost_added":
    case "migrated":
      // These are only recorded.
      break;
    default:
      event satisfies never;
  }
}

/** Anyone could have written a journal that comes from elsewhere: its checks wait for a signature on this machine. */
function distrust(draft: Draft, { present }: NonNullable<EventOf<"job_taken_over">["foreign"]>): void {
  const { design, stages, acceptance } = draft.job;
  for (const piece of stages)
    if (piece.status !== "merged" || !present.includes(piece.id)) draft.move(piece, "waiting");
  for (const piece of [...stages, acceptance, ...(design.status === "approved" ? [design] : [])]) draft.release(piece);
  if (design.status === "approved") draft.move(design, "passed");
  if (design.status === "checked") concludeReview(draft, design);
}
