import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Entry, Event, Plan } from "../../src/workflow/events.ts";
import { apply, fold } from "../../src/workflow/fold.ts";
import type { Job } from "../../src/workflow/job.ts";
import { next } from "../../src/workflow/next.ts";
import { planFaults } from "../../src/workflow/plan.ts";
import { canOverlap, claims } from "../../src/workflow/waves.ts";
import { planOf, stage } from "../actors.ts";
import { anyRules, eventFor, opening, play, stamped } from "./simulation.ts";

const seeded = { seed: 20270102, numRuns: 400 };
const rolls = fc.array(fc.nat(200), { maxLength: 80, size: "max" });
const journals = fc.tuple(anyRules, rolls).map(([rules, dice]) => play([stamped(opening(rules))], dice, true).entries);

const interruptions: Event[] = [
  { type: "document_edited", document: "design", diff: "+x" },
  { type: "document_edited", document: "requirements", diff: "+x" },
  { type: "tree_changed", paths: ["x"] },
  { type: "command_ran", command: "test", failure: "red" },
  { type: "job_taken_over", session: "t", foreign: { rules: opening().rules, tree: 0 } },
  { type: "cost_added", spent: [{ role: "developer", model: "m", calls: 1, tokens: 1, usd: 30, unpricedCalls: 0 }] },
];

function expectEarned(job: Job) {
  if (job.outcome !== "done") return;
  const signed = job.decisions.filter(
    ({ kind, choice }) => kind !== "escalation" && (choice === "approve" || choice === "overrule"),
  );
  const [requirements, design, acceptance] = ["requirements", "design", "acceptance"].map((gate) =>
    signed.findLastIndex(({ kind }) => kind === gate),
  );
  expect(requirements >= 0 && requirements < design && design < acceptance).toBe(true);
  expect(job.stages.map(({ id }) => id)).toEqual(job.plan?.stages.map(({ id }) => id));
  for (const piece of [...job.stages, job.acceptance]) {
    const round = piece.rounds.at(-1);
    if (piece.overruled)
      expect(job.decisions).toContainEqual(expect.objectContaining({ choice: "overrule", piece: piece.id }));
    else expect(round?.result === "passed" && round.reviews.every(({ verdict }) => verdict === "approve")).toBe(true);
  }
}

describe("for any history", () => {
  test("no order of events reaches done without three signatures and each stage approved or overruled", () => {
    let finished = 0;
    const moves = fc.array(fc.tuple(fc.nat(9), fc.nat(400)), { maxLength: 150, size: "max" });
    fc.assert(
      fc.property(journals, moves, (other, steps) => {
        const job = fold(other.slice(0, 1)) as Job;
        const strays = [...other, ...interruptions.map(stamped)];
        for (const [kind, roll] of steps) {
          const event = kind < 4 ? strays[roll % strays.length] : eventFor(job, roll);
          if (event) apply(job, stamped(event));
          expectEarned(job);
        }
        finished += Number(job.outcome === "done");
      }),
      seeded,
    );
    expect(finished).toBeGreaterThan(100);
  });

  test("a job whose journal lacks the signatures of one gate is never done", () => {
    fc.assert(
      fc.property(journals, fc.constantFrom("requirements", "design", "acceptance"), (entries, gate) => {
        expect(fold(entries)?.outcome).toBe("done");
        expect(
          fold(entries.filter((entry) => entry.type !== "decision_made" || entry.kind !== gate))?.outcome,
        ).toBeUndefined();
      }),
      seeded,
    );
  });

  test("from every prefix of a journal the job goes on to its end, and redoes no finished work", () => {
    fc.assert(
      fc.property(journals, (entries) => {
        for (let length = 1; length <= entries.length; length++) {
          const prefix: Entry[] = JSON.parse(JSON.stringify(entries.slice(0, length)));
          const before = fold(prefix) as Job;
          const handedIn =
            before.design.status === "approved"
              ? before.stages.filter(({ status }) => status !== "waiting" && status !== "writing")
              : [];
          const resumed = play(prefix, [], true);
          expect(resumed.job.outcome).toBe("done");
          const redone = resumed.entries
            .slice(length)
            .flatMap((entry) => (entry.type === "work_reported" ? entry.piece : []));
          // Only a rejection that is already on record may send it back.
          const isVetoed = ({ rounds }) => rounds.at(-1)?.reviews.some(({ verdict }) => verdict === "reject");
          expect(handedIn.filter((piece) => redone.includes(piece.id) && !isVetoed(piece))).toEqual([]);
        }
      }),
      { ...seeded, numRuns: 150 },
    );
  });

  test("an interruption never leaves a job stuck, and stages that write at once never overlap", () => {
    fc.assert(
      fc.property(anyRules, rolls, fc.constantFrom(...interruptions), rolls, (rules, first, interruption, second) => {
        const before = play([stamped(opening(rules))], first).entries;
        const { job, entries } = play([...before, stamped(interruption)], second, true);
        expect(job.outcome).toBe("done");
        const replay = fold(entries.slice(0, 1)) as Job;
        for (const entry of entries) {
          apply(replay, entry);
          const writing = replay.stages.filter(({ status }) => status === "writing");
          expect(writing.some((a) => writing.some((b) => a !== b && canOverlap(a.stage.files, b.stage.files)))).toBe(
            false,
          );
        }
      }),
      seeded,
    );
  });
});

describe("checks and reviews", () => {
  const plans = [planOf([stage("a"), stage("b")])] as Plan[];
  function upTo(step: string, rules = {}) {
    const job = fold([stamped(opening(rules))]) as Job;
    while (next(job).do !== step || job.stages.length === 0) apply(job, stamped(eventFor(job, 0, plans) as Event));
    return job;
  }
  function red(job: Job, failing: string) {
    const event = eventFor(job, 0) as Extract<Event, { type: "checks_ran" }>;
    apply(
      job,
      stamped({
        ...event,
        results: event.results.map((result) => (result.command === failing ? { ...result, status: "failed" } : result)),
      }),
    );
    return job.stages.map(({ status }) => status);
  }

  test("red goes back to the stage that lists the check", () => {
    expect(red(upTo("run_checks"), "test -f b.txt")).toEqual(["checked", "writing"]);
  });

  test("a red check that no stage lists goes to the wave's stages one at a time", () => {
    const job = upTo("run_checks", { checks: ["lint"] });
    expect(red(job, "lint")).toEqual(["writing", "written"]);
    apply(job, stamped({ type: "work_reported", piece: "a", summary: "Not mine." }));
    expect(red(job, "lint")).toEqual(["written", "writing"]);
  });

  test.for([
    ["failed", false, "checked"],
    ["failed", true, "writing"],
    ["unstartable", false, "writing"],
  ] as const)(
    "a check that %s before the job, and passed since: %s, leaves the stage %s",
    ([status, passedSince, expected]) => {
      const job = upTo("run_baseline", { checks: ["lint"] });
      apply(job, stamped({ type: "baseline_ran", results: [{ command: "lint", status, durationMs: 1, log: "x" }] }));
      const advance = () => {
        while (next(job).do !== "run_checks") apply(job, stamped(eventFor(job, 0) as Event));
      };
      advance();
      if (passedSince) red(job, "test -f a.txt");
      advance();
      expect(red(job, "lint")[0]).toBe(expected);
    },
  );

  test("a requirement that spans stages comes under review with the last of them", () => {
    expect(next(upTo("review"))).toMatchObject({ reviews: [{ requirements: [] }, { requirements: ["R1"] }] });
  });
});

describe("plans", () => {
  test.for([
    [[stage("a"), stage("a")], "appears twice"],
    [[stage("../a")], "needs an id"],
    [[stage("design")], "reserved"],
    [[stage("a", { after: ["b"] })], "no stage"],
    [[stage("a", { after: ["b"] }), stage("b", { after: ["a"] })], "cycle"],
    [[stage("a", { requirements: ["R1", "R9"] })], "R9"],
    [[stage("a", { checks: ["true\nrm -rf x"] })], "one line"],
    [[], "no stage covers R1"],
  ] as const)("%j is refused", ([stages, fault]) => {
    expect(planFaults(planOf([...stages]) as Plan, [{ id: "R1", text: "" }]).join()).toContain(fault);
  });

  test("two patterns that claim one path can overlap", () => {
    const segment = fc.constantFrom("src", "Src", "a.ts", "b.css", "[id]", "(x)");
    const patternOf = fc.array(fc.oneof(segment, fc.constantFrom("*", "**", "*.ts", "{src,lib}")), {
      minLength: 1,
      maxLength: 3,
    });
    const pathOf = fc
      .tuple(fc.array(fc.constantFrom("src", "[id]", "(x)"), { maxLength: 2 }), segment)
      .map((parts) => parts.flat());
    fc.assert(
      fc.property(patternOf, patternOf, pathOf, (...all) => {
        const [a, b, path] = all.map((parts) => parts.join("/"));
        if (claims([a], path) && claims([b], path)) expect(canOverlap([a], [b])).toBe(true);
      }),
      { ...seeded, numRuns: 10_000 },
    );
    expect([
      canOverlap(["src/a/**"], ["src/b/**"]),
      canOverlap(["src/*.css"], ["./src/a.ts"]),
      canOverlap([], ["a.ts"]),
    ]).toEqual([false, false, true]);
  });
});
