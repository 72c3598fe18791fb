import { type Hunk, hunksOf } from "../../base/patch.ts";
import { isBinary } from "../../edits/version.ts";
import type { Repository } from "../../workspace/repository.ts";
import { changedWords, type Span, spansOf, syntaxRanges } from "./colours.ts";

const CONTEXT_LINES = 3;
const MAX_BYTES = 8_000_000;
/** How far below its place a line's successor is looked for. */
const LOOKAHEAD = 3;

export interface Row {
  /** A gap stands for unchanged lines; a note is not of the file. */
  kind: "added" | "removed" | "same" | "gap" | "note";
  before?: number;
  after?: number;
  /** Of the lines in a gap. */
  count?: number;
  spans: Span[];
}

export interface FileDiff {
  rows: Row[];
  /** How many rows the limit has left out. */
  left: number;
}

export interface DiffRequest {
  path: string;
  /** Blob ids. A new file has no `before`. */
  before?: string;
  after?: string;
  /** Ranges of unchanged lines to show too, by their numbers after the change. */
  open: number[][];
  limit: number;
}

const note = (text: string): Row => ({ kind: "note", spans: [[text]] });

const linesOf = (text: string): string[] => (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []);

function rowsOf(hunks: Hunk[], lineCount: number, open: number[][]): Row[] {
  const rows: Row[] = [];
  let [before, after] = [1, 1];
  const keep = (end: number, isFirst: boolean, isLast: boolean): void => {
    for (const start = after; after < end; before++, after++) {
      const isNear = (!isFirst && after < start + CONTEXT_LINES) || (!isLast && after >= end - CONTEXT_LINES);
      const last = rows.at(-1);
      if (isNear || open.some(([from = 0, to = 0]) => from <= after && after <= to))
        rows.push({ kind: "same", before, after, spans: [] });
      else if (last?.count) last.count++;
      else rows.push({ kind: "gap", after, count: 1, spans: [] });
    }
  };
  for (const [index, hunk] of hunks.entries()) {
    keep(hunk.after, index === 0, false);
    while (before < hunk.before + hunk.removed) rows.push({ kind: "removed", before: before++, spans: [] });
    while (after < hunk.after + hunk.added) rows.push({ kind: "added", after: after++, spans: [] });
  }
  keep(lineCount + 1, hunks.length === 0, true);
  return rows;
}

async function paint(path: string, rows: Row[], hunks: Hunk[], old: string[], now: string[]): Promise<void> {
  const lastRemoved = rows.findLast(({ kind }) => kind === "removed")?.before ?? 0;
  const lastKept = rows.findLast(({ after }) => after)?.after ?? 0;
  const oldRanges = await syntaxRanges(path, old.slice(0, lastRemoved));
  const newRanges = await syntaxRanges(path, now.slice(0, lastKept));
  for (const { before, removed, after, added } of hunks) {
    let next = after - 1;
    for (let line = before - 1; line < Math.min(before - 1 + removed, lastRemoved); line++) {
      for (let other = next; other < Math.min(after - 1 + added, next + LOOKAHEAD); other++) {
        const words = changedWords(old[line] ?? "", now[other] ?? "");
        if (!words) continue;
        oldRanges[line]?.push(...words[0]);
        newRanges[other]?.push(...words[1]);
        next = other + 1;
        break;
      }
    }
  }
  for (const row of rows) {
    const [lines, ranges, index] = row.after
      ? [now, newRanges, row.after - 1]
      : [old, oldRanges, (row.before ?? 0) - 1];
    if (row.kind !== "gap") row.spans = spansOf(lines[index] ?? "", ranges[index] ?? []);
  }
}

/** `shown` hides secrets, and must see each text whole: cut into colours, a secret would not be found. */
export async function fileDiff(
  repository: Repository,
  { path, before, after, open, limit }: DiffRequest,
  shown: (text: string) => string,
): Promise<FileDiff> {
  const blobs = [before, after].filter((blob) => blob !== undefined);
  const contents = await repository.contents(blobs);
  const instead = (text: string): FileDiff => ({ rows: [note(text)], left: 0 });
  if (!blobs.every((blob) => contents.has(blob))) return instead("Its contents are not on this machine.");
  if ([...contents.values()].some(isBinary)) return instead("A binary file.");
  if ([...contents.values()].some(({ length }) => length > MAX_BYTES)) return instead("Too large to show: over 8 MB.");

  const [oldText = "", newText = ""] = [before, after].map((blob) => shown(contents.get(blob ?? "")?.toString() ?? ""));
  const [old, now] = [linesOf(oldText), linesOf(newText)];
  const hunks =
    before && after
      ? hunksOf(await repository.git(["diff", "--no-color", "--no-ext-diff", "--text", "-U0", before, after]))
      : [{ before: 1, removed: old.length, after: 1, added: now.length }];
  const all = rowsOf(hunks, now.length, open);
  const rows = all.slice(0, limit);
  await paint(path, rows, hunks, old, now);
  // Without these, two lines that differ would look the same.
  const differs = (pattern: RegExp): boolean =>
    Boolean(oldText && newText) && pattern.test(oldText) !== pattern.test(newText);
  const notes = [
    differs(/\r\n/) && `Lines now end in ${newText.includes("\r\n") ? "CRLF" : "LF"}.`,
    differs(/\n$/) && `The file now ends ${newText.endsWith("\n") ? "with" : "without"} a line break.`,
    all.length === 0 && "An empty file.",
  ];
  return { rows: [...notes.flatMap((text) => (text ? note(text) : [])), ...rows], left: all.length - rows.length };
}
