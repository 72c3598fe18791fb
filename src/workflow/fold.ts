import type { Entry, EntryOf } from "./events.ts";
import { applyFact, beginRound, mergedStages } from "./facts.ts";
import { addSpend, findPiece, isStage, type Job, nameOf, newPiece, type Piece } from "./job.ts";

/** A job is nothing but its journal. Replaying asks no rule, so a later version reads what this one decided. */
export function fold([first, ...rest]: Entry[]): Job | undefined {
  if (first?.type !== "job_opened") return undefined;
  const job = open(first);
  for (const entry of rest) apply(job, entry);
  return job;
}

const requestOf = ({ title, requirements, context, plan, rules }: EntryOf<"job_opened" | "requirements_amended">) => ({
  title,
  requirements: requirements.map((text, index) => ({ id: `R${index + 1}`, text })),
  requirementsStatus: "unsigned" as const,
  context,
  quick: plan !== undefined,
  ...(plan && { plan }),
  settings: rules,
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
  inPlace: false,
  begun: entry.begun,
  undone: false,
  excused: [],
  changedSinceReview: [],
  editedByHand: [],
  putBack: [],
  notices: [],
  instructions: [],
  holds: {},
  decisions: [],
  assignments: [],
  spent: [],
  allowanceUsd: entry.rules.limits.job_usd,
});

/** Takes in one more entry, in place, so that a long journal costs no copying. */
export function apply(job: Job, entry: Entry): void {
  if (!job.outcome) job.updatedAt = entry.at;
  const piece = "piece" in entry ? findPiece(job, entry.piece) : undefined;
  record(job, entry, piece);
  for (const fact of entry.facts ?? []) applyFact(job, fact);
}

function record(job: Job, entry: Entry, piece?: Piece): void {
  switch (entry.type) {
    case "requirements_amended":
      // A new list answers the requests that led to it, which must not go on to outrank it.
      if (entry.requirements.join("\n") !== job.requirements.map(({ text }) => text).join("\n")) {
        job.instructions = job.instructions.filter(({ about }) => !about.startsWith("requirements"));
      }
      Object.assign(job, requestOf(entry), { context: entry.context ?? job.context });
      break;
    case "job_taken_over":
      job.session = entry.session;
      if (entry.foreign) forgetMachine(Object.assign(job, { settings: entry.foreign.rules, foreign: true }));
      break;
    case "decision_made":
      job.decisions.push(entry);
      [job.putBack, job.notices] = [[], []];
      if (entry.kind === "design") job.seenPlan = job.plan;
      if (entry.text)
        job.instructions.push({ from: "human", about: piece ? nameOf(piece) : entry.kind, text: entry.text });
      break;
    case "note_added":
      job.instructions.push({ from: "orchestrator", about: "the job", text: entry.text });
      break;
    case "notice_added":
    case "delivery_failed":
      job.notices.push(entry.text);
      break;
    case "document_edited":
      job.instructions.push({ from: "human", about: `${entry.document}.md, edited by hand`, text: entry.diff });
      break;
    case "base_taken":
      [job.base, job.acceptance.commit, job.applied] = [entry.base, entry.commit, entry.applied];
      break;
    case "base_moved":
      if (job.base && job.acceptance.commit) job.beforeMove = { before: job.base.commit, after: job.acceptance.commit };
      [job.base, job.acceptance.commit, job.acceptance.conflicts] = [entry.base, entry.commit, entry.conflicts];
      job.acceptance.obstacles = entry.obstacles;
      break;
    case "baseline_ran":
      job.baseline = entry.results;
      break;
    case "assignment_started":
      job.assignments.push({ ...entry });
      if (piece && entry.task === "write") piece.author = { session: entry.session };
      break;
    case "assignment_ended": {
      const assignment = job.assignments.findLast(({ session }) => session === entry.session);
      if (assignment) Object.assign(assignment, { endedAt: entry.at, outcome: entry.outcome });
      break;
    }
    case "plan_submitted":
      job.plan = entry.plan;
      beginRound(job.design, `Planned ${entry.plan.stages.map((stage) => stage.id).join(", ")}.`);
      break;
    case "stage_merged":
      job.acceptance.commit = entry.commit;
      break;
    case "landing_begun":
      job.landing = entry.applied;
      break;
    case "work_applied":
      [job.applied, job.landing, job.undone] = [entry.applied, undefined, false];
      break;
    case "work_delivered":
      job.delivered = entry.delivery;
      break;
    case "work_undone":
      job.undone = true;
      break;
    case "files_put_back":
      job.putBack.push(...entry.files);
      break;
    case "command_ran":
      if (entry.failure) job.holds[entry.command] = entry.failure;
      else delete job.holds[entry.command];
      if (entry.command === "review") job.rejected = entry.about;
      break;
    case "cost_added":
      for (const spend of entry.spent) addSpend(job.spent, spend);
      break;
    case "job_opened":
    case "work_stalled":
    case "migrated":
      // `open` takes the first, and the others act through their facts alone.
      break;
    default:
      if (piece) recordForPiece(job, entry, piece);
  }
}

/** The commits of another machine are not here. */
function forgetMachine(job: Job): void {
  const gone = { base: undefined, begun: undefined, applied: undefined, landing: undefined, baseline: undefined };
  Object.assign(job, gone, { inPlace: false });
  for (const piece of [...job.stages, job.acceptance])
    Object.assign(piece, { commit: undefined, from: undefined, conflicts: [] });
}

type PieceEntry = EntryOf<
  | "stage_started"
  | "merge_conflicted"
  | "work_reported"
  | "work_saved"
  | "changes_measured"
  | "checks_ran"
  | "verdict_given"
>;

function recordForPiece(job: Job, entry: PieceEntry, piece: Piece): void {
  const setCommit = (commit?: string): void => {
    (job.inPlace ? job.acceptance : piece).commit = commit;
  };
  const unreviewed = (paths: string[]): void => {
    job.changedSinceReview = [...new Set([...job.changedSinceReview, ...paths])];
  };
  switch (entry.type) {
    case "stage_started":
    case "merge_conflicted":
      if (!isStage(piece)) break;
      Object.assign(piece, { from: entry.from, conflicts: entry.conflicts, buildsOn: mergedStages(job) });
      if (entry.type === "stage_started") piece.workspace = entry.workspace;
      setCommit(entry.commit);
      break;
    case "work_reported":
      Object.assign(beginRound(piece, entry.summary), { howToTry: entry.howToTry, forReviewer: entry.forReviewer });
      [piece.conflicts, job.editedByHand] = [[], []];
      setCommit(entry.commit);
      break;
    case "work_saved":
      setCommit(entry.commit);
      if (entry.late) job.editedByHand.push(...(entry.byHand ?? []));
      unreviewed(entry.byHand ?? []);
      break;
    case "changes_measured":
      piece.changes = entry.changes;
      break;
    case "checks_ran":
      Object.assign(piece.rounds.at(-1) ?? beginRound(piece), {
        checks: entry.results,
        commit: entry.commit,
        proof: entry.proof,
      });
      setCommit(entry.commit);
      unreviewed(entry.fixed);
      break;
    case "verdict_given": {
      const textOf = (id: string): string | undefined => job.requirements.find((one) => one.id === id)?.text;
      const requirements = entry.verdict.requirements.map((row) => ({ ...row, text: textOf(row.id) }));
      piece.rounds.at(-1)?.reviews.push({ ...entry.verdict, requirements, role: entry.role });
      job.changedSinceReview = [];
      break;
    }
    default:
      entry satisfies never;
  }
}
