// Plays the runner's part without a host: given a job and a stream of numbers, it makes the event that could come next.
import fc from "fast-check";
import type { Entry, Event, Plan, Rules } from "../../src/workflow/events.ts";
import { apply, fold } from "../../src/workflow/fold.ts";
import type { Job } from "../../src/workflow/job.ts";
import { next } from "../../src/workflow/next.ts";
import { planOf, stage } from "../actors.ts";

const RULES: Rules = {
  architect: true,
  developer: true,
  reviewers: ["reviewer"],
  checks: [],
  maxRounds: 3,
  signStages: false,
  limits: { job_usd: 25, assignment_calls: 200, idle_minutes: 10, check_minutes: 20 },
};

export const stamped = (event: Event): Entry => ({ ...event, at: "2030-01-01T00:00:00.000Z" });

export const opening = (rules: Partial<Rules> = {}, title = "Greet") =>
  ({
    type: "job_opened",
    title,
    requirements: ["hello"],
    session: "s",
    tree: 0,
    rules: { ...RULES, ...rules },
  }) satisfies Event;

export const anyRules = fc.record({
  reviewers: fc.subarray(["reviewer", "security"]),
  checks: fc.subarray(["lint"]),
  maxRounds: fc.integer({ min: 1, max: 3 }),
  signStages: fc.boolean(),
});

const PLANS = [
  planOf([stage("a")]),
  planOf([stage("a"), stage("b"), stage("c", { after: ["a"] })], ["all"]),
  planOf([stage("a"), stage("b", { files: ["**"] }), stage("d", { checks: [] })]),
] as Plan[];

/** A roll of 0 is always the happy path. */
export function eventFor(job: Job, roll: number, plans = PLANS): Event | undefined {
  const step = next(job);
  const bad = roll % 4 === 3;
  const pick = <T>(items: T[]) => items[(roll >> 2) % items.length];
  const results = (commands: string[]) =>
    commands.map((command) => ({
      command,
      status:
        bad && command === pick(commands) ? pick(["failed", "failed", "timed_out"] as const) : ("passed" as const),
      durationMs: 1,
      log: "x",
    }));
  const stall = { reason: "blocked", detail: "Why?" } as const;
  switch (step.do) {
    case "end":
      return undefined;
    case "amend":
      return { ...opening(job.rules), type: "requirements_amended", requirements: [`hello ${roll}`] };
    case "ask": {
      const { kind, piece, choices } = step.decision;
      const choice = bad ? pick(["change", ...choices.filter((one) => one !== "cancel")] as const) : choices[0];
      return {
        type: "decision_made",
        kind,
        piece: piece?.id,
        choice,
        text: choice === "change" ? "Other" : undefined,
        hash: "h",
        by: "me",
        via: "cli",
      };
    }
    case "run_baseline":
      return { type: "baseline_ran", results: results(step.commands) };
    case "start_wave":
      return { type: "wave_started", stages: step.stages };
    case "run_checks":
      return { type: "checks_ran", results: results(step.commands), tree: 0 };
    case "write": {
      const piece = pick(step.pieces).id;
      if (bad)
        return roll % 8 === 3 && step.pieces.length > 1
          ? { type: "stage_deferred", piece, holder: "a", path: "x" }
          : { type: "work_stalled", piece, stall };
      return piece === "design"
        ? { type: "plan_submitted", plan: pick(plans) }
        : { type: "work_reported", piece, summary: "Done." };
    }
    case "review": {
      const { piece, role, requirements } = pick(step.reviews);
      const findings = bad ? [{ dimension: "user_value" as const, where: "a.txt:1", problem: "Rude." }] : [];
      const rows = requirements.map((id) => ({ id, met: !bad, evidence: "a.txt:1" }));
      return {
        type: "verdict_given",
        piece: piece.id,
        role,
        verdict: { verdict: bad ? "reject" : "approve", requirements: rows, findings },
      };
    }
  }
}

/** Plays the rolls, and with `finish` the happy path after them. */
export function play(first: Entry[], rolls: number[], finish = false, plans = PLANS) {
  const entries = [...first];
  const job = fold(entries) as Job;
  for (const roll of [...rolls, ...Array(finish ? 2000 : 0).fill(0)]) {
    const event = eventFor(job, roll, plans);
    if (!event) break;
    entries.push(stamped(event));
    apply(job, stamped(event));
  }
  return { job, entries };
}
