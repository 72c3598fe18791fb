import type { Verdict } from "./events.ts";
import { hasOneReview, isRewritten, isStage, type Job, type Piece, piecesOf, stagesCovering } from "./job.ts";

function reviewersOf(job: Job, piece: Piece): string[] {
  if (piece.overruled) return [];
  if (piece === job.design && !job.settings.architect) return [];
  if (piece === job.acceptance && hasOneReview(job) && !isRewritten(piece)) return [];
  return job.settings.reviewers;
}

export const missingReviewers = (job: Job, piece: Piece): string[] =>
  reviewersOf(job, piece).filter((role) => !piece.rounds.at(-1)?.reviews.some((review) => review.role === role));

/** What the human has accepted as unmet by overruling code. */
export const waivedRequirements = (job: Job): string[] => [
  ...new Set(piecesOf(job).flatMap((piece) => (piece === job.design ? [] : (piece.overruled?.unmet ?? [])))),
];

/** A requirement that spans stages comes under review with a stage whose workspace holds them all, else at the end. */
export function underReview(job: Job, piece: Piece): string[] {
  const all = job.requirements.map((requirement) => requirement.id);
  if (piece === job.design) return all;
  const waived = waivedRequirements(job);
  const open = all.filter((id) => !waived.includes(id));
  if (!isStage(piece)) return open;
  const absent = job.stages.filter((other) => other !== piece && !piece.buildsOn.includes(other.id));
  return open.filter(
    (id) => piece.stage.requirements.includes(id) && !absent.some((other) => other.stage.requirements.includes(id)),
  );
}

/** `evidenceFault` says why a piece of evidence cannot be looked up, or nothing if it can. */
export function verdictFaults(
  verdict: Verdict,
  required: string[],
  evidenceFault: (evidence: string, id: string) => string | undefined,
): string[] {
  if (verdict.verdict === "reject") {
    return verdict.findings.some((finding) => finding.problem.trim()) ? [] : ["a rejection needs a finding"];
  }
  return required.flatMap((id) => {
    const rows = verdict.requirements.filter((row) => row.id === id);
    if (rows.length === 0) return [`${id} is left out`];
    if (rows.some((row) => !row.met)) return [`${id} is not met, so the verdict must be reject`];
    return rows.flatMap((row) => evidenceFault(row.evidence, id) ?? []).map((fault) => `${id}: ${fault}`);
  });
}

export function designEvidenceFault(job: Job, evidence: string, id: string): string | undefined {
  const covering = stagesCovering(job, id);
  const words = evidence.split(/[^\w.-]+/).flatMap((word) => [word, word.replace(/\.+$/, "")]);
  return covering.some((stage) => words.includes(stage))
    ? undefined
    : `the evidence must name a stage that covers it (${covering.join(", ")})`;
}
