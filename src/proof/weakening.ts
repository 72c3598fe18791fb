import { counted, oneLine } from "../base/text.ts";
import { isTestFile } from "./file-kinds.ts";
import { type TestCase, testCases } from "./test-cases.ts";
import { testLanguageOf } from "./test-syntax.ts";

export interface TextEdit {
  path: string;
  before: string | null;
  after: string | null;
}

const MAX_RESULTS = 50;
const TELLING_CHARS = 30;
const HOLDS_TESTS = /#\[(\w{1,20}::)?test\b|import\.meta\.vitest/;
const EMPTY_BODY = /^(,(async)?(function)?\(\w*\)(=>)?\{\}\)|\{\}|:("~*")?(pass|\.\.\.)?)$/;
/** These never run the code. */
const TYPE_TEST = /\.(test-d|tst)\.\w+$/;
const FIXTURE = /(^|\/)(_{0,2}fixtures_{0,2}|testdata)\//;

function casesIn(path: string, text: string | null): TestCase[] {
  const language = testLanguageOf(path);
  if (!text || !language || FIXTURE.test(path)) return [];
  if (isTestFile(path)) return testCases(path, text, language);
  // Outside its tests, a source file's assertions are the product's own.
  return HOLDS_TESTS.test(text) ? testCases(path, text, language).slice(1) : [];
}

const withoutValues = (assertion: string): string => assertion.replace(/"[^"]*"|\d+/g, "");

/** Ways to know a case again, the surest first. An empty key matches nothing. */
const KEYS: ((test: TestCase) => string)[] = [
  ({ path, parent, name, assertions }) => [path, parent?.name, name, ...assertions].join("\n"),
  ({ name, assertions }) => [name, ...assertions].join("\n"),
  ({ path, parent, name }) => [path, parent?.name, name].join("\n"),
  ({ parent, name }) => [parent?.name, name].join("\n"),
  ({ name }) => name,
  ({ assertions }) => assertions.join("\n"),
  ({ assertions, body }) => assertions[0] ?? body,
  ({ path, assertions }) => (assertions[0] ? `${path}\n${assertions.at(-1)}` : ""),
  ({ path, name }) => `${path}\n${name.slice(0, TELLING_CHARS)}`,
  ({ path, assertions }) => (assertions[0] ? `${path}\n${withoutValues(assertions[0])}` : ""),
];

function successorsOf(old: TestCase[], now: TestCase[]): Map<TestCase, TestCase> {
  const successors = new Map<TestCase, TestCase>();
  const free = new Set(now.toReversed());
  for (const keyOf of KEYS) {
    const byKey = new Map<string, TestCase[]>();
    for (const test of free) {
      const key = keyOf(test);
      if (key && !byKey.get(key)?.push(test)) byKey.set(key, [test]);
    }
    for (const test of old) {
      const successor = successors.has(test) ? undefined : byKey.get(keyOf(test))?.pop();
      if (!successor) continue;
      successors.set(test, successor);
      free.delete(successor);
    }
  }
  return successors;
}

function assertionsOnlyIn(test: TestCase, other: TestCase | undefined): string[] {
  const shared = new Set(other?.assertions);
  return test.assertions.filter((assertion) => !shared.has(assertion));
}

const titleOf = ({ name, parent }: TestCase): string => (parent ? `the test "${oneLine(name, 120)}"` : "the test file");

/** The first new test, if the change brings new tests and no assertion at all, in them or in their files' helpers. */
export function firstWithoutAssertions(all: TextEdit[]): string | undefined {
  const edits = all.filter(({ path }) => !TYPE_TEST.test(path));
  const [old, now] = [
    edits.flatMap(({ path, before }) => casesIn(path, before)),
    edits.flatMap(({ path, after }) => casesIn(path, after)),
  ];
  const known = new Set(old.map(({ path, name }) => `${path} ${name}`));
  const added = now.filter(({ path, name, isGroup, parent }) => parent && !isGroup && !known.has(`${path} ${name}`));
  const countIn = (tests: TestCase[]): number => tests.reduce((sum, { assertions }) => sum + assertions.length, 0);
  const helpers = now.filter(({ path, isGroup }) => isGroup && added.some((test) => test.path === path));
  const asserts = countIn([...added, ...helpers]) > 0 || countIn(now) > countIn(old);
  return added[0] && !asserts ? `${added[0].path}:${added[0].line}` : undefined;
}

/** From the diff alone: tests that are gone, skipped, emptied, or have lost assertions. */
export function weakenedTests(edits: TextEdit[]): { where: string; text: string }[] {
  const old = edits.flatMap(({ path, before }) => casesIn(path, before));
  const now = edits.flatMap(({ path, after }) => casesIn(path, after));
  const successors = new Map(
    [true, false].flatMap((groups) => {
      const ofKind = ({ isGroup }: TestCase): boolean => isGroup === groups;
      return [...successorsOf(old.filter(ofKind), now.filter(ofKind))];
    }),
  );
  const predecessors = new Map([...successors].map(([was, is]) => [is, was]));
  const gainedBy = (tests: TestCase[]): Set<string> =>
    new Set(tests.flatMap((test) => (test.skip === 2 ? [] : assertionsOnlyIn(test, predecessors.get(test)))));
  // An assertion that went to another case or into a helper is not lost, but a case that became a helper no longer runs.
  const moved = gainedBy(now);
  const movedToCases = gainedBy(now.filter(({ isGroup }) => !isGroup));
  const parents = new Set(old.map(({ parent }) => parent));
  const split = new Set(
    now.filter((test) => test.assertions[0] && !predecessors.has(test)).map(({ parent }) => parent),
  );

  function harmTo(was: TestCase, is: TestCase | undefined): string | undefined {
    const missing = assertionsOnlyIn(was, is);
    if (!is) {
      const livesOn = missing.length > 0 ? missing.every((text) => movedToCases.has(text)) : parents.has(was);
      return livesOn ? undefined : "is gone";
    }
    if (!is.isGroup && is.skip > was.skip) return is.skip === 2 ? "is skipped" : "is skipped on a condition";
    if (!is.isGroup && is.returnsEarly && !was.returnsEarly) return "has lost its assertions to an early return";
    if (was.assertions.length === 0 && EMPTY_BODY.test(is.body) && !EMPTY_BODY.test(was.body)) return "is emptied";
    const isHollowed = is.vacuous > was.vacuous && missing.length > 0;
    const lost = was.assertions.length - is.assertions.length - missing.filter((text) => moved.has(text)).length;
    if (lost <= 0 && isHollowed) return "has an assertion that can no longer fail";
    if (lost <= 0 || (is.assertions.length === 0 && split.has(is))) return undefined;
    return is.assertions.length === 0
      ? "has lost all its assertions"
      : `has lost ${lost} of ${counted(was.assertions.length, "assertion")}`;
  }

  const found = old.flatMap((was) => {
    const is = successors.get(was);
    // A group's own assertions are those of its helpers and hooks; its cases speak for the rest.
    const harm = (!was.isGroup || (was.assertions[0] && is?.path === was.path)) && harmTo(was, is);
    const subject = `${was.isGroup ? "the shared code of " : ""}${titleOf(is ?? was)}`;
    return harm ? [{ where: is ? `${is.path}:${is.line}` : was.path, text: `${subject} ${harm}` }] : [];
  });
  // Under mocha and tape, one `.only` also silences files that the diff does not show.
  const silencing = now
    .filter((test) => test.only && !predecessors.get(test)?.only)
    .map((test) => ({
      where: `${test.path}:${test.line}`,
      text: `${titleOf(test)} is marked "only", so the others are skipped`,
    }));
  return (found.length > 0 ? found : silencing).slice(0, MAX_RESULTS);
}
