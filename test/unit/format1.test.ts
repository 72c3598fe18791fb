import { expect, test } from "vitest";
import { migrate } from "../../src/store/format1.ts";
import { entrySchema } from "../../src/workflow/events.ts";
import { apply, fold } from "../../src/workflow/fold.ts";
import { type Job, piecesOf } from "../../src/workflow/job.ts";
import { dueDecision } from "../../src/workflow/next.ts";
import { loadJournals } from "../format1/journals.ts";
import { play } from "./simulation.ts";

const viewOf = (job: Job) => ({
  outcome: job.outcome,
  requirementsStatus: job.requirementsStatus,
  pieces: piecesOf(job).map(({ id, status, failures, stall, overruled, rounds }) => ({
    id,
    status: status === "merged" ? "approved" : status,
    failures,
    stall: stall?.reason,
    overruled,
    rounds: rounds.map(({ result }) => result ?? null),
  })),
  excused: job.excused,
  allowanceUsd: job.allowanceUsd,
  holds: job.holds,
  decisions: job.decisions.length,
});

const journals = loadJournals().map(({ entries, ...rest }) => ({ ...rest, lines: entries.map(migrate()) }));

test("after every line of format 1, a job stands where version 0.1.0 had it", () => {
  for (const { seed, lines, views } of journals) {
    const job = fold(lines[0]) as Job;
    lines.forEach((entries, index) => {
      for (const entry of index > 0 ? entries : []) apply(job, entrySchema.parse(entry));
      const { due, ...view } = views[index];
      expect(viewOf(job), `seed ${seed}, line ${index + 1}`).toEqual(view);
      // The cost limit is now asked about once the free steps are done, and taking the base is one.
      const now = dueDecision(job);
      if (due?.kind !== "budget") expect(now && { kind: now.kind, piece: now.piece?.id }).toEqual(due);
    });
  }
});

test("from any line of format 1, a job goes on to its end under today's rules", () => {
  for (const { seed, lines } of journals)
    for (let length = 1 + (seed % 9); length < lines.length; length += 9)
      expect(play(structuredClone(lines.slice(0, length).flat()), [], true).job.outcome).toBeDefined();
});
