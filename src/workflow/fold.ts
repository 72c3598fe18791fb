import { applyDecision, reopenDesign } from "./decisions.ts";
import type { Entry, EntryOf } from "./events.ts";
import { activePieces, addSpend, findPiece, isStage, type Job, newPiece, type Piece, type Status } from "./job.ts";
import { dueDecision, next } from "./next.ts";
import { planFaults } from "./plan.ts";
import { missingReviewers } from "./review.ts";
import { applyChecks, beginRound, concludeReview, stallOf } from "./rounds.ts";

/** A job is nothing but its events. */
export function fold([first, ...rest]: Entry[]): Job | undefined {
  if (first?.type !== "job_opened") return undefined;
  const job = open(first);
  for (const entry of rest) apply(job, entry);
  return job;
}

const requestOf = ({ title, requirements, context, rules }: EntryOf<"job_opened" | "requirements_amended">) => ({
  title,
  requirements: requirements.map((text, index) => ({ id: `R${index + 1}`, text })),
  requirementsStatus: "unsigned" as const,
  context,
  rules,
});

const open = (entry: EntryOf<"job_opened">): Job => ({
  ...requestOf(entry),
  session: entry.session,
  openedAt: entry.at,
  updatedAt: entry.at,
  plansSigned: 0,
  foreign: false,
  design: newPiece("design", "writing"),
  stages: [],
  acceptance: newPiece("acceptance", "written"),
  excused: [],
  firstTree: entry.tree,
  changedSinceReview: [],
  putBack: [],
  words: [],
  holds: {},
  decisions: [],
  assignments: [],
  spent: [],
  allowanceUsd: entry.rules.limits.job_usd,
});

/** Takes in one more event, in place, so that a long journal costs no copying. One that is out of turn changes nothing. */
export function apply(job: Job, entry: Entry): void {
  if (entry.type === "cost_added") for (const spend of entry.spent) addSpend(job.spent, spend);
  if (job.outcome) return;
  job.updatedAt = entry.at;
  switch (entry.type) {
    case "requirements_amended":
      // A new list answers the requests that led to it, which must not go on to outrank it.
      if (entry.requirements.join("\n") !== job.requirements.map(({ text }) => text).join("\n")) {
        job.words = job.words.filter(({ about }) => !about.startsWith("requirements"));
      }
      Object.assign(job, requestOf(entry), { context: entry.context ?? job.context });
      job.allowanceUsd = Math.max(job.allowanceUsd, entry.rules.limits.job_usd);
      reopenDesign(job);
      break;
    case "job_taken_over":
      job.session = entry.session;
      if (entry.foreign) distrust(job, entry.foreign);
      break;
    case "decision_made":
      applyDecision(job, entry);
      break;
    case "note_added":
      job.words.push({ from: "orchestrator", about: "the job", text: entry.text });
      break;
    case "document_edited":
      job.words.push({ from: "human", about: `${entry.document}.md, edited by hand`, text: entry.diff });
      if (entry.document === "requirements") job.requirementsStatus = "to_amend";
      else reopenDesign(job);
      break;
    case "files_put_back":
      job.putBack.push(...entry.files);
      break;
    case "tree_changed":
      if (dueDecision(job)?.kind !== "acceptance") break;
      job.acceptance.status = "written";
      job.changedSinceReview = [...new Set([...job.changedSinceReview, ...entry.paths])];
      break;
    case "command_ran":
      if (entry.failure) job.holds[entry.command] = entry.failure;
      else delete job.holds[entry.command];
      break;
    default:
      applyWork(job, entry);
  }
}

/** Anyone could have written a journal that comes from elsewhere: its checks wait for a signature on this machine. */
function distrust(job: Job, { rules, tree }: NonNullable<EntryOf<"job_taken_over">["foreign"]>): void {
  Object.assign(job, { rules, firstTree: tree, foreign: true });
  if (job.design.status === "approved") job.design.status = "passed";
  if (job.design.status === "checked") concludeReview(job, job.design);
}

function applyWork(job: Job, entry: Entry): void {
  const pieceAt = (id: string, ...statuses: Status[]): Piece | undefined =>
    activePieces(job).find((piece) => piece.id === id && statuses.includes(piece.status) && !piece.stall);
  switch (entry.type) {
    case "wave_started": {
      const step = next(job);
      if (step.do !== "start_wave") break;
      for (const piece of job.stages) if (step.stages.includes(piece.id)) piece.status = "writing";
      break;
    }
    case "assignment_started": {
      job.assignments.push({ ...entry });
      const piece = entry.task === "write" ? findPiece(job, entry.piece) : undefined;
      if (piece && piece.author?.session !== entry.session) piece.author = { session: entry.session, reported: false };
      break;
    }
    case "assignment_ended": {
      const assignment = job.assignments.findLast(({ session }) => session === entry.session);
      if (assignment) Object.assign(assignment, { endedAt: entry.at, outcome: entry.outcome });
      break;
    }
    case "plan_submitted":
      if (!pieceAt("design", "writing") || planFaults(entry.plan, job.requirements).length > 0) break;
      job.plan = entry.plan;
      beginRound(job.design, `Planned ${entry.plan.stages.map((stage) => stage.id).join(", ")}.`);
      job.design.status = "checked";
      concludeReview(job, job.design);
      break;
    case "work_reported": {
      const piece = pieceAt(entry.piece, "writing");
      if (!piece || piece === job.design) break;
      beginRound(piece, entry.summary);
      piece.status = "written";
      break;
    }
    case "stage_deferred": {
      const piece = pieceAt(entry.piece, "writing");
      if (!piece || !isStage(piece)) break;
      piece.apart.push(entry.holder);
      piece.status = "waiting";
      break;
    }
    case "work_stalled": {
      const piece = pieceAt(entry.piece, "writing", "checked");
      if (piece) piece.stall = entry.stall;
      break;
    }
    case "changes_measured": {
      const piece = findPiece(job, entry.piece);
      if (piece) piece.changes = entry.changes;
      break;
    }
    case "baseline_ran":
      if (next(job).do !== "run_baseline") break;
      job.baseline = entry.results;
      // One that could not even start proves nothing about the old code, so it is not excused.
      job.excused = entry.results.filter((result) => result.status === "failed").map((result) => result.command);
      job.design.stall = entry.results.map(stallOf).find(Boolean);
      break;
    case "checks_ran":
      if (next(job).do !== "run_checks") break;
      job.checkedTree = entry.tree;
      applyChecks(job, entry.results);
      break;
    case "verdict_given": {
      // A fellow reviewer's stall must not throw this verdict away.
      const piece = activePieces(job).find(({ id, status }) => id === entry.piece && status === "checked");
      if (!piece || !missingReviewers(job, piece).includes(entry.role)) break;
      piece.rounds.at(-1)?.reviews.push({ ...entry.verdict, role: entry.role });
      job.changedSinceReview = [];
      concludeReview(job, piece);
      break;
    }
  }
}
