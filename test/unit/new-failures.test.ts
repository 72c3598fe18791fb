import { expect, test } from "vitest";
import { newFailures } from "../../src/workflow/checks.ts";

const red = (names: string, complete = true) => ({
  command: "test",
  status: "failed",
  tests: { count: 9, failed: [...names], complete },
});

test.for([
  ["the same tests", red("ab"), red("ba"), []],
  ["a further test", red("a"), red("ab"), ["b"]],
  ["a second test of one name", red("a"), red("aa"), ["a"]],
  ["no test now, but something else", red("a"), red(""), undefined],
  ["a run that now stops short", red("a"), red("a", false), undefined],
  ["a run that stopped short, and a further test", red("a", false), red("ab", false), ["b"]],
  ["a run that stopped short, and now gets further", red("a", false), red("b", false), undefined],
  ["an unknown runner before", { status: "failed" }, red("a"), undefined],
])("%s", ([, before, now, expected]) => {
  expect(newFailures(now, [before])).toEqual(expected);
});
