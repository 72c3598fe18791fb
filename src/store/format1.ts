/**
 * Format 1 recorded events alone, and its rules said what followed. Those rules are frozen here, as far as it takes
 * to give each line the facts that it had.
 */
import { Draft } from "../workflow/draft.ts";
import type { CheckResult, Entry, EntryOf, Stall, Status } from "../workflow/events.ts";
import { mergedStages } from "../workflow/facts.ts";
import { apply, fold } from "../workflow/fold.ts";
import {
  activePieces,
  findPiece,
  fingerprintOf,
  isStage,
  type Job,
  type Piece,
  piecesOf,
  usdOf,
} from "../workflow/job.ts";

type Old = { at: string } & (
  | Exclude<Entry, { type: "checks_ran" }>
  | { type: "wave_started"; stages: string[] }
  | { type: "stage_deferred"; piece: string }
  | { type: "checks_ran"; results: CheckResult[] }
  | { type: "tree_changed" }
);

const isGreen = ({ status }: CheckResult): boolean => status === "passed" || status === "flaky";

const stallOf = ({ status, command }: CheckResult): Stall | undefined =>
  status === "timed_out"
    ? { reason: "timeout", detail: `the check timed out: ${command}` }
    : status === "denied"
      ? { reason: "denied", detail: `your rules deny the check: ${command}` }
      : undefined;

/** Returns what turns a journal's lines, one after the other, into entries of format 2. */
export function migrate(): (line: Entry) => Entry[] {
  let job: Job | undefined;
  return (line) => {
    if (job) return migrateLine(job, line as Old);
    job = fold([line]);
    return [line];
  };
}

function migrateLine(job: Job, line: Old): Entry[] {
  const entry = (event: Entry, follow: (draft: Draft) => void = () => {}): Entry => {
    const draft = new Draft(job);
    apply(job, event);
    follow(draft);
    return { ...event, facts: draft.facts };
  };
  const factsOnly = (follow: (draft: Draft) => void): Entry[] => [entry({ type: "migrated", at: line.at }, follow)];
  const at = (id: string, ...statuses: Status[]): Piece | undefined =>
    activePieces(job).find((piece) => piece.id === id && statuses.includes(piece.status));
  if (job.outcome && line.type !== "cost_added") return [];

  switch (line.type) {
    case "wave_started":
      return factsOnly((draft) => {
        if (!job.inPlace) draft.add({ type: "moved_in_place" });
        for (const piece of job.stages) if (line.stages.includes(piece.id)) draft.move(piece, "writing");
      });
    case "stage_deferred":
    case "tree_changed": {
      const piece = line.type === "tree_changed" ? at("acceptance", "passed") : at(line.piece, "writing");
      return piece ? factsOnly((draft) => draft.move(piece, isStage(piece) ? "waiting" : "written")) : [];
    }
    case "work_reported":
    case "work_stalled": {
      const piece = at(line.piece, "writing", ...(line.type === "work_stalled" ? (["checked"] as const) : []));
      if (!piece || piece.stall) return [];
      return [
        entry(line, (draft) => ("stall" in line ? draft.stall(piece, line.stall) : draft.move(piece, "written"))),
      ];
    }
    case "verdict_given": {
      const piece = at(line.piece, "checked");
      return piece ? [entry(line, (draft) => endReview(draft, piece))] : [];
    }
    case "checks_ran":
      return checksOf(job, line.results).map(({ piece, results, follow }) =>
        entry({ type: "checks_ran", at: line.at, piece: piece.id, results, fixed: [] }, follow),
      );
    case "baseline_ran":
      return [entry({ ...line, greenInFolder: [] }, (draft) => follow(draft, line))];
    case "job_taken_over": {
      const foreign = line.foreign && { rules: line.foreign.rules, present: mergedStages(job) };
      const { inPlace } = job;
      return [
        entry({ ...line, foreign }, (draft) => {
          if (inPlace && foreign) draft.add({ type: "moved_in_place" });
          if (foreign && job.design.status === "approved") draft.move(job.design, "passed");
          if (foreign && job.design.status === "checked") endReview(draft, job.design);
        }),
      ];
    }
    default:
      return [entry(line, (draft) => follow(draft, line))];
  }
}

function follow(draft: Draft, line: Entry): void {
  const { job } = draft;
  if (line.type === "decision_made") decide(draft, line);
  else if (line.type === "plan_submitted") {
    draft.move(job.design, "checked");
    endReview(draft, job.design);
  } else if (line.type === "baseline_ran") {
    draft.excuse(line.results.filter(({ status }) => status === "failed").map(({ command }) => command));
    draft.stall(job.design, line.results.map(stallOf).find(Boolean));
  } else if (line.type === "requirements_amended") {
    draft.add({ type: "allowance_set", usd: Math.max(job.allowanceUsd, line.rules.limits.job_usd) });
    reopenDesign(draft);
  } else if (line.type === "document_edited") {
    if (line.document === "design") reopenDesign(draft);
    else draft.add({ type: "requirements_moved", to: "to_amend" });
  }
}

function reopenDesign(draft: Draft): void {
  for (const { id, stall } of piecesOf(draft.job)) if (stall) draft.add({ type: "stall_lifted", piece: id });
  draft.move(draft.job.design, "writing");
  draft.release(draft.job.design);
}

function fail(draft: Draft, piece: Piece, result: "red" | "rejected"): void {
  draft.add({ type: "round_ended", piece: piece.id, result });
  const detail = `${piece.failures} failed round${piece.failures === 1 ? "" : "s"}`;
  if (piece.failures >= draft.job.settings.maxRounds) draft.stall(piece, { reason: "rounds", detail });
}

function endReview(draft: Draft, piece: Piece): void {
  const { settings, stages, plansSigned, design, acceptance } = draft.job;
  const reviews = piece.rounds.at(-1)?.reviews ?? [];
  const wasFixed = piece.rounds.some(({ summary }) => summary !== undefined);
  const needsNone =
    piece.overruled ||
    (piece === design && !settings.architect) ||
    (piece === acceptance && stages.length === 1 && plansSigned === 1 && !wasFixed);
  if (!needsNone && settings.reviewers.some((role) => !reviews.some((review) => review.role === role))) return;
  if (piece.overruled) draft.move(piece, "passed");
  else if (reviews.some(({ verdict }) => verdict === "reject")) {
    draft.move(piece, isStage(piece) ? "waiting" : "writing");
    fail(draft, piece, "rejected");
  } else {
    draft.add({ type: "round_ended", piece: piece.id, result: "passed" });
    draft.move(piece, isStage(piece) && !settings.signStages ? "merged" : "passed");
  }
}

/** One line held the checks of a whole wave. A red one went back to one of its suspects, and the others waited. */
function checksOf(job: Job, all: CheckResult[]) {
  const written = activePieces(job).filter(({ status }) => status === "written");
  const lists = (piece: Piece, command: string): boolean => isStage(piece) && !!piece.stage.checks?.includes(command);
  const redRounds = ({ rounds }: Piece): number => rounds.filter(({ result }) => result === "red").length;
  const excused = job.excused.filter((command) => !all.some((one) => one.command === command && isGreen(one)));
  const suspected = new Set<Piece>();
  const blamed = new Map<Piece, Stall | undefined>();
  for (const red of all.filter((one) => !isGreen(one) && !excused.includes(one.command))) {
    const owners = written.filter((piece) => lists(piece, red.command));
    const suspects = owners.length > 0 ? owners : written;
    for (const suspect of suspects) suspected.add(suspect);
    const fixer =
      suspects.find((one) => blamed.has(one)) ?? suspects.toSorted((a, b) => redRounds(a) - redRounds(b))[0];
    if (fixer) blamed.set(fixer, blamed.get(fixer) ?? stallOf(red));
  }
  return written.map((piece) => ({
    piece,
    results: all.filter(
      ({ command }) => !isStage(piece) || lists(piece, command) || job.settings.checks.includes(command),
    ),
    follow(draft: Draft): void {
      draft.excuse(excused);
      if (blamed.has(piece)) {
        draft.move(piece, "writing");
        if (blamed.get(piece)) draft.stall(piece, blamed.get(piece));
        else fail(draft, piece, "red");
      } else if (!suspected.has(piece)) {
        draft.move(piece, "checked");
        endReview(draft, piece);
      }
    },
  }));
}

function decide(draft: Draft, { kind, choice, piece: id }: EntryOf<"decision_made">): void {
  const { job } = draft;
  const piece = findPiece(job, id);
  if (choice === "cancel") draft.add({ type: "job_ended", outcome: "cancelled" });
  else if (choice === "replan") {
    const name = piece && isStage(piece) ? `stage ${id}` : id;
    if (piece?.stall) draft.add({ type: "replan_asked", reason: `${name}: ${piece.stall.detail}` });
    reopenDesign(draft);
  } else if (kind === "budget")
    draft.add({ type: "allowance_set", usd: usdOf(job.spent) + job.settings.limits.job_usd });
  else if (kind === "escalation" && piece) {
    if (choice === "overrule") overrule(draft, piece);
    else if (piece === job.design && piece.status === "approved") draft.add({ type: "baseline_dropped" });
    draft.release(piece);
  } else if (choice === "change") {
    if (!piece) draft.add({ type: "requirements_moved", to: "to_amend" });
    else {
      draft.move(piece, isStage(piece) ? "waiting" : "writing");
      draft.release(piece);
    }
  } else {
    draft.add({ type: "holds_lifted" });
    if (piece) draft.move(piece, isStage(piece) ? "merged" : "approved");
    else draft.add({ type: "requirements_moved", to: "signed" });
    if (piece === job.acceptance) draft.add({ type: "job_ended", outcome: "done" });
    if (piece !== job.design) return;
    const kept = (job.plan?.stages ?? []).filter((stage) =>
      job.stages.some(
        (old) =>
          old.id === stage.id && old.status === "merged" && old.fingerprint === fingerprintOf(stage, job.requirements),
      ),
    );
    draft.add({ type: "plan_adopted", kept: kept.map((stage) => stage.id) });
    if (!job.settings.developer) draft.add({ type: "job_ended", outcome: "designed" });
  }
}

function overrule(draft: Draft, piece: Piece): void {
  const { job } = draft;
  if (piece === job.design && piece.status === "approved") {
    draft.excuse([...job.excused, ...(job.baseline ?? []).filter(stallOf).map(({ command }) => command)]);
    return;
  }
  const { checks = [], reviews = [] } = piece.rounds.at(-1) ?? {};
  const reds = checks.filter((one) => !isGreen(one) && !job.excused.includes(one.command)).map((one) => one.command);
  const unmet = reviews.flatMap((review) => review.requirements.filter((row) => !row.met).map((row) => row.id));
  draft.add({
    type: "piece_overruled",
    piece: piece.id,
    unmet: [...new Set([...unmet, ...(isStage(piece) && reviews.length === 0 ? piece.stage.requirements : [])])],
    problems: [
      ...(piece.stall ? [piece.stall.detail] : []),
      ...reds.map((command) => `red check: ${command}`),
      ...reviews.flatMap((review) => review.findings.map((finding) => `${finding.where}: ${finding.problem}`)),
    ],
  });
  draft.excuse([...job.excused, ...reds]);
  draft.move(piece, isStage(piece) ? "merged" : "passed");
}
