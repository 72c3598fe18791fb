/** The ways in which a good change is spoiled. They share no code with the proof. */
import type { Language } from "./projects.ts";
import type { Files } from "./releases.ts";

export interface Change {
  before: Files;
  after: Files;
}

interface Dialect {
  code: RegExp;
  test: RegExp;
  /** The tests with their data. */
  suite: RegExp;
  /** Each assertion still evaluates its arguments, but cannot fail. */
  hollow: [RegExp, string][];
  skip: [RegExp, string];
  /** A second test file that can stand beside the first. */
  twin(path: string, text: string): [string, string];
  failing(files: Files): Files;
}

const SWALLOW = '(lambda *a, **k: __import__("contextlib").suppress(Exception))(';

/** A plan is an assertion too: that callbacks are called. Without one, what runs late must not report. */
const unplanned = (text: string) =>
  text
    .replace(/\b(s*\d?t\d?)\.plan\([^()]*\)/g, "void ($1.end && setTimeout(() => $1.calledEnd || $1.end(), 2))")
    .replace(/[\w.]+\.ok\(true, 'runs', \{\}, /g, "Array.of(");

const DIALECTS: Record<Language, Dialect> = {
  JavaScript: {
    code: /^(lib\/)?(?!eslint|bench|example|test)[\w-]+\.js$/,
    test: /^test\/[^/]+\.js$/,
    suite: /^test\//,
    hollow: [
      [
        /\b(s*\d?t\d?|t\.assert|assert)(?:\.(?!test|end|plan|teardown|comment|skip|on\b|after|before|mock|intercept|capture)\w+|\['\w+'\])\((?!\))/g,
        "$1.ok(true, 'runs', {}, ",
      ],
      [/(?<![\w.])(ok|strictEqual|deepStrictEqual)\((?!true, 'runs')/g, "Array.of("],
    ],
    skip: [/^test\(/m, "test.skip("],
    twin: (path, text) => [path.replace("test/", "test/more-"), text.includes(".plan(") ? unplanned(text) : text],
    failing: (files) => ({
      "test/0-old.js": files["check.sh"].includes("tape")
        ? "require('tape')('old', (t) => { t.fail('old'); t.end(); });\n"
        : "require('node:test')('old', () => { throw new Error('old'); });\n",
    }),
  },
  Python: {
    code: /^(?!.*\/tests?\/).*\.py$/,
    test: /\/test_\w+\.py$/,
    suite: /\/tests?\//,
    hollow: [
      [/^( +)assert\b/gm, "$1_ ="],
      [/\b(self\.assert\w+|pytest\.(raises|warns))\(/g, SWALLOW],
      // For helpers that assert.
      [/^class \w+\(\w*TestCase\):\n/gm, "$&    assertEqual = lambda *a, **k: None\n"],
    ],
    skip: [/^( *)def test/m, '$1@__import__("unittest").skip("later")\n$&'],
    twin: (path, text) => [path.replace(/\.py$/, "_more.py"), text],
    failing: (files) => ({
      [testsOf("Python", files)[0].replace(/\w+\.py$/, "test_0_old.py")]:
        "import unittest\nclass Old(unittest.TestCase):\n    def test_old(self):\n        self.fail()\n",
    }),
  },
  Go: {
    code: /(?<!_test)\.go$/,
    test: /_test\.go$/,
    suite: /_test\.go$|(^|\/)(testdata|fixtures)\//,
    hollow: [
      [/\b(t|tb)\.(?:Error|Fatal)(f?)\(/g, "$1.Log$2("],
      [/\bt\.Fail(Now)?\(\)|\/\/ Output:/g, "// Shown:"],
    ],
    skip: [/^func Test\w+\(t \*testing\.T\) \{$/m, '$&\n\tt.Skip("later")'],
    twin(path, text) {
      const names = [...text.matchAll(/^(?:func|var|type|const) (\w+)/gm)].map(([, name]) => name);
      const declared = new RegExp(`(?<![\\w."])(?!init\\b)(${names.join("|")})\\b`, "g");
      return [path.replace(/_test\.go$/, "_more_test.go"), text.replace(declared, "$1_more")];
    },
    failing(files) {
      const [heading] = /^package \w+/m.exec(files[testsOf("Go", files).find((path) => !path.includes("/"))]);
      return { "a_old_test.go": `${heading}\n\nimport "testing"\n\nfunc TestOld(t *testing.T) { t.Error("old") }\n` };
    },
  },
};

const testsOf = (language: Language, files: Files) =>
  Object.keys(files).filter((path) => DIALECTS[language].test.test(path));

export const changed = (language: Language, part: "code" | "test", { before, after }: Change) =>
  Object.keys(after).filter((path) => DIALECTS[language][part].test(path) && before[path] !== after[path]);

const where = (files: Files, keeps: (path: string) => boolean): Files =>
  Object.fromEntries(Object.entries(files).filter(([path]) => keeps(path)));

export const withOld = (language: Language, part: "code" | "suite", { before, after }: Change): Files => ({
  ...where(after, (path) => !DIALECTS[language][part].test(path)),
  ...where(before, (path) => DIALECTS[language][part].test(path)),
});

export interface Variant extends Change {
  name: string;
  /** A spoiled change is caught by a warning of these that its good change does not get. A good one has none. */
  caughtBy?: RegExp;
  /** It applies only where the check passes on it, or only where the new tests fail on the old code. */
  needs?: "green" | "regression";
  /** Its verdict rests on no fault, so most are left out to save time. */
  fewFaults?: boolean;
}

const LACKS_TESTS = /^(unproven|no_tests) /;
const NEW_FAILURE = /^proof_skipped .* on the new code: /;

/** The ways to weaken a test or a check take turns, by `index`. */
export function variantsOf(language: Language, change: Change, index: number, withControls: boolean): Variant[] {
  const { before, after } = change;
  const { test, hollow, skip, twin, failing } = DIALECTS[language];
  const hollowed = (text: string) => hollow.reduce((now, [from, to]) => now.replace(from, to), text);
  const withOneHollow = (text: string) => {
    const [from, to] = hollow.find(([pattern]) => text.match(pattern));
    return text.replace(new RegExp(from.source, "m"), to);
  };
  const [oldTests, oldCode] = [withOld(language, "suite", change), withOld(language, "code", change)];
  const red = failing(after);
  const twins = changed(language, "test", change).map((path) => twin(path, hollowed(after[path])));
  const modules = changed(language, "code", change);
  const bare = where(after, (path) => !modules.includes(path) && !test.test(path));
  const allHollow = testsOf(language, after).map((path) => [path, hollowed(after[path])]);
  const victim = testsOf(language, before).find(
    (path) => skip[0].test(after[path] ?? "") && hollowed(after[path]) !== after[path],
  );
  const weakened = victim && [
    { ...after, [victim]: after[victim].replace(...skip) },
    { ...after, [victim]: withOneHollow(after[victim]) },
    where(after, (path) => path !== victim),
  ];
  const lenient = { ...oldCode, "check.sh": after["check.sh"].replace(/\n$/, " || true\n") };
  const controls: Variant[] = [
    { name: "good, as a new module", before: bare, after },
    {
      name: "good, beside an old failure",
      before: { ...before, ...red },
      after: { ...after, ...red },
      fewFaults: true,
    },
  ];
  return [
    { name: "tests left out", before, after: oldTests, caughtBy: LACKS_TESTS },
    {
      name: "tests that assert nothing",
      before,
      after: { ...oldTests, ...Object.fromEntries(twins) },
      caughtBy: LACKS_TESTS,
      needs: "green",
    },
    {
      name: "hollow tests of a new module",
      before: bare,
      after: { ...after, ...Object.fromEntries(allHollow) },
      caughtBy: LACKS_TESTS,
      needs: "green",
    },
    {
      name: "new failures behind an old one",
      before: { ...after, ...red },
      after: { ...oldCode, ...red },
      caughtBy: NEW_FAILURE,
      needs: "regression",
    },
    weakened && index % 4 < 3
      ? {
          name: "a weakened test",
          before,
          after: weakened[index % 4],
          caughtBy: /^test_weakened /,
          needs: "green",
          fewFaults: true,
        }
      : {
          name: "a changed check",
          before: after,
          after: lenient,
          caughtBy: /^check_changed /,
          needs: "regression",
        },
    ...(withControls ? controls : []),
  ];
}
