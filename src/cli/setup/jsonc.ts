// Edits JSON with comments by splicing, so that every other byte stays. `without` is the exact inverse of `append`.
// jsonc-parser's own edits reformat their neighbours, and can corrupt a file when they remove an item.
import { isUtf8 } from "node:buffer";
import { type Node, type ParseError, parseTree } from "jsonc-parser";
import { causeOf, lineAt } from "../../config/settings/jsonc-fault.ts";

export interface Jsonc {
  file: string;
  text: string;
  /** Missing in an empty file. */
  root?: Node;
}

const TRIVIA = /(?:\s|\/\/[^\r\n]*|\/\*[\s\S]*?\*\/)*/y;
const REST_OF_LINE = /(?:[ \t]|\/\*[\s\S]*?\*\/|\/\/[^\r\n]*)*/y;

export const faultAt = ({ file, text }: Jsonc, offset: number, cause: string): Error =>
  new Error(`${file}:${lineAt(text, offset)}: ${cause}`);

export function parseJsonc(file: string, text: string): Jsonc {
  // opencode fills in {env:…} and {file:…} before it parses, also outside strings. The masks keep every offset.
  const masked = text
    .replace(/^\uFEFF/, " ")
    .replace(/\{(env|file):[^}\r\n"]+\}/g, (found) => "1".repeat(found.length));
  const errors: ParseError[] = [];
  const document = {
    file,
    text,
    root: parseTree(masked, errors, { allowTrailingComma: true, allowEmptyContent: true }),
  };
  const [error] = errors;
  if (error) throw faultAt(document, error.offset, causeOf(error));
  if (document.root && document.root.type !== "object")
    throw faultAt(document, document.root.offset, "expected an object");
  return document;
}

export function decodeJsonc(file: string, bytes: Buffer = Buffer.alloc(0)): Jsonc {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error(`${file}:1: this is not UTF-8 text; save it as UTF-8`);
  return parseJsonc(file, bytes.toString());
}

/** Of a key that comes twice, the last counts. */
export const member = (object: Node | undefined, key: string): Node | undefined =>
  object?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];

export const lineEndOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? "\n";

const endOf = ({ offset, length }: Node): number => offset + length;

const splice = (text: string, from: number, to: number, put = ""): string => text.slice(0, from) + put + text.slice(to);

function skip(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return from + (pattern.exec(text)?.[0].length ?? 0);
}

function commaAfter(text: string, node: Node): number | undefined {
  const at = skip(TRIVIA, text, endOf(node));
  return text[at] === "," ? at : undefined;
}

function indentAt(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1;
  return text.slice(start, skip(/[ \t]*/y, text, start));
}

export const replace = ({ file, text }: Jsonc, node: Node, value: string): Jsonc =>
  parseJsonc(file, splice(text, node.offset, endOf(node), value));

/** Adds a last item to a list or an object, laid out like its neighbours. */
export function append({ file, text }: Jsonc, parent: Node, item: string): Jsonc {
  const last = parent.children?.at(-1);
  const comma = last && commaAfter(text, last);
  const from = comma === undefined ? (last ? endOf(last) : parent.offset + 1) : comma + 1;
  const lineEnd = skip(REST_OF_LINE, text, from);
  const lineBreak = /^(\r\n?|\n)/.exec(text.slice(lineEnd, lineEnd + 2))?.[0];
  const step = last ? "" : (/^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ");
  const before = lineBreak ? lineBreak + indentAt(text, (last ?? parent).offset) + step : last ? " " : "";
  const at = lineBreak ? lineEnd : from;
  const added = splice(text, at, at, before + item + (comma === undefined ? "" : ","));
  return parseJsonc(file, last && comma === undefined ? splice(added, from, from, ",") : added);
}

/** Takes an item out with one comma, and with its line if it has that to itself. Comments stay. */
export function without({ file, text }: Jsonc, node: Node): Jsonc {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const own = commaAfter(text, node);
  let rest = own === undefined ? text : splice(text, own, own + 1);
  const [head, tail] = [rest.slice(0, node.offset), rest.slice(endOf(node))];
  const ownLine = /^[ \t]*[\r\n]/.test(tail) ? head.replace(/(\r\n?|\n)[ \t]*$/, "") : head;
  if (ownLine !== head) rest = ownLine + tail.replace(/^[ \t]+/, "");
  else if (previous) rest = head.replace(/ $/, "") + tail;
  else rest = head + (own === undefined ? tail : tail.replace(/^ /, ""));
  const spare = previous && own === undefined ? commaAfter(text, previous) : undefined;
  return parseJsonc(file, spare === undefined ? rest : splice(rest, spare, spare + 1));
}

/** Puts an object before the comments or blanks of a file that has none. */
export function withObject({ file, text }: Jsonc, object: string): Jsonc {
  const at = text.startsWith("\uFEFF") ? 1 : 0;
  return parseJsonc(file, splice(text, at, at, object));
}
