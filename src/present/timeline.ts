import { isGreen } from "../workflow/checks.ts";
import type { Entry } from "../workflow/events.ts";
import type { Job } from "../workflow/job.ts";
import { decisionViews } from "./signatures.ts";

/** A stretch of somebody's work. A decision takes no time. */
export interface Span {
  who: string;
  /** The piece that they worked on. */
  on?: string;
  kind: "write" | "review" | "checks" | "red" | "decision";
  detail: string;
  startMs: number;
  /** Missing while it goes on. */
  endMs?: number;
  session?: string;
}

export function timelineOf(job: Job, entries: Entry[], running: boolean): Span[] {
  const assignments = job.assignments.map(
    ({ role, piece, task, model, session, at, endedAt, outcome }, index): Span => {
      // One that a killed host left open, or that another model took up, has no end in the journal.
      const again = () => job.assignments.slice(index + 1).find((later) => later.session === session);
      const end = endedAt ?? again()?.at ?? (running ? undefined : job.updatedAt);
      return {
        who: role,
        on: piece,
        kind: task,
        detail: `${model}, ${outcome ?? (end ? "interrupted" : "running")}`,
        startMs: Date.parse(at),
        endMs: end === undefined ? undefined : Date.parse(end),
        session,
      };
    },
  );
  const checks = entries.flatMap((entry): Span[] => {
    if ((entry.type !== "checks_ran" && entry.type !== "baseline_ran") || entry.results.length === 0) return [];
    const endMs = Date.parse(entry.at);
    const startMs = entry.results.reduce((atMs, { durationMs }) => atMs - durationMs, endMs);
    const detail = `${entry.results.filter(isGreen).length} of ${entry.results.length} passed`;
    return [{ who: "checks", kind: entry.results.every(isGreen) ? "checks" : "red", detail, startMs, endMs }];
  });
  const decisions = decisionViews(job).map(({ at, about, label }): Span => {
    const atMs = Date.parse(at);
    return { who: "you", kind: "decision", detail: `${about}: ${label}`, startMs: atMs, endMs: atMs };
  });
  return [...decisions, ...assignments, ...checks];
}
