import { expect, test } from "vitest";
import { evidenceFault } from "../../src/runner/evidence.ts";
import { tempProject } from "./folder.ts";

const facts = {
  folder: { root: "/none", dir: "/none" },
  passed: ["make", "npm test", "rounds down"],
  deletedPaths: [],
};

test.for([
  ["make", true],
  ["`make` passed", true],
  ["passed: make", true],
  ["I could not make sense of it", false],
  ["makes sense", false],
  ["npm test passed.", true],
  ["see npm test.", true],
  ["npm test:e2e", false],
  ["pnpm test", false],
  ['the test "rounds down"', true],
] as const)("%j is evidence: %s", ([evidence, counts]) => {
  expect(evidenceFault(evidence, facts) === undefined).toBe(counts);
});

test.for([
  ["src/a.ts#L1", undefined],
  ["**src/a.ts:1**", undefined],
  ["[a](src/a.ts#L1-L3)", undefined],
  ["`src/a.ts` (lines 2 to 3)", undefined],
  ["实现：src/a.ts:1，测试：app/[id] x.ts：1", undefined],
  ["src/a.ts:2-9", "src/a.ts has no line 9"],
  ["src/a.ts#L4", "src/a.ts has no line 4"],
  ["实现：src/a.ts:1，测试：test/a.ts:3", "test/a.ts is no file of the project"],
] as const)("the citation %j has the fault %j", ([evidence, fault]) => {
  const { dirs } = tempProject({ "src/a.ts": "1\n2\n3\n", "app/[id] x.ts": "1\n" });
  expect(evidenceFault(evidence, { ...facts, folder: dirs })).toBe(fault);
});
