// Plays whole steps in the order in which the released runner writes them, with interruptions between two steps.
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import type { StoredJournal, View } from "../journals.ts";
import { released } from "./released.ts";

const { eventFor, opening } = await released("test/unit/simulation.ts");
const { eventSchema } = await released("src/workflow/events.ts");
const { fold } = await released("src/workflow/fold.ts");
const { piecesOf } = await released("src/workflow/job.ts");
const { dueDecision, next } = await released("src/workflow/next.ts");
const { wholeTreePlan } = await released("src/workflow/plan.ts");

function viewOf(job): View {
  const due = dueDecision(job);
  return {
    outcome: job.outcome,
    requirementsStatus: job.requirementsStatus,
    pieces: piecesOf(job).map(({ id, status, failures, stall, overruled, rounds }) => ({
      id,
      status,
      failures,
      stall: stall?.reason,
      overruled,
      rounds: rounds.map(({ result }) => result ?? null),
    })),
    excused: job.excused,
    allowanceUsd: job.allowanceUsd,
    holds: job.holds,
    decisions: job.decisions.length,
    due: due && { kind: due.kind, piece: due.piece?.id },
  };
}

const rulesFor = (seed: number) => ({
  architect: seed % 11 !== 0,
  developer: seed % 19 !== 0,
  reviewers: [["reviewer"], ["reviewer", "security"], ["reviewer"], [], ["security"]][seed % 5],
  checks: seed % 4 < 2 ? ["lint"] : [],
  maxRounds: 1 + (seed % 3),
  signStages: seed % 2 === 0,
});

export function simulate(seed: number): StoredJournal {
  const dice = fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: 5000 });
  const below = (bound: number) => (dice.pop() as number) % bound;
  const pick = <T>(items: T[]) => items[below(items.length)];
  const journal: StoredJournal = { seed, entries: [], changes: [] };
  // The luck turns in the end, so that every job ends.
  const oneIn = (count: number) => journal.entries.length < 140 && below(count) === 0;
  const roll = (index = below(60)) => index * 4 + (oneIn(4) ? 3 : 0);
  // biome-ignore lint/suspicious/noExplicitAny: the released version is loaded at run time
  let job: any;
  let last = {};

  function add(event: object) {
    const at = new Date(Date.UTC(2030, 0, 1, 0, journal.entries.length)).toISOString();
    journal.entries.push({ v: 1, at, ...eventSchema.parse(event) });
    job = fold(JSON.parse(JSON.stringify(journal.entries)));
    const view = viewOf(job);
    const changed = Object.entries(view).filter(([name, value]) => !isDeepStrictEqual(value, last[name]));
    journal.changes.push(Object.fromEntries(changed.map(([name, value]) => [name, value ?? null])));
    last = view;
  }

  /** All start, and then they end in any order. One that has nothing to hand in stalls after its end. */
  function assign(task: string, orders) {
    const running = orders.map(({ piece, role, event }) => {
      const resumes = task === "write" && piece.author?.session.startsWith(`${job.session}-`);
      const session = resumes ? piece.author.session : `${job.session}-${journal.entries.length}`;
      add({ type: "assignment_started", piece: piece.id, task, role, model: "m", session });
      return { piece: piece.id, session, event };
    });
    while (running.length > 0) {
      const [{ piece, session, event }] = running.splice(below(running.length), 1);
      const reason = event ? undefined : pick(["silent", "provider", "limit"]);
      if (event) add(event);
      add({ type: "assignment_ended", session, outcome: reason ?? "finished" });
      if (reason) add({ type: "work_stalled", piece, stall: { reason, detail: "It stopped." } });
    }
  }

  function writing(piece, wave) {
    const event = eventFor(job, roll());
    if (piece.id === "design") return { piece, role: "architect", event: event.plan && event };
    const holder = wave.find((other) => other !== piece)?.id;
    return { piece, role: "developer", event: oneIn(25) ? undefined : { ...event, piece: piece.id, holder } };
  }

  function perform(step) {
    if (step.do === "write" && step.pieces[0].id === "design" && !job.rules.architect)
      return add({ type: "plan_submitted", plan: wholeTreePlan(job) });
    if (step.do === "write")
      return assign(
        "write",
        step.pieces.map((piece) => writing(piece, step.pieces)),
      );
    if (step.do === "review") {
      const verdict = (index: number) => (oneIn(25) ? undefined : eventFor(job, roll(index)));
      return assign(
        "review",
        step.reviews.map((review, index) => ({ ...review, event: verdict(index) })),
      );
    }
    for (const { id, stage } of step.do === "run_checks" ? step.pieces : []) {
      const files = (stage ? [{ id }] : job.stages).map((piece) => `${piece.id}.txt`);
      const changes = { fileCount: files.length, files, tests: [], unclaimed: [], outside: [] };
      add({ type: "changes_measured", piece: id, changes });
    }
    add(step.do === "ask" && oneIn(70) ? { ...eventFor(job, 0), choice: "cancel" } : eventFor(job, roll()));
  }

  function interruption() {
    if (dueDecision(job)?.kind === "acceptance" && oneIn(4)) return { type: "tree_changed", paths: ["x"] };
    if (!oneIn(9)) return undefined;
    const session = `t${journal.entries.length}`;
    const spent = [
      { role: "orchestrator", model: "m", calls: 1, tokens: 1, usd: pick([30, 30, 10]), unpricedCalls: 0 },
    ];
    return pick([
      // There is no design.md before the first plan.
      job.plan && { type: "document_edited", document: "design", diff: "+x" },
      { type: "document_edited", document: "requirements", diff: "+x" },
      { type: "command_ran", command: pick(["test", "review"]), failure: "red" },
      { type: "command_ran", command: Object.keys(job.holds)[0] ?? "test" },
      { type: "job_taken_over", session, foreign: { rules: opening().rules, tree: 0 } },
      { type: "job_taken_over", session },
      { type: "cost_added", spent },
    ]);
  }

  add(opening(rulesFor(seed)));
  while (!job.outcome) {
    const event = interruption();
    if (event) add(event);
    else perform(next(job));
  }
  return journal;
}
