import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fileKinds, withOldChecks } from "../../src/proof/file-kinds.ts";
import { weakenedTests } from "../../src/proof/weakening.ts";
import { tempProject } from "./folder.ts";

const said = (path, before, after) => weakenedTests([{ path, before, after }]).map(({ text }) => text);

// In each template, NAME is the case, CHECK its assertion and SKIP the place for `skip`.
const RUNNERS = [
  [
    "node:test",
    "a.test.mjs",
    'test("NAME", SKIP() => {\n  CHECK\n});',
    "assert.equal(f(1), 2);",
    "{ skip: true }, ",
    "assert(true);",
  ],
  [
    "tape",
    "test/a.js",
    "test('f', function (t) {\n t.test('NAME', SKIPfunction (st) {\n  CHECK\n  st.end();\n });\n});",
    "st.deepEqual(f(1), 2);",
    "{ skip: 'later' }, ",
    "st.ok(true);",
  ],
  [
    "vitest",
    "src/a.test.ts",
    'itSKIP.each([1])("NAME", () => {\n  CHECK\n});',
    "expect(f(1)).toBe(2);",
    ".skip",
    "expect(1).toBe(1);",
  ],
  [
    "in-source vitest",
    "src/a.ts",
    'if (import.meta.vitest) itSKIP("NAME", () => {\n  CHECK\n});',
    "expect(f(1)).toBe(2);",
    ".todo",
    "expect(x).toBe(x);",
  ],
  [
    "mocha",
    "spec/a.js",
    'SKIPdescribe("f", () => {\n it("NAME", () => {\n  CHECK\n });\n});',
    "f(1).should.equal(2);",
    "x",
    "expect(true).to.be.true;",
  ],
  [
    "pytest",
    "test_a.py",
    "SKIPdef test_NAME():\n    CHECK\n    pass\n",
    "assert f(1) == 2",
    "@pytest.mark.skip\n",
    "assert True",
  ],
  [
    "unittest",
    "tests/a.py",
    "SKIPclass A(TestCase):\n  def test_NAME(self):\n    CHECK\n    pass\n",
    "self.assertEqual(f(1), 2)",
    '@unittest.skip("x")\n',
    "self.assertTrue(True)",
  ],
  [
    "go test",
    "a_test.go",
    "func TestNAME(t *testing.T) {\n\tSKIP\n\tCHECK\n}",
    'if f(1) != 2 { t.Fatal("no") }',
    "t.Skip()",
    "assert.True(t, true)",
  ],
  [
    "cargo test",
    "src/a.rs",
    "fn f<'a>() { assert!(ok); }\n#[test]\nSKIPfn NAME() {\n  CHECK\n}",
    "assert_eq!(f(1), 2);",
    "#[ignore]\n",
    "assert!(true);",
  ],
  [
    "JUnit",
    "ATest.java",
    "class ATest {\n SKIP@Test void NAME() {\n  CHECK\n }\n}",
    "assertEquals(2, f(1));",
    "@Disabled ",
    "assertTrue(true);",
  ],
];

describe.each(RUNNERS)("%s", (_, path, template, check, skip, trivial) => {
  const file = (CHECK = check, SKIP = "", NAME = "Rounds") =>
    template.replace(/NAME|CHECK|SKIP/g, (word) => ({ NAME, CHECK, SKIP })[word]);
  const names = (after, what) => expect(said(path, file(), after)).toEqual([expect.stringMatching(`Rounds" ${what}`)]);

  test("each kind of weakening is named", () => {
    names(null, "is gone");
    names(file(check, skip), "is skipped");
    names(file(""), "has lost all");
    names(file(`${path.endsWith(".py") ? "#" : "//"} ${check}`), "has lost all");
    names(file(trivial), "has lost all");
    names(file(`return;\n    ${check}`), "has lost its assertions to an early return");
  });

  test("good changes warn of nothing", () => {
    const good = [
      file(check.replace("2", "3")),
      file(check.replace("2", "3"), "", "Floors"),
      file(`${check}\n    ${check}`),
      file(check.replace("(1)", "(\n1,\n)")),
      `${file(check, skip, "Later")}\n${file()}`,
      `\ufeff${file().replaceAll("\n", "\r\n")}`,
    ];
    expect(good.flatMap((after) => said(path, file(), after))).toEqual([]);
  });
});

const down = 'test("rounds down", () => {\n  expect(f(1.2)).toBe(1);\n  expect(g()).toBe(0);\n});\n';
const up = 'test("rounds up", () => {\n  expect(f(1.7)).toBe(2);\n});\n';

test("an assertion of `true` is none whatever its message, and a repeated one may go", () => {
  const file = (...lines) => `test("a", (t) => {\n  ${lines.join("\n  ")}\n});\n`;
  const check = "t.equal(f(1), 2);";
  expect(said("a.test.js", file(check), file("t.ok(true, f(1));"))).toEqual([
    'the test "a" has lost all its assertions',
  ]);
  expect(said("a.test.js", file(check, check), file(check))).toEqual([]);
  expect(said("a.test.js", file('t.ok(f("ab"));', 't.ok(f("a b"));'), file('t.ok(f("a b"));'))).toHaveLength(1);
  expect(said("a.test.js", file(check, "reset();", check), file(check, "reset();"))).toHaveLength(1);
});

test("a renamed file reports its skipped case, and no deletion", () => {
  expect(
    weakenedTests([
      { path: "a.test.js", before: up + down, after: null },
      { path: "b.test.js", before: null, after: up + down.replace("test", "test.skip") },
    ]),
  ).toEqual([{ where: "b.test.js:4", text: 'the test "rounds down" is skipped' }]);
});

test("a new .only skips the others", () => {
  expect(said("a.test.js", down, down + up.replace("test", "test.only"))).toEqual([
    'the test "rounds down" is skipped',
  ]);
  expect(said("a.test.js", null, up.replace("test", "test.only"))).toEqual([expect.stringContaining('"only"')]);
});

test("new tests do not make up for a lost assertion, but a moved one is not lost", () => {
  const less = down.replace("expect(g()).toBe(0);", "");
  expect(said("a.test.js", down, less + up)).toEqual(['the test "rounds down" has lost 1 of 2 assertions']);
  expect(said("a.test.js", down, `${less}test("g", () => expect(g()).toBe(0));`)).toEqual([]);
});

test("splitting into subtests and respelling an assertion lose nothing", () => {
  const tape = (body) => `test("a", (t) => { ${body} });`;
  expect(said("test.js", tape("t.throws(f);"), tape("t['throws'](f);"))).toEqual([]);
  expect(said("test.js", tape("t.ok(f);"), tape('t.test("b", (st) => st.ok(g));'))).toEqual([]);
});

test("a case that checks through a helper can be renamed, but not emptied", () => {
  const before = 'it("a", () => { roundTrip(1); });';
  expect(said("test.js", before, before.replace('"a"', '"b"'))).toEqual([]);
  expect(said("test.js", before, 'it("a", () => {});')).toEqual(['the test "a" is emptied']);
});

test("a helper that loses its assertion is named by its file", () => {
  const before = 'func same(t *testing.T) { t.Fatal("no") }\nfunc TestA(t *testing.T) { same(t) }\n';
  expect(said("a_test.go", before, before.replace('t.Fatal("no")', ""))).toEqual([
    "the shared code of the test file has lost all its assertions",
  ]);
});

test("a file of bare assertions is one case, and strings hold no code", () => {
  const bare = "assert(/['(]/.test(a));\nassert(b);\n";
  expect(said("test.js", bare, bare.replace("assert(b)", "`assert(b)`"))).toEqual([
    "the test file has lost 1 of 2 assertions",
  ]);
});

test("a Go test is lost to a build tag, or to a name that is no test's", () => {
  const file = 'package x\n\nfunc TestNeg(t *testing.T) {\n\tif f() {\n\t\tt.Error("bad")\n\t}\n}\n';
  expect(said("a_test.go", file, `//go:build never\n${file}`)).toEqual([
    'the test "TestNeg" is skipped on a condition',
  ]);
  expect(said("a_test.go", `// +build a\n${file}`, `//go:build a\n${file}`)).toEqual([]);
  expect(said("a_test.go", file, file.replace("Test", "test"))).toEqual(['the test "TestNeg" is gone']);
});

test("results are capped, and broken files are read", () => {
  expect(said("a.test.js", down.repeat(60), 'test("a", () => { expect(`'.repeat(2000))).toHaveLength(50);
});

test("files are sorted by kind, following the checks to what they run", () => {
  const scripts = { pretest: "eslint index.js x.js", test: "make", start: "node serve.js" };
  const { dir } = tempProject({
    "app/package.json": JSON.stringify({ scripts }),
    "app/Makefile": "all:\n\t@./ci/all.sh\n",
    "app/ci/all.sh": "CI=1 node ci/size.js --config limits.json && tsc src/a.ts && node src/cli.js\n",
  });
  const kindOf = fileKinds(join(dir, "app"), ["npm test"]);
  const expected = {
    test: ["a_test.go", "src/a.test.ts", "test_x.py", "tests/data/package.json", "test.js", "a.snap"],
    config: ["package.json", "Cargo.toml", "tsconfig.test.json", "app/ci/all.sh", "app/ci/size.js", "app/limits.json"],
    code: ["app/index.js", "app/x.js", "app/serve.js", "app/src/a.ts", "app/src/cli.js", "src/tests.ts", "history.js"],
    other: ["README.md", "LICENSE", "package-lock.json", "Cargo.lock", ".github/workflows/test.yml", ".gitignore"],
  };
  for (const [kind, paths] of Object.entries(expected))
    expect(paths.filter((path) => kindOf(path) !== kind)).toEqual([]);
});

test("the old checks go with the new dependencies", () => {
  const old = { version: "1", scripts: { test: "a" }, "size-limit": 1 };
  const grown = { ...old, version: "2", dependencies: { b: "1" } };
  const mix = (now) => withOldChecks("package.json", JSON.stringify(old), JSON.stringify(now));
  expect(mix(grown)).toBe(JSON.stringify(grown));
  expect(JSON.parse(mix({ ...grown, scripts: { test: "true" }, "size-limit": 9, jest: {} }))).toEqual(grown);

  const toml = (needs, options) => `[project]\ndependencies = [${needs}]\n\n[tool.pytest]\naddopts = "${options}"\n`;
  expect(withOldChecks("pyproject.toml", toml("", ""), toml('"b"', "-k x"))).toBe(toml('"b"', ""));
  expect(withOldChecks("Makefile", "old", "new")).toBe("old");
  expect(withOldChecks("jest.config.js", null, "new")).toBeNull();
});
