import { checksOf, projectChecks } from "./checks.ts";
import type { Choice, DecisionKind } from "./events.ts";
import { activePieces, isStage, type Job, type Piece, piecesOf, type Status, usdOf } from "./job.ts";
import { missingReviewers, underReview } from "./review.ts";
import { nextWave } from "./waves.ts";

/** Beside its choices, every decision takes typed text (`change`) and can be put off. */
export interface Decision {
  kind: DecisionKind;
  piece?: Piece;
  choices: Choice[];
}

export interface Review {
  piece: Piece;
  role: string;
  requirements: string[];
}

/** What the runner carries out by itself. */
export type WorkStep =
  | { do: "run_baseline"; commands: string[] }
  | { do: "start_wave"; stages: string[] }
  | { do: "write"; pieces: Piece[] }
  | { do: "run_checks"; pieces: Piece[]; commands: string[] }
  | { do: "review"; reviews: Review[] };

export type Step = WorkStep | { do: "end" } | { do: "amend" } | { do: "ask"; decision: Decision };

export const isWork = (step: Step): step is WorkStep => step.do !== "end" && step.do !== "amend" && step.do !== "ask";

/** The whole process: what must happen now. Decisions come first, so nothing runs while one is due. */
export function next(job: Job): Step {
  if (job.outcome) return { do: "end" };
  if (job.requirementsStatus === "to_amend") return { do: "amend" };
  if (job.requirementsStatus === "unsigned") return gate(job, "requirements");

  const stalled = piecesOf(job).find((piece) => piece.stall);
  if (stalled) return escalation(job, stalled);

  const at = (status: Status): Piece[] => activePieces(job).filter((piece) => piece.status === status);
  const [passed] = at("passed");
  if (passed) return gate(job, isStage(passed) ? "stage" : passed === job.design ? "design" : "acceptance", passed);

  if (job.design.status === "approved" && !job.baseline) return { do: "run_baseline", commands: projectChecks(job) };

  const [writing, written, checked] = [at("writing"), at("written"), at("checked")];
  // Checks wait until the whole wave has stopped writing; half-written code would turn them red.
  if (writing.length === 0 && written.length > 0) {
    return { do: "run_checks", pieces: written, commands: checksOf(job, written) };
  }
  if (usdOf(job.spent) >= job.allowanceUsd)
    return { do: "ask", decision: { kind: "budget", choices: ["retry", "cancel"] } };
  if (writing.length > 0) return { do: "write", pieces: writing };
  if (checked.length > 0) {
    const reviews = checked.flatMap((piece) =>
      missingReviewers(job, piece).map((role) => ({ piece, role, requirements: underReview(job, piece) })),
    );
    return { do: "review", reviews };
  }
  return { do: "start_wave", stages: nextWave(job.stages).map((piece) => piece.id) };
}

export function dueDecision(job: Job): Decision | undefined {
  const step = next(job);
  return step.do === "ask" ? step.decision : undefined;
}

function gate(job: Job, kind: DecisionKind, piece?: Piece): Step {
  // A failed /test or /review cannot be passed by habit: the word on the button changes.
  const held = Object.keys(job.holds).length > 0;
  return { do: "ask", decision: { kind, piece, choices: [held ? "overrule" : "approve", "cancel"] } };
}

function escalation(job: Job, piece: Piece): Step {
  const choices: Choice[] = ["retry"];
  const designing = piece === job.design && piece.status !== "approved";
  if (job.rules.architect && !designing) choices.push("replan");
  // A design can only be overruled into standing if there is one, written for these requirements.
  if (!designing || piece.status === "checked" || piece.stall?.reason === "rounds") choices.push("overrule");
  return { do: "ask", decision: { kind: "escalation", piece, choices: [...choices, "cancel"] } };
}
