// Plays the runner's part without a host: given a job and a stream of numbers, it makes the event that could come next.
import fc from "fast-check";
import { conclude } from "../../src/workflow/conclude.ts";
import type { Entry, Event, JobSettings, Plan } from "../../src/workflow/events.ts";
import { apply, fold } from "../../src/workflow/fold.ts";
import { commitOf, type Job } from "../../src/workflow/job.ts";
import { isOnOffer, next, type Step } from "../../src/workflow/next.ts";
import { planOf, stage } from "../actors.ts";

const RULES: JobSettings = {
  architect: true,
  developer: true,
  reviewers: ["reviewer"],
  checks: [],
  maxRounds: 3,
  signStages: false,
  limits: { job_usd: 25, assignment_calls: 200, idle_minutes: 10, check_minutes: 20 },
};

export const stamped = (event: Event): Entry => ({ ...event, at: "2030-01-01T00:00:00.000Z" });

export const opening = (rules: Partial<JobSettings> = {}, title = "Greet") =>
  ({
    type: "job_opened",
    title,
    requirements: ["hello"],
    session: "s",
    rules: { ...RULES, ...rules },
  }) satisfies Event;

export const anyRules = fc.record({
  reviewers: fc.subarray(["reviewer", "security"]),
  checks: fc.subarray(["lint"]),
  maxRounds: fc.integer({ min: 1, max: 3 }),
  signStages: fc.boolean(),
  inPlace: fc.boolean(),
});

const PLANS = [
  planOf([stage("a")]),
  planOf([stage("a"), stage("b"), stage("c", { after: ["a"] })], ["all"]),
  planOf([stage("a"), stage("b", { files: ["**"] }), stage("d", { checks: [] })]),
] as Plan[];

let commits = 0;
export const newCommit = () => (++commits).toString(16).padStart(40, "0");

/** A roll of 0 is always the happy path. */
export function eventFor(job: Job, roll: number, plans = PLANS): Event | undefined {
  const now = next(job);
  const bad = roll % 4 === 3;
  const pick = <T>(items: readonly T[]) => items[(roll >> 2) % items.length];
  if (now.do === "end") return undefined;
  if (now.do === "amend")
    return { ...opening(job.settings), type: "requirements_amended", requirements: [`hello ${roll}`] };
  if (now.do === "work") return outcomeOf(job, pick(now.steps), bad, pick, plans);
  const { kind, piece, choices } = now.decision;
  const choice = bad
    ? pick((["change", ...choices] as const).filter((one) => one !== "cancel" && isOnOffer(now.decision, one)))
    : choices[0];
  const text = choice === "change" ? "Other" : undefined;
  const commit = piece && commitOf(job, piece);
  return { type: "decision_made", kind, piece: piece?.id, commit, choice, text, hash: "h", by: "me", via: "cli" };
}

function outcomeOf(job: Job, step: Step, bad: boolean, pick, plans: Plan[]): Event {
  const results = (commands: string[]) =>
    commands.map((command) => ({
      command,
      status: bad && command === pick(commands) ? pick(["failed", "failed", "timed_out"]) : "passed",
      durationMs: 1,
      log: "x",
    }));
  const [piece, head] = ["piece" in step ? step.piece.id : "", job.acceptance.commit as string];
  const commit = "piece" in step ? commitOf(job, step.piece) : head;
  const stalled = { type: "work_stalled", piece, stall: { reason: "blocked", detail: "Why?" } } as const;
  switch (step.do) {
    case "take_base": {
      const base = { commit: newCommit() };
      return { type: "base_taken", base, commit: base.commit };
    }
    case "run_baseline":
      return { type: "baseline_ran", results: results(step.commands), greenInFolder: [] };
    case "start_stage":
      return { type: "stage_started", piece, workspace: step.workspace, from: head, commit: head, conflicts: [] };
    case "design":
      return bad ? stalled : { type: "plan_submitted", plan: pick(plans) };
    case "write":
      return bad ? stalled : { type: "work_reported", piece, summary: "Done.", commit: newCommit() };
    case "run_checks":
      return { type: "checks_ran", piece, commit, results: results(step.commands), fixed: [] };
    case "review": {
      const findings = bad ? [{ dimension: "user_value" as const, where: "a.txt:1", problem: "Rude." }] : [];
      const requirements = step.requirements.map((id) => ({ id, met: !bad, evidence: "a.txt:1" }));
      const verdict = { verdict: bad ? "reject" : "approve", requirements, findings } as const;
      return { type: "verdict_given", piece, commit, role: step.role, verdict };
    }
    case "merge":
      return bad && !job.inPlace
        ? { type: "merge_conflicted", piece, from: head, commit: newCommit(), conflicts: ["x"] }
        : { type: "stage_merged", piece, commit: newCommit(), blobs: {} };
    case "land":
      return bad && !job.inPlace
        ? { type: "base_moved", base: { commit: newCommit() }, commit: newCommit(), conflicts: ["x"] }
        : { type: "work_applied", commit };
  }
}

/** Takes an event in as the journal does. One that is out of turn gives nothing. */
export function record(job: Job, event: Event): Entry | undefined {
  const facts = conclude(job, event);
  const entry = facts && { ...stamped(event), facts };
  if (entry) apply(job, entry);
  return entry;
}

/** Plays the rolls, and with `finish` the happy path after them. */
export function play(first: Entry[], rolls: number[], finish = false, plans = PLANS) {
  const entries = [...first];
  const job = fold(entries) as Job;
  for (const roll of [...rolls, ...Array(finish ? 2000 : 0).fill(0)]) {
    const event = eventFor(job, roll, plans);
    if (!event) break;
    const entry = record(job, event);
    if (!entry) throw new Error(`The step's own event was refused: ${JSON.stringify(event)}`);
    entries.push(entry);
  }
  return { job, entries };
}
