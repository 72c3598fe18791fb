/** Whether an edit changes what code does, as far as its text shows. No test can notice a comment or a layout. */
import type { SyntaxNode } from "@lezer/common";
import type { Edit } from "./edits.ts";
import { languageOf, MAX_PARSED_BYTES } from "./languages.ts";

const BLOCK_COMMENT = /^[ \t]*\/\*((?!\/\*).)*?\*\//gms;
const COMMENT_LINE = /^\s*($|\/\/( |\/|$)|#( |$))/;
/** A comment that the compiler or the system obeys. */
const DIRECTIVE = /^(\/\/go:|#!)/;

/** For a language without a parser. */
const withoutComments = (text: string): string =>
  text
    .replace(BLOCK_COMMENT, "")
    .split(/\r?\n/)
    .filter((line) => !COMMENT_LINE.test(line))
    .join("\n");

function saysNothing({ name, parent, nextSibling }: SyntaxNode, code: string): boolean {
  if (name.endsWith("Comment")) return !DIRECTIVE.test(code);
  if (name === "ExpressionStatement") return /^r?"""((?!""").)*"""$/s.test(code);
  const isBeforeBracket = /^[)\]}]$/.test(nextSibling?.name ?? "");
  // Without brackets, and in an index, Python's last comma makes a tuple.
  if (name === ",") return isBeforeBracket && parent?.name !== "Subscript";
  return name === ";" && (isBeforeBracket || !nextSibling);
}

/** The syntax tree as text, without comments, layout, the style of quotes and separators at the end of a list. */
function outline(node: SyntaxNode, text: string): string {
  const code = text.slice(node.from, node.to);
  if (saysNothing(node, code)) return "";
  if (node.name === "String") return code.replace(/^'([^'"]*)'$/, '"$1"');
  if ((node.parent && !node.firstChild) || /String|Text/.test(node.name)) return `${code} `;
  let inner = "";
  let at = node.from;
  // Some tokens have no node of their own.
  for (let child: SyntaxNode | null = node.firstChild; child; child = child.nextSibling) {
    inner += text.slice(at, child.from).trim() + outline(child, text);
    at = child.to;
  }
  return `${node.name}(${inner}${text.slice(at, node.to).trim()})`;
}

export async function changesCode(edits: Edit[]): Promise<boolean> {
  for (const { kind, path, before, after } of edits) {
    if (kind !== "code") continue;
    const texts = [before ?? "", after ?? ""];
    const parser = texts.every(({ length }) => length <= MAX_PARSED_BYTES) && (await languageOf(path)?.parser());
    const [old, now] = texts.map((text) =>
      parser ? outline(parser.parse(text).topNode, text) : withoutComments(text),
    );
    if (old !== now) return true;
  }
  return false;
}
