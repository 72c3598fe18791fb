/** Whether an edit changes what code does, as far as its text shows. No test can notice a comment or a layout. */
import type { SyntaxNode } from "@lezer/common";
import type { Edit } from "./edits.ts";
import { languageOf, MAX_PARSED_BYTES } from "./languages.ts";

const REMARK = /^\s*($|\/\/( |\/|$)|#( |$)|\/\*\*?\s*$|\*( |\/\s*$|$))/;
/** A comment that the compiler or the system obeys. */
const DIRECTIVE = /^(\/\/go:|#!)/;

const withoutRemarks = (text: string | null): string =>
  (text ?? "")
    .split(/\r?\n/)
    .filter((line) => !REMARK.test(line))
    .join("\n");

function saysNothing({ name, parent, nextSibling }: SyntaxNode, code: string): boolean {
  if (name.endsWith("Comment")) return !DIRECTIVE.test(code);
  const isDocstring = name === "ExpressionStatement" && /^r?"""((?!""").)*"""$/s.test(code);
  // In an index, Python's last comma makes a tuple.
  const isSeparator = /^[;,]$/.test(name) && parent?.name !== "Subscript";
  return isDocstring || (isSeparator && /^([)\]}]|)$/.test(nextSibling?.name ?? ""));
}

/** The syntax tree as text, without comments, layout, the style of quotes and separators at the end of a list. */
function outline(node: SyntaxNode, text: string): string {
  const code = text.slice(node.from, node.to);
  if (saysNothing(node, code)) return "";
  if (node.name === "String") return code.replace(/^'([^'"]*)'$/, '"$1"');
  if (!node.firstChild || /String|Text/.test(node.name)) return `${code} `;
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
    if (kind !== "code" || withoutRemarks(before) === withoutRemarks(after)) continue;
    const language = languageOf(path);
    if (!language || !before || !after || before.length + after.length > MAX_PARSED_BYTES) return true;
    const parser = await language.parser();
    const [old, now] = [before, after].map((text) => outline(parser.parse(text).topNode, text));
    if (old !== now) return true;
  }
  return false;
}
