import { checksOf, doubtfulChecks, projectChecks } from "./checks.ts";
import type { Choice, DecisionKind } from "./events.ts";
import { mergedStages } from "./facts.ts";
import { activePieces, isStage, type Job, type Piece, piecesOf, type StagePiece, usdOf } from "./job.ts";
import { canOverlap } from "./overlap.ts";
import { missingReviewers, underReview } from "./review.ts";

/** Every decision can also be put off. */
export interface Decision {
  kind: DecisionKind;
  piece?: Piece;
  choices: Choice[];
}

/** Typed text is a `change`. At the cost limit it could as well mean "stop", so there it decides nothing. */
export const isOnOffer = ({ kind, choices }: Decision, choice: Choice): boolean =>
  choice === "change" ? kind !== "budget" : choices.includes(choice);

/** What the runner carries out by itself. */
export type Step =
  | { do: "take_base" }
  | { do: "run_baseline"; commands: string[] }
  | { do: "start_stage"; piece: StagePiece; workspace: number }
  | { do: "design"; piece: Piece }
  | { do: "write"; piece: Piece }
  | { do: "run_checks"; piece: Piece; commands: string[] }
  | { do: "review"; piece: Piece; role: string; requirements: string[] }
  | { do: "merge"; piece: StagePiece }
  | { do: "land" };

export type StepOf<Kind extends Step["do"]> = Extract<Step, { do: Kind }>;

/** Its steps may all run at once. */
export type Next = { do: "work"; steps: Step[] } | { do: "end" } | { do: "amend" } | { do: "ask"; decision: Decision };

/** Whether a step calls a model, or leads straight to that. The cost limit holds back those that do. */
const IS_PAID: Record<Step["do"], boolean> = {
  take_base: false,
  run_baseline: false,
  start_stage: true,
  design: true,
  write: true,
  run_checks: false,
  review: true,
  merge: false,
  land: false,
};

export const isPaid = (step: Step): boolean => IS_PAID[step.do];

/** The whole process: what must happen now. Decisions come first, so nothing starts while one is due. */
export function next(job: Job, maxStages = Number.POSITIVE_INFINITY): Next {
  if (job.outcome) return { do: "end" };
  if (job.requirementsStatus === "to_amend") return { do: "amend" };
  if (job.requirementsStatus === "unsigned") return gate(job, "requirements");

  const stalled = piecesOf(job).find((piece) => piece.stall);
  if (stalled) return escalation(job, stalled);
  const passed = activePieces(job).find((piece) => piece.status === "passed");
  if (passed) return gate(job, isStage(passed) ? "stage" : passed === job.design ? "design" : "acceptance", passed);

  const steps = stepsOf(job, maxStages).filter((step) => !isPaid(step) || usdOf(job.spent) < job.allowanceUsd);
  if (steps.length === 0) return { do: "ask", decision: { kind: "budget", choices: ["retry", "cancel"] } };
  return { do: "work", steps };
}

function stepsOf(job: Job, maxStages: number): Step[] {
  if (job.design.status === "approved") {
    if (!job.base) return [{ do: "take_base" }];
    if (!job.baseline) return [{ do: "run_baseline", commands: projectChecks(job) }];
  }
  const underWay = activePieces(job).filter(({ status }) => status !== "waiting" && status !== "merged");
  // One folder holds one piece of work at a time.
  const steps = (job.inPlace ? underWay.slice(0, 1) : underWay).flatMap((piece) => stepsFor(job, piece));
  const merge = steps.find((step) => step.do === "merge");
  const hasRoom = job.design.status === "approved" && underWay.length < (job.inPlace ? 1 : maxStages);
  // One merge at a time, and before any start, so that a stage builds on all that it can.
  return [...steps.filter((step) => step.do !== "merge"), ...(merge ? [merge] : hasRoom ? nextStart(job) : [])];
}

export function stepsFor(job: Job, piece: Piece): Step[] {
  switch (piece.status) {
    case "writing":
      return [{ do: piece === job.design ? "design" : "write", piece }];
    case "written":
      return [{ do: "run_checks", piece, commands: checksOf(job, piece) }];
    case "checked": {
      const requirements = underReview(job, piece);
      return missingReviewers(job, piece).map((role) => ({ do: "review", piece, role, requirements }));
    }
    case "approved":
      return [isStage(piece) ? { do: "merge", piece } : { do: "land" }];
    case "waiting":
    case "passed":
    case "merged":
      return [];
  }
}

export const holdsWorkspace = ({ status }: StagePiece): boolean => status !== "waiting" && status !== "merged";

/** The first stage whose `after` is merged and that is unlikely to conflict with one under way. */
function nextStart(job: Job): Step[] {
  const [merged, underWay] = [mergedStages(job), job.stages.filter(holdsWorkspace)];
  const piece = job.stages.find(
    ({ status, stage }) =>
      status === "waiting" &&
      (stage.after ?? []).every((id) => merged.includes(id)) &&
      !underWay.some((other) => canOverlap(stage.files, other.stage.files)),
  );
  let workspace = 0;
  while (underWay.some((other) => other.workspace === workspace)) workspace++;
  return piece ? [{ do: "start_stage", piece, workspace }] : [];
}

export function dueDecision(job: Job): Decision | undefined {
  const now = next(job);
  return now.do === "ask" ? now.decision : undefined;
}

const canGoOnBranch = ({ inPlace, base, acceptance: { changes } }: Job): boolean =>
  Boolean(!inPlace && base?.head && changes?.fileCount && !changes.notAsBranch);

function gate(job: Job, kind: DecisionKind, piece?: Piece): Next {
  // A failed /test or /review, or a red check that may have got worse, cannot be passed by habit: the button changes.
  const held = Object.keys(job.holds).length > 0 || (piece && doubtfulChecks(job, piece).length > 0);
  const choices: Choice[] = [held ? "overrule" : "approve", "cancel"];
  if (kind === "requirements" && job.quick && job.settings.architect && !held) choices.push("plan_first");
  if (kind === "acceptance" && !held && canGoOnBranch(job)) {
    choices.push("branch");
    if (!job.acceptance.changes?.secrets) choices.push("pull_request");
  }
  return { do: "ask", decision: { kind, piece, choices } };
}

function escalation(job: Job, piece: Piece): Next {
  const designing = piece === job.design && piece.status !== "approved";
  const lacksWorkspace = piece.stall?.reason === "workspace";
  // A design can only be overruled into standing if there is one, and conflict markers never.
  const canStand = designing
    ? piece.status === "checked" || piece.stall?.reason === "rounds"
    : piece.conflicts.length === 0 && (!lacksWorkspace || piece === job.design);
  const isUnwritten = job.stages.every(({ commit, from }) => commit === from);
  const choices: (Choice | false)[] = [
    "retry",
    job.settings.architect && !designing && "replan",
    canStand && "overrule",
    "cancel",
    lacksWorkspace && isUnwritten && "in_place",
  ];
  return { do: "ask", decision: { kind: "escalation", piece, choices: choices.filter((one) => one !== false) } };
}

/** Accepted, and not yet in the user's folder or on its branch. */
export function isLanding(job: Job): boolean {
  const now = next(job);
  return now.do === "work" && now.steps.some((step) => step.do === "land");
}
