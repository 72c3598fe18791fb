import { createPatch } from "diff";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { NO_USAGE, Roster, type Row } from "../../src/agents/roster.ts";
import { hunksOf, movedLine } from "../../src/base/patch.ts";
import { agentTree, agentViews } from "../../src/present/agents.ts";
import { boardPage } from "../../src/present/boards/board-page.ts";
import { pieceBadge, roundNumber, roundViews } from "../../src/present/pieces.ts";
import { requirementViews } from "../../src/present/requirements.ts";
import { sidebarLines } from "../../src/tui/lines.ts";
import { piecesOf } from "../../src/workflow/job.ts";
import { tempProject } from "./folder.ts";
import { anyRules, opening, play, record, stamped } from "./simulation.ts";

const row = (session: string, parent?: string, more: Partial<Row> = {}): Row => ({
  session,
  parent,
  root: "lead",
  kind: parent ? "teammate" : "lead",
  name: parent && session,
  role: parent ? "developer" : "orchestrator",
  title: session,
  state: "finished",
  runBy: "gone",
  startedAt: "2026-01-01T00:00:00.000Z",
  usage: { ...NO_USAGE, calls: 1, usd: 1 },
  ...more,
});

afterEach(() => vi.useRealTimers());

test("agents stand under their parents, with unique handles and their children's cost", () => {
  const task = { kind: "task", name: undefined } as const;
  const rows = [row("lead"), row("a", "lead"), row("b", "lead", task), row("c", "a"), row("d", "lead", task)];
  expect(agentTree(rows).map(({ handle, depth, childrenCost }) => [handle, depth, childrenCost])).toEqual([
    ["orchestrator", 0, "$4.00"],
    ["a", 1, "$1.00"],
    ["c", 2, undefined],
    ["developer", 1, undefined],
    ["developer#2", 1, undefined],
  ]);
});

test("the roster has one row per handle, and a teammate keeps its name", () => {
  const project = tempProject();
  const at = (day: number, more: Partial<Row>) => ({ startedAt: `2026-01-0${day}T00:00:00.000Z`, ...more });
  const rows = [
    row("old", undefined, at(1, { root: "old" })),
    row("old-api", "old", at(2, { root: "old", name: "api" })),
    row("lead", undefined, at(3, {})),
    row("task", "lead", at(4, { kind: "task", name: undefined, role: "api" })),
    row("api", "lead", at(5, {})),
  ];
  for (const one of rows) project.roster.save(one);
  expect(agentViews(project).map(({ handle }) => handle)).toEqual([
    "orchestrator",
    "api#2",
    "api",
    "orchestrator@old",
    "api@old-api",
  ]);
});

test("the sidebar has no lines for an orchestrator alone, and never drops a running agent or its parent", () => {
  expect(sidebarLines(undefined, agentTree([row("lead")]))).toEqual([]);
  const ended = Array.from({ length: 30 }, (_, index) => row(`ended-${index}`, "lead"));
  const rows = [row("lead"), row("old", "lead"), row("busy", "old", { state: "running" }), ...ended];
  const texts = sidebarLines(undefined, agentTree(rows)).map(({ text }) => text);
  expect(texts.slice(1, 5)).toEqual(["orchestrator", "└ old", "  └ busy", "└ ended-26"]);
  expect(texts).toContain("+ 26 ended earlier");
});

test("a roster that has kept its rows sees what another process saves", () => {
  const { dirs, roster: writer } = tempProject();
  const reader = new Roster(dirs);
  const saved = writer.save(row("lead"));
  // Rows are kept only once their folder has been still for a while.
  vi.useFakeTimers({ now: Date.now() + 10_000, toFake: ["Date"] });
  expect(reader.rows()[0]).toBe(reader.rows()[0]);
  return vi.waitFor(() => {
    writer.save({ ...saved, title: "Renamed" });
    expect(reader.rows()).toMatchObject([{ title: "Renamed" }]);
  });
});

test("a verdict counts for the words that were judged, whatever their number is now", () => {
  const { entries } = play([stamped(opening())], [], true);
  const beforeSigning = entries.slice(
    0,
    entries.findLastIndex(({ type }) => type === "decision_made"),
  );
  const { job } = play(beforeSigning, []);
  record(job, { ...opening(), type: "requirements_amended", requirements: ["goodbye", "hello"] });
  expect(requirementViews(job).map(({ id, state, evidence, by }) => [id, state, evidence, by])).toEqual([
    ["R1", "unjudged", undefined, undefined],
    ["R2", "met", "a.txt:1", "reviewer, stage a, round 1"],
  ]);
  expect(boardPage(job)).toContain("| **R1** goodbye | a | none | not reviewed |");
  expect(pieceBadge(job, job.acceptance, false).label).toBe("paused");
});

test("in any job, round numbers agree with the list, and nothing is under way or due that cannot be", () => {
  const rolls = fc.array(fc.nat(63), { maxLength: 80, size: "max" });
  fc.assert(
    fc.property(anyRules, rolls, (rules, rolls) => {
      const { job } = play([stamped(opening(rules))], rolls);
      const labels = () => piecesOf(job).map((piece) => pieceBadge(job, piece, false));
      for (const piece of piecesOf(job))
        expect(roundNumber(job, piece)).toBe(Math.max(1, roundViews(job, piece, true).length));
      expect(labels().map(({ tone }) => tone)).not.toContain("busy");
      job.outcome ??= "cancelled";
      for (const { label } of labels()) expect(["approved", "overruled", "unfinished", "not begun"]).toContain(label);
    }),
    { seed: 16, numRuns: 100 },
  );
});

test("a note follows its line through later changes, and lets go of one that is changed", () => {
  const lines = fc.uniqueArray(fc.nat(30), { maxLength: 20 }).map((numbers) => numbers.sort((a, b) => a - b));
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const [old, now] = [before, after].map((numbers) => numbers.map((number) => `${number}\n`).join(""));
      const hunks = hunksOf(createPatch("file", old, now, "", "", { context: 0 }));
      for (const [index, number] of before.entries())
        expect(movedLine(hunks, index + 1)).toBe(after.indexOf(number) + 1 || undefined);
    }),
    { seed: 16 },
  );
});
