import {
  fingerprintOf,
  isStage,
  type Job,
  nameOf,
  type Piece,
  type Requirement,
  stagesCovering,
} from "../workflow/job.ts";
import type { Badge } from "./tones.ts";

/** A requirement as it is worded now, with the latest verdict on those words. */
export interface RequirementView extends Requirement, Badge {
  state: "met" | "unmet" | "overruled" | "unjudged";
  stages: string[];
  /** Where it is met, which the plugin has looked up, or why it is not. */
  evidence?: string;
  /** Who said so: the role, the piece and its round. */
  by?: string;
  /** What they read. */
  commit?: string;
}

type Judgement = Pick<RequirementView, "evidence" | "by" | "commit"> & { met: boolean };

const BADGES: Record<RequirementView["state"], Badge> = {
  met: { label: "met", tone: "good" },
  unmet: { label: "unmet", tone: "bad" },
  overruled: { label: "unmet, overruled", tone: "due" },
  unjudged: { label: "not reviewed", tone: "quiet" },
};

/** The pieces that hold code, the last to be reviewed last: after a new plan, a stage follows a final review. */
function inReviewOrder({ stages, acceptance, assignments }: Job): Piece[] {
  const reviewed = assignments.flatMap(({ piece, task, endedAt }) => (task === "review" && endedAt ? piece : []));
  const turnOf = ({ id }: Piece): number => (reviewed.includes(id) ? reviewed.lastIndexOf(id) : reviewed.length);
  return [...stages.filter(({ status }) => status !== "waiting"), acceptance].sort((a, b) => turnOf(a) - turnOf(b));
}

/** By the requirement's text, since an amendment gives its number to other words. */
function latestJudgements(job: Job): Map<string | undefined, Judgement> {
  const rows = inReviewOrder(job).flatMap((piece) =>
    piece.rounds.flatMap(({ reviews, commit }, index) =>
      reviews
        .flatMap(({ role, verdict, requirements }) =>
          requirements.map(({ text, met, evidence }) => ({
            text,
            met,
            commit,
            // Only an approval's citations are looked up.
            evidence: met && verdict === "reject" ? undefined : evidence,
            by: `${role}, ${nameOf(piece)}, round ${index + 1}`,
          })),
        )
        // Within a round, one reviewer's "unmet" is a veto.
        .sort((a, b) => Number(b.met) - Number(a.met)),
    ),
  );
  return new Map(rows.map((row) => [row.text, row]));
}

export function requirementViews(job: Job): RequirementView[] {
  const judgements = latestJudgements(job);
  return job.requirements.map(({ id, text }) => {
    const { met, evidence, by, commit } = judgements.get(text) ?? {};
    const isOverruled = [...job.stages, job.acceptance].some(
      (piece) =>
        piece.overruled?.unmet.includes(id) &&
        (isStage(piece) ? piece.fingerprint === fingerprintOf(piece.stage, job.requirements) : met === false),
    );
    const state = isOverruled ? "overruled" : met === undefined ? "unjudged" : met ? "met" : "unmet";
    return { id, text, state, ...BADGES[state], stages: stagesCovering(job, id), evidence, by, commit };
  });
}
