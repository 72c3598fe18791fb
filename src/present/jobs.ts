import { isLive, Roster } from "../agents/roster.ts";
import type { JobFile } from "../store/job-file.ts";
import type { Jobs, Listed } from "../store/jobs.ts";
import { redChecks } from "../workflow/checks.ts";
import type { Delivery, Warning } from "../workflow/events.ts";
import { type Job, phaseOf, roundOf, usdOf } from "../workflow/job.ts";
import { dueDecision } from "../workflow/next.ts";
import { isAlarm, jobWarnings } from "../workflow/proof.ts";
import { waivedRequirements } from "../workflow/review.ts";
import { costText, decisionTitle, standing } from "./labels.ts";
import { type PieceStep, pieceBadge, roundNumber, stepOf } from "./pieces.ts";
import type { Badge } from "./tones.ts";

interface StageView extends Badge {
  id: string;
  title: string;
  /** For scripts: the step and the round that it is in, or would go on with. */
  state: PieceStep;
  round: number;
  /** The last round that it has begun, or 1. */
  lastRound: number;
  after: string[];
}

/** A job at a glance. The command line, sidebar and board all show this, so that they cannot disagree. */
export interface JobView extends Badge {
  id: string;
  title: string;
  state: "running" | "waiting" | "paused" | "done" | "designed" | "cancelled" | "damaged";
  /** Where it stands or what it waits for, in words. For a damaged job, the fault. */
  standing: string;
  /** The decision that it waits for. */
  due?: string;
  /** What the user must know since their last decision. */
  notices: string[];
  /** Of the proof: those that stand now, or stood at its end. */
  warnings: Warning[];
  /** The requirements that the user has overruled. */
  unmet: string[];
  /** Where the work adds what looks like a secret. */
  secrets: string[];
  delivered?: Delivery;
  phase?: ReturnType<typeof phaseOf>;
  stages: StageView[];
  cost: { text: string; usd: number; childrenUsd: number };
  /** This machine did not write its journal, so nothing vouches for it. */
  foreign: boolean;
  session?: string;
  updatedAt?: string;
}

function stateOf(job: Job, running: boolean): JobView["state"] {
  return job.outcome ?? (running ? "running" : dueDecision(job) ? "waiting" : "paused");
}

function badgeOf(file: JobFile, job: Job, state: JobView["state"]): Badge {
  if (state === "running") {
    const asks = new Roster(file.dirs)
      .rows(job.session)
      .some((row) => row.kind === "assignment" && row.asking && isLive(row));
    return asks ? { label: "needs you", tone: "due" } : { label: state, tone: "busy" };
  }
  if (state === "waiting" && file.known) return { label: "needs you", tone: "due" };
  if (state === "designed") return { label: state, tone: "good" };
  if (state === "done") {
    if (job.undone) return { label: "undone", tone: "quiet" };
    const isOverruled = [...job.stages, job.acceptance].some(({ overruled }) => overruled);
    if (isOverruled) return { label: "done, overruled", tone: "due" };
    if (redChecks(job.acceptance).length > 0) return { label: "done, red checks", tone: "due" };
    return job.acceptance.changes?.secrets || jobWarnings(job).some(isAlarm)
      ? { label: "done, warnings", tone: "due" }
      : { label: state, tone: "good" };
  }
  // The orchestrator amends in a turn of its own, while no step of the job runs.
  const lead =
    state === "paused" && job.requirementsStatus === "to_amend" && new Roster(file.dirs).row(job.session, job.session);
  return lead && isLive(lead) ? { label: "amending", tone: "busy" } : { label: state, tone: "quiet" };
}

export function jobView({ file, job, fault }: Listed): JobView {
  const spent = job ? file.spent() : [];
  const cost = {
    text: costText(spent),
    usd: usdOf(spent),
    childrenUsd: usdOf(spent.filter(({ role }) => role !== "orchestrator")),
  };
  const common = {
    id: file.id,
    cost,
    foreign: !file.known,
    notices: job?.notices ?? [],
    warnings: job ? jobWarnings(job) : [],
    secrets: job?.acceptance.changes?.secrets ?? [],
    unmet: job ? waivedRequirements(job) : [],
  };
  if (!job)
    return { ...common, title: file.id, state: "damaged", label: "damaged", tone: "bad", standing: fault, stages: [] };
  const state = stateOf(job, !job.outcome && file.isRunning);
  const decision = state === "waiting" ? dueDecision(job) : undefined;
  return {
    ...common,
    title: job.title,
    state,
    ...badgeOf(file, job, state),
    standing: standing(job),
    due: decision && decisionTitle(decision),
    phase: phaseOf(job),
    stages: job.stages.map((piece) => ({
      id: piece.id,
      title: piece.stage.title,
      state: stepOf(piece),
      ...pieceBadge(job, piece, state === "running"),
      round: roundOf(piece),
      lastRound: roundNumber(job, piece),
      after: piece.stage.after ?? [],
    })),
    delivered: job.delivered,
    session: job.session,
    updatedAt: job.updatedAt,
  };
}

export const jobViews = (jobs: Jobs, maxEnded?: number): JobView[] => jobs.list(maxEnded).map(jobView);

export const hasEnded = ({ state }: JobView): boolean => ["done", "designed", "cancelled"].includes(state);
