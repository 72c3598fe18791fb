import { expect, test } from "vitest";
import { changesCode } from "../../src/proof/same-code.ts";

const changes = (path, before, after) => changesCode([{ kind: "code", path, before, after, entries: {} }]);

test.each([
  ["a.js", "f(a, 'b');\nconst g = () => 1;\n", 'f(\n  a,\n  "b",\n) // why\nconst g = () =>\n  1\n'],
  ["a.py", "def f(a):\n    return a+1\n", 'def f(a):\n    """Adds one.\n\n    Always.\n    """\n    return a + 1\n'],
  ["a.go", "package a\nfunc F() int { return 1 }\n", "package a\n\nfunc F() int {\n\treturn 1 // one\n}\n"],
  ["a.sh", "run\n", "# Runs.\nrun\n"],
  ["a.c", "f();\n", "/**\n * Runs.\n */\nf();\n"],
  ["a.py", null, "# Empty.\n"],
])("layout and comments in %s change no code", async (...edit) => {
  expect(await changes(...edit)).toBe(false);
});

test.each([
  ["a.js", "f('a b')", "f('a  b')"],
  ["a.js", "f(`a \\n`)", "f(`a  \\n`)"],
  ["a.js", "function f() { return 1 }", "function f() { return\n1 }"],
  ["a.js", "for (a;;) {}", "for (;a;) {}"],
  ["a.jsx", "<p>a b</p>", "<p>ab</p>"],
  ["a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"],
  ["a.py", "x = (a)\n", "x = (a,)\n"],
  ["a.py", "x = 5\n", "x = 5,\n"],
  ["a.py", "def f():\n    return 5\n", "def f():\n    return 5,\n"],
  ["a.js", "x = a\n  * 2\n", "x = a\n  * 3\n"],
  ["a.js", "x = `\n# a\n`\n", "x = `\n# b\n`\n"],
  ["a.c", "x = a\n  * 2;\n", "x = a\n  * 3;\n"],
  ["a.js", "f()", null],
  ["a.py", "x = a[1]\n", "x = a[1,]\n"],
  ["a.go", "package a\n//go:embed a\nvar x string\n", "package a\n//go:embed b\nvar x string\n"],
  ["a.rs", "fn f() -> u8 { a - b }", "fn f() -> u8 { a + b }"],
  ["a.sh", "run a\n", "run  a\n"],
])("in %s, %j is not %j", async (...edit) => {
  expect(await changes(...edit)).toBe(true);
});
