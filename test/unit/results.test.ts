// test/proof/outputs holds what these runners printed, with the project's path replaced: Node 20.20 (TAP, spec-20,
// JUnit) and 24.16 (spec), tape 5.12, vitest 4.1, jest 30.5, mocha 12.0, pytest 9.0, unittest of Python 3.11, Go 1.19,
// cargo 1.95 and pnpm 10.34. In each usual run, "adds" passes, "rounds" is skipped, and "divides" and "top" fail.
import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readTests } from "../../src/proof/results.ts";

const output = (name) => readFileSync(`test/proof/outputs/${name}.txt`, "utf8");
const read = (name) => readTests(output(name));
const failing = (results) => results.failed.map(({ name }) => name);
const under = (dirs, names) => names.map((name) => dirs + name);

const MATH = ["math > deep > divides", "top"];
const FILE = under("a/math.test.js > ", MATH);
const MOCHA = MATH.toReversed();
const HOOK = ["db > reads", "db > writes", "db"];
const SUB = ["parent > child #1", "slow", "db"];
const PYTEST = under("test_math.py::Math::test_", ["divides", "top"]);
const UNITTEST = under("test_math.Math.test_", ["top", "divides"]);
const GO = under("example.com/m/a > ", ["TestDeep/divides", "TestTop"]);
const CARGO = ["math::deep::divides", "math::top"];
const LONG = "with_a_name_so_long_that_the_summary_has_no_room_for_the_message";

const FINISHED = [
  ["node-tap", 3, MATH],
  ["node-tap-load", 4, ["load.test.js", ...MATH]],
  ["node-tap-hook", 3, HOOK],
  ["node-tap-sub", 5, SUB],
  ["node-spec", 3, MATH],
  ["node-spec-20", 4, ["load.test.js", ...MATH]],
  ["node-spec-load", 4, ["b/load.test.js", ...MATH]],
  ["node-spec-hook", 3, HOOK],
  ["node-spec-sub", 5, SUB],
  ["tape", 3, ["deep > divides", "top > boom"]],
  ["vitest", 3, FILE],
  ["vitest-verbose", 3, FILE],
  ["vitest-load", 3, ["b/load.test.js", ...FILE]],
  ["vitest-hook", 1, ["h/hook.test.js > db"]],
  ["jest", 4, FILE],
  ["jest-verbose", 3, FILE],
  ["jest-summary", 4, FILE],
  ["jest-load", 3, [...FILE, "b/load.test.js > Test suite failed to run"]],
  ["jest-hook", 3, ["h/hook.test.js > Test suite failed to run"]],
  ["mocha", 3, MOCHA],
  ["mocha-dot", 3, MOCHA],
  ["mocha-tap", 3, ["top", "math deep divides"]],
  ["mocha-hook", 2, ['db > "before all" hook for "reads"']],
  ["pytest", 3, PYTEST],
  ["pytest-verbose", 3, PYTEST],
  ["pytest-quiet", 3, under("more.py::test_", ["text[a - b]", LONG, "reads"])],
  ["unittest", 3, UNITTEST],
  ["unittest-verbose", 3, UNITTEST],
  ["unittest-load", 4, ["unittest.loader._FailedTest.test_load", ...UNITTEST]],
  ["unittest-sub", 1, under("sub.", ["Db.setUpClass", "Each.test_even (n=1)", "Each.test_even (n=3)"])],
  ["go", 3, GO],
  ["go-verbose", 4, GO],
  ["go-load", 2, [...GO, "example.com/m/b"]],
  ["go-green", 1, []],
  ["cargo-all", 5, [...CARGO, "src/lib.rs - add"]],
  ["junit-node", 3, ["test > divides", "test > top"]],
  ["junit-pytest", 3, under("test_math.Math > test_", ["divides", "top"])],
  ["junit-vitest", 4, [...FILE, "b/load.test.js > b/load.test.js"]],
  ["pnpm", 6, [...under("packages/a > ", MOCHA), ...under("packages/b > test/math.test.js > ", MATH)]],
];

const CUT_SHORT = [
  ["tape-load", ["deep > divides", "top > boom"]],
  ["vitest-bail", [FILE[0]]],
  ["vitest-stray", []],
  ["jest-bail", FILE],
  ["mocha-bail", ["top"]],
  ["mocha-load", ["Exception during run"]],
  ["pytest-bail", [PYTEST[0]]],
  ["pytest-load", ["test_load.py"]],
  ["unittest-bail", [UNITTEST[1]]],
  ["go-panic", ["example.com/m/p > TestP"]],
  ["cargo", CARGO],
  ["cargo-quiet", CARGO],
  ["cargo-crash", [...CARGO, "src/lib.rs - add"]],
  ["cargo-load", ["`m`"]],
  ["pnpm-bail", [...under("test/math.test.js > ", MATH), ...MOCHA]],
];

test.each(FINISHED)("%s: %i ran, and every failure is named, with a message", (name, count, names) => {
  const results = read(name);
  expect([results.count, failing(results), results.complete]).toEqual([count, names, true]);
  expect(results.failed.filter(({ message }) => !message)).toEqual([]);
});

test.each(CUT_SHORT)("%s: a run that may hide a failure is not complete", (name, names) => {
  expect([failing(read(name)), read(name).complete]).toEqual([names, false]);
});

test.each([
  ["node-tap", "math > adds", "math > deep > rounds", "wrong quotient"],
  ["node-spec", "math > adds", "math > deep > rounds", "AssertionError [ERR_ASSERTION]: wrong quotient"],
  ["tape", "math > adds", "deep > rounds", "expected: 2, actual: 1"],
  [
    "vitest-verbose",
    "a/math.test.js > math > adds",
    "a/math.test.js > math > deep > rounds",
    "AssertionError: wrong quotient",
  ],
  ["jest-verbose", "a/math.test.js > math > adds", "a/math.test.js > math > deep > rounds", "assert(received)"],
  ["mocha", "math > adds", "math > deep > rounds", "Error: boom"],
  [
    "pytest-verbose",
    "test_math.py::Math::test_adds",
    "test_math.py::Math::test_rounds",
    "AssertionError: False is not true : wrong quotient",
  ],
  ["unittest-verbose", "test_math.Math.test_adds", "test_math.Math.test_rounds", "ValueError: boom"],
  ["go-verbose", "example.com/m/a > TestAdds", "example.com/m/a > TestDeep/rounds", "wrong quotient"],
  ["cargo", "math::adds", "math::deep::rounds", "wrong quotient"],
  ["junit-vitest", "a/math.test.js > math > adds", "a/math.test.js > math > deep > rounds", "wrong quotient"],
])("%s: names what passed and what was skipped, and says why a test failed", (name, pass, skip, message) => {
  const { passed, skipped, failed } = read(name);
  expect([passed[0], skipped, failed[0].message]).toEqual([pass, [skip], message]);
});

test.each(["node-tap-load", "node-spec-load"])("%s: a file that does not load says why", (name) => {
  expect(read(name).failed[0].message).toBe("Error: Cannot find module './missing'");
});

test("a runner that found no tests counts none", () => {
  const names = readdirSync("test/proof/outputs").flatMap((file) => /.*-(?:none|nofiles|unmatched)/.exec(file) ?? []);
  expect(names).toHaveLength(12);
  for (const name of names) {
    expect(read(name), name).toEqual({ passed: [], failed: [], skipped: [], count: 0, complete: true });
  }
});

test("other output is not taken for tests", () => {
  const lint = "> lint\nsrc/a.js\n  1:1  error  Unexpected var\n\u2716 1 problem\nChecked 3 files in 0.2s\nok\nFAIL\n";
  expect([readTests(""), readTests(lint)]).toEqual([undefined, undefined]);
});

test("CRLF changes nothing, and a long message is cut", () => {
  for (const [name] of FINISHED) expect(readTests(output(name).replaceAll("\n", "\r\n")), name).toEqual(read(name));
  expect(readTests(output("go").replace("boom", "x".repeat(900))).failed[1].message).toHaveLength(200);
});

test("runs that follow one another add up, whichever their runners", () => {
  const anyRun = fc.constantFrom(...[...FINISHED, ...CUT_SHORT].map(([name]) => name));
  fc.assert(
    fc.property(fc.array(anyRun, { minLength: 2, maxLength: 3 }), (names) => {
      const together = readTests(names.map(output).join("\n> project@1.0.0 test\n\n"));
      const apart = names.map(read);
      expect(failing(together).sort()).toEqual(apart.flatMap(failing).sort());
      expect(together.count).toBe(apart.reduce((total, { count }) => total + count, 0));
      expect(together.complete).toBe(apart.every(({ complete }) => complete));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("output that breaks off is never complete with only some of its failures", () => {
  for (const name of [
    "node-tap",
    "node-spec",
    "tape",
    "vitest",
    "jest",
    "mocha",
    "mocha-tap",
    "pytest",
    "unittest",
    "go",
  ]) {
    const lines = output(name).split("\n");
    for (let kept = 1; kept < lines.length; kept++) {
      const results = readTests(lines.slice(0, kept).join("\n"));
      const isExcusable = results?.complete && results.failed.length > 0;
      if (isExcusable) expect(failing(results), `${name}, ${kept} lines`).toEqual(failing(read(name)));
    }
  }
});
