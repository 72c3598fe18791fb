import { highlightTree, tagHighlighter, tags } from "@lezer/highlight";
import { diffWordsWithSpace } from "diff";
import { languageOf } from "../../proof/languages.ts";

/** A stretch of a line, and the classes that paint it. */
export type Span = [text: string, classes?: string];
type Range = [from: number, to: number, classes: string];

/** Parsing more would hold up the board. What follows stays plain. */
const MAX_PARSED_CHARS = 300_000;
const MAX_COMPARED_CHARS = 600;

const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.modifier], class: "keyword" },
  { tag: [tags.string, tags.regexp, tags.character], class: "string" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.self, tags.escape], class: "constant" },
  { tag: tags.comment, class: "remark" },
  { tag: [tags.typeName, tags.className, tags.tagName], class: "type" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.macroName], class: "function" },
  { tag: tags.function(tags.definition(tags.variableName)), class: "function" },
]);

/** Parsed from the top of the file, since a hunk may begin inside a comment or a string. One list for each line. */
export async function syntaxRanges(path: string, lines: string[]): Promise<Range[][]> {
  const ranges = lines.map((): Range[] => []);
  const parser = await languageOf(path.replace(/\.jsonc?$/, ".js"))?.parser();
  if (!parser) return ranges;
  let [index, start] = [0, 0];
  highlightTree(parser.parse(lines.join("\n").slice(0, MAX_PARSED_CHARS)), highlighter, (from, to, classes) => {
    for (; index < lines.length; index++) {
      const end = start + (lines[index]?.length ?? 0);
      if (from < end) ranges[index]?.push([Math.max(from - start, 0), Math.min(to, end) - start, classes]);
      if (to <= end) break;
      start = end + 1;
    }
  });
  return ranges;
}

/** The words that differ between a line and its successor, or nothing if they have too little in common. */
export function changedWords(before: string, after: string): [Range[], Range[]] | undefined {
  if (Math.max(before.length, after.length) > MAX_COMPARED_CHARS) return undefined;
  const parts = diffWordsWithSpace(before, after, { maxEditLength: 40 }) ?? [];
  const shared = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.value.trim().length), 0);
  if (shared === 0 || 5 * shared < before.trim().length + after.trim().length) return undefined;
  const without = (other: "added" | "removed"): Range[] => {
    let end = 0;
    return parts.flatMap((part): Range[] => {
      if (part[other]) return [];
      end += part.value.length;
      return part.added || part.removed ? [[end - part.value.length, end, "word"]] : [];
    });
  };
  return [without("added"), without("removed")];
}

export function spansOf(line: string, ranges: Range[]): Span[] {
  if (line.length > MAX_COMPARED_CHARS) return [[line]];
  const cuts = [...new Set([0, line.length, ...ranges.flatMap((range) => [range[0], range[1]])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index): Span => {
    const classes = ranges.flatMap(([from, to, name]) => (from < end && end <= to ? name : [])).join(" ");
    const text = line.slice(cuts[index], end);
    return classes ? [text, classes] : [text];
  });
}
