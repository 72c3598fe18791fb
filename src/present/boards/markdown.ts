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

/** A model's Markdown keeps its structure, but brings no HTML and loads no image. Only top-level fences count as code. */
export function defused(markdown: string): string {
  let fence: string | undefined;
  const defuse = (line: string): string => {
    const [, marks, rest = ""] = /^(`{3,}(?!.*`)|~{3,})(.*)$/.exec(fence ? line.replace(/^ {1,3}/, "") : line) ?? [];
    if (fence) {
      if (marks?.startsWith(fence) && !rest.trim()) fence = undefined;
      return line;
    }
    fence = marks;
    // A zero-width space breaks a tag or an image inside a code span as well as outside, and shows in neither.
    return line.replace(/<(?=[a-z/!?])|!(?=\[)/gi, "$&\u200b").replace(/^( {1,3})(?=```|~~~)/, "$1   ");
  };
  const text = plain(markdown).split("\n").map(defuse).join("\n");
  return fence ? `${text}\n${fence}` : text;
}

/** A formatter or linter that runs over the whole project passes a generated page by. */
export const page = (body: string): string =>
  `<!-- markdownlint-disable -->\n<!-- prettier-ignore-start -->\n\n${body}\n\n<!-- prettier-ignore-end -->\n`;

export const timeText = (at: string): string => inline(`${at.slice(0, 16).replace("T", " ")} UTC`);
