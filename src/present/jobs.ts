import type { Jobs, Listed } from "../store/jobs.ts";
import type { Warning } from "../workflow/events.ts";
import { type Job, phaseOf, roundOf, usdOf } from "../workflow/job.ts";
import { dueDecision } from "../workflow/next.ts";
import { jobWarnings } from "../workflow/proof.ts";
import { costText, decisionTitle, pieceState, standing } from "./labels.ts";

/** A job at a glance. Every way in shows this, so that they cannot disagree. */
export interface JobView {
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
  phase?: ReturnType<typeof phaseOf>;
  stages: { id: string; title: string; state: string; round: number; after: string[] }[];
  cost: { text: string; usd: number; childrenUsd: number };
  /** This machine did not write its journal, so nothing vouches for it. */
  foreign: boolean;
  session?: string;
  updatedAt?: string;
}

function stateOf(job: Job, running: boolean): JobView["state"] {
  return job.outcome ?? (running ? "running" : dueDecision(job) ? "waiting" : "paused");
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
  };
  if (!job) return { ...common, title: file.id, state: "damaged", standing: fault, stages: [] };
  const state = stateOf(job, !job.outcome && file.isRunning);
  const decision = state === "waiting" ? dueDecision(job) : undefined;
  return {
    ...common,
    title: job.title,
    state,
    standing: standing(job),
    due: decision && decisionTitle(decision),
    phase: phaseOf(job),
    stages: job.stages.map((piece) => ({
      id: piece.id,
      title: piece.stage.title,
      state: pieceState(piece),
      round: roundOf(piece),
      after: piece.stage.after ?? [],
    })),
    session: job.session,
    updatedAt: job.updatedAt,
  };
}

export const jobViews = (jobs: Jobs): JobView[] => jobs.list().map(jobView);

export const hasEnded = ({ state }: JobView): boolean => ["done", "designed", "cancelled"].includes(state);
