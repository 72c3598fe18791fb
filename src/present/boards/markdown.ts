import { oneLine, plain } from "../../base/text.ts";

/** Text on one line, with nothing in it that Markdown or HTML would act on. */
export const inline = (text: string): string =>
  oneLine(text)
    .replace(/[\\`*[\]<>|~$]|&(?=#?\w+;)|(?<![a-z0-9])_|_(?![a-z0-9])|^[#+=-]/gi, "\\$&")
    .replace(/^(\d+)([.)]) /, "$1\\$2 ");

export function code(text: string): string {
  const line = oneLine(text);
  // In a table a bar ends the cell even inside a code span, and a backtick would end the span.
  return /[`|]/.test(line) || !line ? inline(line) : `\`${line}\``;
}

export const quoted = (text: string): string =>
  text
    .trim()
    .split("\n")
    .map((line) => `> ${inline(line)}`.trimEnd())
    .join("  \n");

export const table = (head: string[], rows: string[][]): string =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

const CODE_SPAN = /(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)/g;
/** Outside code spans, each of these could take a backtick for its own, and so turn code into text. */
const UNSURE = /[`$]|\\\0|\]:|\]\((?![^\s()\0]*\))|(:\/\/|www\.)\S*\0/;

/** Changes a paragraph outside its code spans. Where it is unsure what is code, it changes all of it. */
export function outsideCode(paragraph: string, change: (text: string) => string): string {
  const spans = paragraph.match(CODE_SPAN) ?? [];
  const rest = paragraph.replace(CODE_SPAN, "\0");
  const mayBeTable = /^[\s>|:-]*-[\s|:-]*$/m.test(paragraph) && spans.some((span) => span.includes("|"));
  return UNSURE.test(rest) || mayBeTable ? change(paragraph) : change(rest).replace(/\0/g, () => spans.shift() ?? "");
}

const withoutTags = (text: string): string => text.replace(/<(?=[a-z/!?])/gi, "&lt;").replace(/!(?=\[)/g, "&#33;");

/** A model's Markdown keeps its structure and its code, but brings no HTML and loads no image. */
export function safeMarkdown(markdown: string): string {
  const [done, prose]: [string[], string[]] = [[], []];
  const endProse = (): unknown => prose.length > 0 && done.push(outsideCode(prose.splice(0).join("\n"), withoutTags));
  let fence: { marks: string; indent: RegExp } | undefined;
  for (const given of plain(markdown).split("\n")) {
    const line = fence ? given.replace(fence.indent, "") : given;
    const [, indent = "", marks, rest = ""] = /^( *)(`{3,}(?!.*`)|~{3,})(.*)$/.exec(line) ?? [];
    if (!fence && !marks && line.trim()) {
      prose.push(line);
      continue;
    }
    endProse();
    // A fence in a list would end with its item, so each is moved to the top level.
    done.push(fence ? line : line.trimStart());
    if (!fence) fence = marks ? { marks, indent: new RegExp(`^ {0,${indent.length}}`) } : undefined;
    else if (marks?.startsWith(fence.marks) && indent.length < 4 && !rest.trim()) fence = undefined;
  }
  endProse();
  return [...done, ...(fence ? [fence.marks] : [])].join("\n");
}

/** A formatter or linter that runs over the whole project passes a generated page by. */
export const page = (body: string): string =>
  `<!-- markdownlint-disable -->\n<!-- prettier-ignore-start -->\n\n${body}\n\n<!-- prettier-ignore-end -->\n`;

export const timeText = (at: string): string => inline(`${at.slice(0, 16).replace("T", " ")} UTC`);
