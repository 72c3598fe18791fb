import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Entry, Event, Plan } from "../../src/workflow/events.ts";
import { apply, fold } from "../../src/workflow/fold.ts";
import { commitOf, findPiece, type Job, usdOf } from "../../src/workflow/job.ts";
import { holdsWorkspace, isPaid, next } from "../../src/workflow/next.ts";
import { canOverlap, covers } from "../../src/workflow/overlap.ts";
import { oneStagePlan, planFaults } from "../../src/workflow/plan.ts";
import { planOf, stage } from "../actors.ts";
import { anyRules, eventFor, newCommit, opening, play, record, stamped } from "./simulation.ts";

const seeded = { seed: 20270102, numRuns: 100 };
const rolls = fc.array(fc.nat(200), { maxLength: 80, size: "max" });
const journals = fc.tuple(anyRules, fc.boolean(), rolls).map(([rules, quick, dice]) => {
  const plan = quick ? oneStagePlan("Greet", 1, ["all"]) : undefined;
  return play([stamped({ ...opening(rules), plan })], dice, true).entries;
});

const interruptions: Event[] = [
  { type: "document_edited", document: "design", diff: "+x" },
  { type: "document_edited", document: "requirements", diff: "+x" },
  { type: "work_saved", piece: "acceptance", commit: newCommit(), byHand: ["x"] },
  { type: "command_ran", command: "test", failure: "red" },
  { type: "job_taken_over", session: "t", foreign: { rules: opening().rules, present: ["a"] } },
  { type: "cost_added", spent: [{ role: "developer", model: "m", calls: 1, tokens: 1, usd: 30, unpricedCalls: 0 }] },
];

/** Asks none of the rules that it tests. `excusable` holds the checks that were ever red at a baseline, or overruled. */
function expectEarned(job: Job, wasTakenOver: boolean, excusable: Set<string>) {
  if (job.outcome !== "done") return;
  const signed = job.decisions.filter(
    ({ kind, choice }) => kind !== "escalation" && !["change", "cancel"].includes(choice),
  );
  const [requirements, design, acceptance] = ["requirements", "design", "acceptance"].map((gate) =>
    signed.findLastIndex(({ kind }) => kind === gate),
  );
  expect(requirements >= 0 && (job.quick || requirements < design) && Math.max(requirements, design) < acceptance).toBe(
    true,
  );
  expect(job.stages.map(({ id }) => id)).toEqual(job.plan?.stages.map(({ id }) => id));
  expect(signed.at(-1)?.commit).toBe(job.acceptance.commit);
  expect(job.acceptance.rounds.at(-1)?.commit).toBe(job.acceptance.commit);
  for (const piece of [...job.stages, job.acceptance]) {
    const round = piece.rounds.at(-1);
    if (piece.overruled) {
      expect(job.decisions).toContainEqual(expect.objectContaining({ choice: "overrule", piece: piece.id }));
      continue;
    }
    const own =
      piece === job.acceptance
        ? [job.settings, job.plan, ...job.plan.stages].flatMap(({ checks = [] }) => checks)
        : (piece.stage.checks ?? []);
    const stood = round?.checks.filter(({ command, status }) => status === "passed" || excusable.has(command));
    expect(stood?.map(({ command }) => command)).toEqual(expect.arrayContaining(own));
    // A job of one stage may have had its one review there.
    const reviews =
      piece === job.acceptance && !round?.reviews.length ? job.stages[0].rounds.at(-1)?.reviews : round?.reviews;
    const isWaived = piece === job.acceptance && job.stages.length === 1 && job.stages[0].overruled;
    if (!isWaived && !wasTakenOver)
      expect((reviews ?? []).map(({ role, verdict }) => `${role} ${verdict}`).sort()).toEqual(
        job.settings.reviewers.map((role) => `${role} approve`),
      );
  }
}

describe("for any history", () => {
  test("no order of events reaches done without its signatures and each stage checked and approved, or overruled", () => {
    let finished = 0;
    const moves = fc.array(fc.tuple(fc.nat(9), fc.nat(400)), { maxLength: 220, size: "max" });
    fc.assert(
      fc.property(journals, moves, (other, steps) => {
        const job = fold(other.slice(0, 1)) as Job;
        let wasTakenOver = false;
        const excusable = new Set<string>();
        const strays = [...other, ...interruptions.map(stamped)];
        for (const [kind, roll] of steps) {
          const event = kind < 4 ? strays[roll % strays.length] : eventFor(job, roll);
          // These bring other reviewers.
          wasTakenOver ||= event?.type === "job_taken_over";
          const overruled = event?.choice === "overrule" ? findPiece(job, event.piece)?.rounds.at(-1)?.checks : [];
          if (!event || job.outcome || !record(job, event)) continue;
          for (const { command, status } of [...(job.baseline ?? []), ...(overruled ?? [])])
            if (status !== "passed") excusable.add(command);
          expectEarned(job, wasTakenOver, excusable);
        }
        finished += Number(job.outcome === "done");
      }),
      { ...seeded, numRuns: 300 },
    );
    expect(finished).toBeGreaterThan(75);
  });

  test("without the signatures of one gate, a job is never done", () => {
    fc.assert(
      fc.property(journals, fc.constantFrom("requirements", "design", "acceptance"), (entries, gate) => {
        expect(fold(entries)?.outcome).toBe("done");
        fc.pre(gate !== "design" || !fold(entries)?.quick);
        const job = fold(entries.slice(0, 1)) as Job;
        for (const entry of entries) if (entry.type !== "decision_made" || entry.kind !== gate) record(job, entry);
        expect(job.outcome).toBeUndefined();
      }),
      seeded,
    );
  });

  test("past the cost limit no model is called, and the free steps come to an end", () => {
    fc.assert(
      fc.property(anyRules, rolls, rolls, (rules, first, second) => {
        const { job } = play([stamped(opening(rules))], first);
        record(job, interruptions.at(-1) as Event);
        for (let steps = 0, now = next(job); now.do === "work"; now = next(job)) {
          expect([usdOf(job.spent) >= job.allowanceUsd, now.steps.some(isPaid), ++steps < 20]).toEqual([
            true,
            false,
            true,
          ]);
          record(job, eventFor(job, second[steps] ?? 0) as Event);
        }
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
      { ...seeded, numRuns: 15 },
    );
  });

  test("an interruption never leaves a job stuck, and stages under way share neither files nor a workspace", () => {
    fc.assert(
      fc.property(anyRules, rolls, fc.constantFrom(...interruptions), rolls, (rules, first, interruption, second) => {
        const before = play([stamped(opening(rules))], first);
        const { job, entries } = play(
          [...before.entries, ...[record(before.job, interruption) ?? []].flat()],
          second,
          true,
        );
        expect(job.outcome).toBe("done");
        const replay = fold(entries.slice(0, 1)) as Job;
        for (const entry of entries.slice(1)) {
          apply(replay, entry);
          const writing = replay.stages.filter(holdsWorkspace);
          expect(
            writing.some((a) =>
              writing.some((b) => a !== b && (a.workspace === b.workspace || canOverlap(a.stage.files, b.stage.files))),
            ),
          ).toBe(false);
        }
      }),
      seeded,
    );
  });
});

describe("stages", () => {
  const stepsOf = (job: Job, max?: number) =>
    next(job, max).steps?.map((step) => `${step.do} ${step.piece?.id ?? ""}`.trim()) ?? [];
  /** Carries out one step, by default the first that is offered. */
  function advance(job: Job, name?: string, change = (event) => event, plans?: Plan[]) {
    return record(job, change(eventFor(job, name ? 4 * stepsOf(job).indexOf(name) : 0, plans)));
  }
  function upTo(name: string, rules = {}, stages = [stage("a"), stage("b")]) {
    const job = fold([stamped(opening(rules))]) as Job;
    while (!stepsOf(job).includes(name)) advance(job, undefined, undefined, [planOf(stages) as Plan]);
    return job;
  }
  const withStatus = (command: string, status: string) => (event) => ({
    ...event,
    results: event.results.map((result) => (result.command === command ? { ...result, status } : result)),
  });

  test("one starts when its own `after` is merged, in the workspace that became free, while another still writes", () => {
    const job = upTo("start_stage a", {}, [stage("a"), stage("b"), stage("c", { after: ["a"] })]);
    advance(job, "start_stage a");
    expect([stepsOf(job), stepsOf(job, 1)]).toEqual([["write a", "start_stage b"], ["write a"]]);
    for (const name of ["start_stage b", "write a", "run_checks a", "review a", "merge a"]) advance(job, name);
    expect(next(job).steps).toMatchObject([{ do: "write" }, { do: "start_stage", piece: { id: "c" }, workspace: 0 }]);
  });

  test("a verdict on an earlier commit counts for nothing", () => {
    const job = upTo("review a");
    expect(advance(job, "review a", (event) => ({ ...event, commit: newCommit() }))).toBeUndefined();
    expect(advance(job, "review a")).toMatchObject({ commit: commitOf(job, job.stages[0]) });
  });

  test.for([
    ["failed", false, "checked"],
    ["failed", true, "writing"],
    ["unstartable", false, "writing"],
  ] as const)(
    "a check that %s before the job, and passed since: %s, leaves the stage %s",
    ([status, passedSince, expected]) => {
      const job = upTo("run_baseline", { checks: ["lint"] });
      advance(job, "run_baseline", withStatus("lint", status));
      advance(job, "start_stage a");
      advance(job, "write a");
      if (passedSince) {
        advance(job, "run_checks a", withStatus("test -f a.txt", "failed"));
        advance(job, "write a");
      }
      advance(job, "run_checks a", withStatus("lint", "failed"));
      expect(job.stages[0].status).toBe(expected);
    },
  );

  test("a requirement that spans stages is reviewed where all their work is", () => {
    const underReview = (name: string, b: object) =>
      next(upTo(name, {}, [stage("a"), stage("b", b)])).steps[0].requirements;
    expect([
      underReview("review a", {}),
      underReview("review b", { after: ["a"] }),
      underReview("review acceptance", {}),
    ]).toEqual([[], ["R1"], ["R1"]]);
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

  test("two patterns that cover one path can overlap", () => {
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
        if (covers([a], path) && covers([b], path)) expect(canOverlap([a], [b])).toBe(true);
      }),
      { ...seeded, numRuns: 4000 },
    );
    expect([
      canOverlap(["src/a/**"], ["src/b/**"]),
      canOverlap(["src/*.css"], ["./src/a.ts"]),
      canOverlap([], ["a.ts"]),
    ]).toEqual([false, false, true]);
  });
});
