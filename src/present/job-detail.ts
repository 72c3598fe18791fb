import type { JobFile } from "../store/job-file.ts";
import type { Listed } from "../store/jobs.ts";
import type { Spend } from "../workflow/events.ts";
import { type Job, phaseOf } from "../workflow/job.ts";
import { dueDecision } from "../workflow/next.ts";
import { standingProof } from "../workflow/proof.ts";
import { designPage, requirementsPage } from "./boards/documents.ts";
import { decisionHash } from "./decision.ts";
import { type JobView, jobView } from "./jobs.ts";
import { costText } from "./labels.ts";
import { type CheckView, checkView, type PieceView, pieceView, proofBadges, workedPieces } from "./pieces.ts";
import { type RequirementView, requirementViews } from "./requirements.ts";
import { type DecisionView, decisionViews } from "./signatures.ts";
import { type Span, timelineOf } from "./timeline.ts";
import type { Badge } from "./tones.ts";

/** All that is on record about one job. */
export interface JobRecord {
  openedAt: string;
  /** Of the decision that can be answered now. */
  decisionHash?: string;
  /** What that decision is about. For a finished job, the code that was signed. */
  subject?: "requirements" | "design" | "code";
  documents: { requirements: string; design?: string };
  requirements: RequirementView[];
  /** What stands for the whole job, the gravest first. */
  proof: Badge[];
  baseline: CheckView[];
  pieces: PieceView[];
  timeline: Span[];
  decisions: DecisionView[];
  spent: (Spend & { cost: string })[];
}

/** A damaged job has no record. */
export type JobDetail = JobView & { record?: JobRecord };

/** Without the title and the note on editing by hand, which speak of the file. */
const bodyOf = (page: string): string => page.split("\n\n").slice(2).join("\n\n");

function subjectOf(job: Job): JobRecord["subject"] {
  const decision = dueDecision(job);
  if (!decision) return job.outcome === "done" ? "code" : undefined;
  if (decision.kind === "requirements") return "requirements";
  if (decision.piece && decision.piece !== job.design) return "code";
  if (decision.kind === "budget" && phaseOf(job) !== "design") return "code";
  return job.plan ? "design" : "requirements";
}

function recordOf(file: JobFile, job: Job, running: boolean): JobRecord {
  const design = designPage(job);
  return {
    openedAt: job.openedAt,
    decisionHash: decisionHash(file),
    subject: file.known ? subjectOf(job) : undefined,
    documents: { requirements: bodyOf(requirementsPage(job)), design: design && bodyOf(design) },
    requirements: requirementViews(job),
    proof: proofBadges(standingProof(job, job.acceptance)),
    baseline: (job.baseline ?? []).map(checkView),
    pieces: workedPieces(job).map((piece) => pieceView(job, piece, running)),
    timeline: timelineOf(job, file.entries, running),
    decisions: decisionViews(job),
    spent: file.spent().map((spend) => ({ ...spend, cost: costText([spend]) })),
  };
}

export function jobDetail(listed: Listed): JobDetail {
  const view = jobView(listed);
  return { ...view, record: listed.job && recordOf(listed.file, listed.job, view.state === "running") };
}
