import { expect, test } from "vitest";
import { failedAssertions } from "../../src/proof/check-run.ts";
import { firstWithoutAssertions, weakenedTests } from "../../src/proof/weakening.ts";

const OLD = "test('old', (t) => {\n  t.equal(f(1), 2);\n});\n";
const adding = (body: string) => `${OLD}test('new', (t) => {\n  ${body}\n});\n`;

test.for([
  [adding("t.plan(1); f(2, () => t.ok(true));"), "test/a.js:4"],
  [adding("f(expected.shift());"), "test/a.js:4"],
  [adding("t.equal(f(2), 3);"), undefined],
  [`${adding("check(t, 2);")}function check(t, n) { t.equal(f(n), n + 1); }`, undefined],
  [adding("f(2);").replace("2);", "2);\n  t.equal(f(5), 6);"), undefined],
  [OLD, undefined],
])("the tests %j assert nothing from %s on", ([after, where]) => {
  expect(firstWithoutAssertions([{ path: "test/a.js", before: OLD, after }])).toBe(where);
});

test.for([
  ["AssertionError: 1 != 2", true],
  ["not ok 1\n  operator: deepEqual", true],
  ["not ok 1 plan != count\n  operator: fail\n  expected: 2", false],
  ["--- FAIL: TestA\n    a_test.go:3: got 1", true],
  ["--- FAIL: TestA\npanic: runtime error", false],
  ["TypeError: f is not a function", false],
] as const)("%j is a failed assertion: %s", ([output, isOne]) => {
  expect(failedAssertions(output) > 0).toBe(isOne);
});

test("an assertion that is hollowed is named, although another is added", () => {
  const after = OLD.replace("t.equal(f(1), 2);", "t.ok(true, f(1));\n  t.equal(f(2), 3);");
  expect(weakenedTests([{ path: "test/a.js", before: OLD, after }])).toHaveLength(1);
});

test("an assertion that is hollowed is named, although a new test makes the same one", () => {
  const after = adding("t.equal(f(1), 2);").replace("t.equal(f(1), 2);", "t.ok(true, f(1));");
  expect(weakenedTests([{ path: "test/a.js", before: OLD, after }])).toHaveLength(1);
});

test("a test of types does not clear tests that assert nothing", () => {
  const types = { path: "types/a.test-d.ts", before: null, after: "expectType<number>(f(2));\n" };
  expect(firstWithoutAssertions([{ path: "test/a.js", before: OLD, after: adding("f(2);") }, types])).toBe(
    "test/a.js:4",
  );
});
