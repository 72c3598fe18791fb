import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { safeMarkdown } from "../../src/present/boards/markdown.ts";
import { subjectLike } from "../../src/present/commit-message.ts";
import { fitToRoom } from "../../src/present/fit.ts";

test.for([
  [[], "add totals.", "Add totals"],
  [["feat(ui): add a menu", "chore: bump"], "Add totals", "feat: add totals"],
  [["feat: Add a menu"], "Fix rounding", "fix: Rounding"],
  [["feat: add a menu"], "perf(cart): CSV is streamed", "perf(cart): CSV is streamed"],
  [["cart: round down", "net/http: close"], "Add totals", "cart: add totals"],
  [["[Fix] Round down.", "[cart] Add it."], "parseArgs takes flags", "[cart] parseArgs takes flags."],
  [["Add a menu", "Round down", "fix: typo"], "feat: add totals", "Add totals"],
] as const)("after %j, the title %j is the subject %j", ([subjects, title, subject]) => {
  expect(subjectLike([...subjects], { kind: "stage", title }, ["src/cart/total.ts"])).toBe(subject);
});

test("a model's Markdown never brings a tag or an image, and its code stays as it is", () => {
  const pieces = [
    "`",
    "``",
    "```",
    "~~~",
    "\n",
    "\n\n",
    " ",
    "    ",
    "\t",
    "\\",
    "<img>",
    "![a](b)",
    "[a](",
    ")",
    '"',
    "|",
    "|-|-|",
    "- ",
    "> ",
    "# ",
    "a",
    "[a]: ",
    "www.a.b",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 14, size: "max" }), (parts) => {
      expect(marked.parse(safeMarkdown(parts.join("")))).not.toContain("<img");
    }),
    { seed: 20270102, numRuns: 3000 },
  );
  expect(safeMarkdown("Use `List<T>` and `![x]`, not <b>.\n1. So:\n   ```\n   a<b>\n   ```")).toBe(
    "Use `List<T>` and `![x]`, not &lt;b>.\n1. So:\n```\na<b>\n```",
  );
});

test("a small window loses the extra first, and wrapped lines keep their indent", () => {
  const page = {
    body: ["WARNINGS:", "  one two three four five"],
    extra: ["Proof:", "  six"],
    footer: ["a", "b"],
    shortFooter: ["c"],
    file: "f",
  };
  const fitted = (rows: number) => fitToRoom(page, { rows, columns: 16 });
  const body = ["WARNINGS:", "  one two three", "  four five"];
  expect(fitted(7)).toEqual([...body, "Proof:", "  six", "a", "b"]);
  expect(fitted(5)).toEqual([...body, "a", "b"]);
  expect(fitted(4)).toEqual([...body, "c"]);
});
