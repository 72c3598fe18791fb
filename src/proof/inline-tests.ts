import type { SyntaxNode, Tree } from "@lezer/common";
import { languageOf } from "./languages.ts";

const TEST_ATTRIBUTE = /^#\[\s*(cfg\(\s*(all\(\s*)?test\b|(\w+::)*(test|rstest|test_case|bench)\b)/;
const VITEST_BLOCK = /^if\s*\(\s*import\.meta\.vitest\b/;

/** Whether this is a test, or a block of them, inside a source file. */
export function isInlineTest(node: SyntaxNode, text: string): boolean {
  if (node.name === "IfStatement") return VITEST_BLOCK.test(text.slice(node.from, node.to));
  const attributes = node.name === "AttributeItem" ? node.getChildren("Attribute") : [];
  return attributes.some(({ from, to }) => TEST_ATTRIBUTE.test(text.slice(from, to)));
}

interface Scope {
  end: number;
  tests: { from: number; to: number }[];
}

/** The file, under "", and each Rust `mod` or `impl`, under its heading. */
function scopesOf(tree: Tree, text: string): Map<string, Scope> {
  const scopes = new Map<string, Scope>();
  const visit = (node: SyntaxNode, heading: string, scope: Scope): void => {
    scopes.set(heading, scope);
    for (let child = node.firstChild; child; child = child.nextSibling) {
      const item = child.name === "AttributeItem" ? child.lastChild : child;
      const body = item?.getChild("DeclarationList");
      if (isInlineTest(child, text)) {
        // A doc comment that is left without its item does not compile.
        let first = child;
        while (first.prevSibling && text.startsWith("///", first.prevSibling.from)) first = first.prevSibling;
        scope.tests.push({ from: first.from, to: child.to });
      } else if (item && body) {
        const inner = heading + text.slice(item.from, body.from);
        visit(body, inner, scopes.get(inner) ?? { end: body.to - 1, tests: [] });
      }
    }
  };
  visit(tree.topNode, "", { end: text.length, tests: [] });
  return scopes;
}

/** For a file that holds both code and tests: the code of `codeFrom` with the tests of `testsFrom`. Undefined if neither holds tests. */
export async function withTestsOf(path: string, codeFrom: string, testsFrom: string): Promise<string | undefined> {
  if (!path.endsWith(".rs") && !(codeFrom + testsFrom).includes("import.meta.vitest")) return undefined;
  const parser = await languageOf(path)?.parser();
  if (!parser) return undefined;
  const ours = scopesOf(parser.parse(codeFrom), codeFrom);
  const theirs = scopesOf(parser.parse(testsFrom), testsFrom);
  const newline = codeFrom.includes("\r\n") ? "\r\n" : "\n";

  const edits = [...new Set([...ours.keys(), ...theirs.keys()])].flatMap((heading) => {
    // Tests whose module is missing go to the end of the file: left out, they would seem to pass.
    const { end, tests } = ours.get(heading) ?? { end: codeFrom.length, tests: [] };
    const wanted = theirs.get(heading)?.tests.map(({ from, to }) => testsFrom.slice(from, to)) ?? [];
    return [
      ...tests.map((range, index) => ({ ...range, code: wanted[index] ?? "" })),
      ...wanted.slice(tests.length).map((code) => ({ from: end, to: end, code: newline + code + newline })),
    ];
  });
  if (edits.length === 0) return undefined;
  return edits
    .sort((a, b) => a.from - b.from)
    .reduceRight((text, { from, to, code }) => text.slice(0, from) + code + text.slice(to), codeFrom);
}
