import { structuredPatch } from "diff";
import { isBinary, type Version } from "./version.ts";

const MAX_DIFF_BYTES = 8192;
const CUT = "\n[cut: read the file for the rest]";
export const NOT_RECORDED = "[contents not recorded]";
const CONTEXT = 3;
// An edit may not wait long for its diff. Past this many changed lines, the block is shown as replaced whole.
const MAX_EDIT_LENGTH = 60;

/** The diff that the history keeps of one change: at most 8 KiB, and nothing of a secret. */
export function shortDiff(before: Version | null, after: Version | null): string {
  const sides = [before, after].map((version) => (version ? version.content : Buffer.alloc(0)));
  const [old, now] = sides;
  if (!old || !now) return NOT_RECORDED;
  if (sides.some(isBinary)) return "[binary file]";
  const bytes = Buffer.from(hunks(old, now));
  if (bytes.length <= MAX_DIFF_BYTES) return bytes.toString();
  return bytes.toString("utf8", 0, MAX_DIFF_BYTES - CUT.length).replace(/\uFFFD$/, "") + CUT;
}

/** How many bytes the two have in common at one end. Halving keeps the comparing in native code. */
function common(a: Buffer, b: Buffer, max: number, cut: (bytes: Buffer, length: number) => Buffer): number {
  let [low, high] = [0, max];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (cut(a, middle).equals(cut(b, middle))) low = middle;
    else high = middle - 1;
  }
  return low;
}

function hunks(old: Buffer, now: Buffer): string {
  const shorter = Math.min(old.length, now.length);
  let start = common(old, now, shorter, (bytes, length) => bytes.subarray(0, length));
  let tail = common(old, now, shorter - start, (bytes, length) => bytes.subarray(bytes.length - length));
  for (let line = 0; line <= CONTEXT; line++) {
    start = start > 0 ? old.lastIndexOf(10, start - 1) : -1;
    tail = tail > 0 ? old.length - (old.indexOf(10, old.length - tail) + 1 || old.length) : 0;
  }
  start += 1;
  let skipped = 0;
  for (let at = old.indexOf(10); at >= 0 && at < start; at = old.indexOf(10, at + 1)) skipped++;
  const [removed = "", added = ""] = [old, now].map((bytes) =>
    bytes.toString("utf8", start, Math.min(bytes.length - tail, start + 16 * MAX_DIFF_BYTES)),
  );
  const patch = structuredPatch("", "", removed, added, "", "", { context: CONTEXT, maxEditLength: MAX_EDIT_LENGTH });
  return (patch?.hunks ?? [replaced(removed, added)])
    .map(({ oldStart, oldLines, newStart, newLines, lines }) =>
      [`@@ -${oldStart + skipped},${oldLines} +${newStart + skipped},${newLines} @@`, ...lines].join("\n"),
    )
    .join("\n");
}

function replaced(removed: string, added: string) {
  const signed = (sign: string, text: string): string[] =>
    text
      ? text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => sign + line)
      : [];
  const [minus, plus] = [signed("-", removed), signed("+", added)];
  return { oldStart: 1, oldLines: minus.length, newStart: 1, newLines: plus.length, lines: [...minus, ...plus] };
}
