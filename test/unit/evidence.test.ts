import { expect, test } from "vitest";
import { evidenceFault } from "../../src/runner/evidence.ts";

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
