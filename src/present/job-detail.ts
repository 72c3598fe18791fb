import type { JobFile } from "../store/job-file.ts";
import type { Listed } from "../store/jobs.ts";
import { isGreen } from "../workflow/checks.ts";
import type { CheckResult, Finding, Spend } from "../workflow/events.ts";
import { type Job, nameOf, type Piece, piecesOf, type Round, stagesCovering } from "../workflow/job.ts";
import { isAlarm } from "../workflow/proof.ts";
import { evidenceFor, waivedRequirements } from "../workflow/review.ts";
import { designPage, requirementsPage } from "./boards/documents.ts";
import { decisionHash } from "./decision.ts";
import { type JobView, jobView } from "./jobs.ts";
import {
  CHECK_WORDS,
  CHOICE_LABELS,
  costText,
  pieceState,
  roundWords,
  STALL_WORDS,
  testsText,
  VIA_WORDS,
} from "./labels.ts";
import { shownBy, warningText } from "./proof-text.ts";
import { type Span, timelineOf } from "./timeline.ts";

export type CheckView = CheckResult & { green: boolean; words: string };

export interface RoundView extends Pick<Round, "summary"> {
  state: string;
  proof: { text: string; isAlarm: boolean }[];
  checks: CheckView[];
  reviews: { role: string; approved: boolean; findings: Finding[] }[];
}

export interface PieceView {
  name: string;
  state: string;
  /** Why it is stuck, or what an overrule left unmet. */
  trouble?: string;
  rounds: RoundView[];
}

/** All that is on record about one job. */
export interface JobRecord {
  openedAt: string;
  /** Of the decision that can be answered now. */
  decisionHash?: string;
  documents: { requirements: string; design?: string };
  evidence: { id: string; text: string; stages: string[]; evidence?: string; overruled: boolean }[];
  baseline: CheckView[];
  pieces: PieceView[];
  timeline: Span[];
  decisions: { at: string; about: string; choice: string; text?: string; who: string; hash: string }[];
  spent: (Spend & { cost: string })[];
}

/** A damaged job has no record. */
export type JobDetail = JobView & { record?: JobRecord };

const checkView = (result: CheckResult): CheckView => ({
  ...result,
  green: isGreen(result),
  words: [CHECK_WORDS[result.status], testsText(result, 3)].filter(Boolean).join("; "),
});

function roundView(round: Round): RoundView {
  const { summary, checks, reviews, proof = { warnings: [] } } = round;
  return {
    summary,
    state: roundWords(round),
    checks: checks.map(checkView),
    proof: [
      ...proof.warnings.map((warning) => ({ text: warningText(warning), isAlarm: isAlarm(warning) })),
      ...shownBy(proof).map((text) => ({ text, isAlarm: false })),
    ],
    reviews: reviews.map(({ role, verdict, findings }) => ({ role, approved: verdict === "approve", findings })),
  };
}

function pieceView(piece: Piece): PieceView {
  const { stall, overruled, rounds } = piece;
  const unmet = overruled && `Overruled. Left unmet: ${[...overruled.unmet, ...overruled.problems].join("; ")}`;
  return {
    name: nameOf(piece),
    state: pieceState(piece),
    trouble: stall ? `It ${STALL_WORDS[stall.reason]}: ${stall.detail}` : unmet,
    rounds: rounds.map(roundView),
  };
}

/** Without the title and the note on editing by hand, which speak of the file. */
const bodyOf = (page: string): string => page.split("\n\n").slice(2).join("\n\n");

function recordOf(file: JobFile, job: Job, running: boolean): JobRecord {
  const design = designPage(job);
  const waived = waivedRequirements(job);
  return {
    openedAt: job.openedAt,
    decisionHash: decisionHash(file),
    documents: { requirements: bodyOf(requirementsPage(job)), design: design && bodyOf(design) },
    evidence: job.requirements.map(({ id, text }) => ({
      id,
      text,
      stages: stagesCovering(job, id),
      evidence: evidenceFor(job, id),
      overruled: waived.includes(id),
    })),
    baseline: (job.baseline ?? []).map(checkView),
    pieces: piecesOf(job)
      .map(pieceView)
      .filter(({ rounds, trouble }) => rounds.length > 0 || trouble),
    timeline: timelineOf(job, file.entries, running),
    decisions: job.decisions.map(({ at, kind, piece, choice, text, by, via, hash }) => ({
      at,
      about: piece && piece !== kind ? `${kind}: ${piece}` : kind,
      choice: CHOICE_LABELS[choice],
      text,
      who: `${by}, ${VIA_WORDS[via]}`,
      hash,
    })),
    spent: file.spent().map((spend) => ({ ...spend, cost: costText([spend]) })),
  };
}

export function jobDetail(listed: Listed): JobDetail {
  const view = jobView(listed);
  return { ...view, record: listed.job && recordOf(listed.file, listed.job, view.state === "running") };
}
