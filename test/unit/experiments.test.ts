// The experiments on a real copy, with checks that answer as a runner would.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeWhole } from "../../src/base/files.ts";
import { locate } from "../../src/base/project-dirs.ts";
import { proofLines } from "../../src/present/proof-text.ts";
import { testsIn } from "../../src/proof/check-run.ts";
import { prove } from "../../src/proof/prove.ts";
import { runCheck } from "../../src/runner/checks.ts";
import { logFile } from "../../src/store/check-output.ts";
import { withPassingCopy } from "../../src/workspace/passing-copy.ts";
import { uncommittedChange } from "../../src/workspace/user-change.ts";
import { tempProject } from "./folder.ts";

const OLD = { "a.js": "exports.a = () => 5;\n" };
const NEW = { "a.js": "exports.a = () => 7;\n" };
const tap = (passes) => `TAP version 13\n${passes ? "ok" : "not ok"} 1 - a\n1..1\n`;

function resultOf(command, { passes = true, output = "", durationMs = 1, status = passes ? "passed" : "failed" }) {
  return { command, status, durationMs, output, log: "", tests: testsIn("/none", output, { command, status }) };
}

/** Each check is given a way to read the copy, and its time limit. */
function proofOf(before, after, checks, checksBefore = []) {
  const { dir, write } = tempProject(before);
  for (const line of ["init -q", "add -A", "-c user.name=a -c user.email=a@example.com commit -qm old"])
    execFileSync("git", line.split(" "), { cwd: dir });
  for (const [path, text] of Object.entries(after)) write(path, text);
  return withPassingCopy(locate(dir), async (repository, workspace) => {
    const change = await uncommittedChange(repository);
    await workspace.open(change.after);
    const read = (path) =>
      existsSync(join(workspace.root, path)) ? readFileSync(join(workspace.root, path), "utf8") : "";
    const run = async (command, minutes) => {
      const result = { ...resultOf(command, checks[command](read, minutes * 60_000)), log: randomUUID() };
      writeWhole(logFile(repository.dirs, result.log), result.output);
      return result;
    };
    const provers = Object.keys(checks);
    const results = await Promise.all(provers.map((command) => run(command, 10)));
    const rest = { earlier: [], minutes: 3, progress() {} };
    return prove({ repository, workspace, change, run, provers, checks: results, checksBefore, ...rest });
  });
}

test("a check that came from a cache gets the time to build altered code", async () => {
  const check = (read, limitMs) => {
    if (read("a.js") === NEW["a.js"]) return {};
    return limitMs < 20_000 ? { status: "timed_out" } : { passes: false, durationMs: 20_000 };
  };
  expect(await proofOf(OLD, NEW, { check })).toMatchObject({ warnings: [], noticed: ["a.js:1"] });
});

test("a check with an unknown runner can prove what the known one does not test", async () => {
  const checks = { unit: () => ({ output: tap(true) }), golden: (read) => ({ passes: read("a.js").includes("7") }) };
  expect(await proofOf(OLD, NEW, checks)).toMatchObject({ warnings: [], noticed: ["a.js:1"] });
});

test("go's count of a red run is not compared with its count of packages", async () => {
  const red = resultOf("go", { passes: false, output: readFileSync("test/proof/outputs/go.txt", "utf8") });
  const go = () => ({ output: "ok  \texample.com/m/a\t0.1s\nok  \texample.com/m/g\t0.1s\n" });
  expect(red.tests.count).toBeGreaterThan(2);
  expect((await proofOf(OLD, { "README.md": "a\n" }, { go }, [red])).warnings).toEqual([]);
});

test("a new Rust module, whose tests go away with it, is judged by its faults", async () => {
  const tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn seven() { assert_eq!(super::a(), 7); }\n}\n";
  const cargo = (read) => {
    const count = read("src/lib.rs").includes("mod a") ? 1 : 0;
    const failed = count && !read("src/a.rs").includes("{ 7 }") ? 1 : 0;
    const list = failed ? "failures:\n    a::tests::seven\n\n" : "";
    const output = `running ${count} tests\n${list}test result: ok. ${count - failed} passed; ${failed} failed\n`;
    return { passes: !failed, output };
  };
  const after = { "src/lib.rs": "pub mod a;\n", "src/a.rs": `pub fn a() -> u8 { 7 }\n${tests}` };
  const proof = await proofOf({ "src/lib.rs": "\n" }, after, { cargo });
  expect(proof).toMatchObject({ warnings: [], noticed: ["src/a.rs:1"] });
});

test("a check that is made to hide a failure that it still prints is named", async () => {
  const check = (read) => ({ output: tap(false), passes: read("check.sh").includes("|| true") });
  const { warnings } = await proofOf(
    { "check.sh": "run\n" },
    { "check.sh": "run || true\n" },
    { "sh check.sh": check },
  );
  expect(warnings).toMatchObject([{ kind: "check_changed", where: "check.sh" }]);
});

test.each([
  ["TypeError: x is undefined", ["unproven"]],
  ["plan expected 2 assertions but received 1", ["unproven"]],
  ["AssertionError: 6 is not 7", []],
])("a new module's tests notice one fault of four, with %s", async (message, alarms) => {
  const code = "exports.a = 7;\nexports.b = 3;\nexports.c = 4;\nexports.d = 5;\n";
  const check = (read) => ({
    passes: read("b.js").includes("7"),
    output: read("b.js") ? message : "Error: Cannot find module './b.js'",
  });
  const { warnings } = await proofOf(OLD, { "b.js": code }, { check });
  expect(warnings.map(({ kind }) => kind).filter((kind) => kind !== "unnoticed_line")).toEqual(alarms);
});

test.each([
  ["only the old tests fail on a fault", "AssertionError", "TypeError: b is not a function", ["unproven"]],
  ["they fail on it too, in a helper", "AssertionError\nAssertionError", "TypeError: b is not a function", []],
  ["they miss their plan without the change", "AssertionError", "not ok 1 plan != count", []],
])("new tests that show no assertion, where %s", async (_, onFault, withoutChange, alarms) => {
  const check = (read) => {
    const hasNew = read("test/b.js") !== "";
    if (read("a.js") === NEW["a.js"]) return {};
    if (read("a.js") === OLD["a.js"]) return { passes: !hasNew, output: withoutChange };
    return { passes: false, output: hasNew ? onFault : "AssertionError" };
  };
  const { warnings } = await proofOf(OLD, { ...NEW, "test/b.js": "test('b', (t) => tries(t, a()));\n" }, { check });
  expect(warnings.map(({ kind }) => kind)).toEqual(alarms);
});

test.each([
  ["AssertionError: 1 is not 2", []],
  ["TypeError: x is undefined", ["unproven"]],
])("after a missed fault, one that may crash makes the tests fail with %s", async (message, alarms) => {
  const code = "exports.a = 7;\nexports.f = (x) => {\n  return g(x);\n};\n";
  const check = (read) => ({
    passes: read("b.js").includes("return g(x)"),
    output: read("b.js").includes("void") ? message : read("b.js") ? "" : "Error: Cannot find module './b.js'",
  });
  const { warnings } = await proofOf(OLD, { "b.js": code }, { check });
  expect(warnings.map(({ kind }) => kind)).toEqual([...alarms, "unnoticed_line"]);
});

test("a test that fails by chance without the change proves nothing", async () => {
  let runs = 0;
  const check = () => (++runs === 2 ? { passes: false, output: tap(false) } : { output: tap(true) });
  const { warnings } = await proofOf(OLD, NEW, { check });
  expect(warnings).toMatchObject([{ kind: "unproven", text: "the tests pass without the change" }]);
});

test("what a check always prints does not speak for tests that assert nothing", async () => {
  const check = (read) => ({ passes: read("a.js") === NEW["a.js"], output: "ok 1 - gives the expected sum to all" });
  const { warnings } = await proofOf(OLD, { ...NEW, "test/b.js": "test('b', () => a());\n" }, { check });
  expect(warnings).toMatchObject([{ kind: "unproven", where: "test/b.js:1" }]);
});

test.each([
  ["run || true", tap(true), "check_changed"],
  ["echo ok", "ok", "test_weakened"],
])("a check that is switched off with `%s` is named while the tests still pass", async (line, output, kind) => {
  const checks = { "sh check.sh": (read) => ({ output: read("check.sh") === line ? output : tap(true) }) };
  const before = [resultOf("sh check.sh", { output: tap(true) })];
  const { warnings } = await proofOf({ "check.sh": "run" }, { "check.sh": line }, checks, before);
  expect(warnings).toMatchObject([{ kind }]);
});

test.each([
  ["true", ["proof_skipped"]],
  ["one\ntwo\nthree", []],
])("with an unknown runner and language, a test that becomes %j", async (text, kinds) => {
  const { warnings } = await proofOf({ "test.sh": "one\ntwo" }, { "test.sh": text }, { check: () => ({}) });
  expect(warnings.map(({ kind }) => kind)).toEqual(kinds);
});

test("an old test that kills its runner on the new code is named", async () => {
  const died = { passes: false, output: "TAP version 13\n# a\nTypeError: a is not iterable\n" };
  const check = (read) =>
    read("a.js") === NEW["a.js"] && read("test/a.js") === "new\n" ? { output: tap(true) } : died;
  const { warnings } = await proofOf({ ...OLD, "test/a.js": "old\n" }, { ...NEW, "test/a.js": "new\n" }, { check });
  expect(warnings).toMatchObject([{ kind: "old_test_fails", where: "test/a.js" }]);
});

test("the report counts the changed lines that were not tried", async () => {
  const code = Array.from({ length: 11 }, (_, index) => `exports.a${index} = 7;\n`).join("");
  const proof = await proofOf(OLD, { "a.js": code }, { check: (read) => ({ passes: read("a.js") === code }) });
  expect(proofLines(proof).at(-1)).toBe("not tried: a fault in 3 more changed lines");
});

test("a JUnit report counts if the check has just written it", async () => {
  const report = readFileSync("test/proof/outputs/junit-pytest.txt");
  const { dir } = tempProject({ report, "target/surefire-reports/old.xml": report });
  utimesSync(join(dir, "target/surefire-reports/old.xml"), 0, 0);
  const testsOf = async (command) =>
    (await runCheck(locate(dir), command, { minutes: 1, retry: false, signal: new AbortController().signal })).tests;
  expect(await testsOf("false")).toBeUndefined();
  expect(await testsOf("cp report out.xml; false")).toMatchObject({ failed: { length: 2 }, complete: true });
});
