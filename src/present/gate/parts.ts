import { counted, lines, oneLine } from "../../base/text.ts";
import type { Job, Piece } from "../../workflow/job.ts";
import { lastReviews, remarksOn } from "../reports.ts";

// Models' words are put on one indented line each, so they cannot pose as ours.

export interface GateLine {
  text: string;
  /** An item is a row of a list. */
  kind: "plain" | "item" | "warning";
}

type Text = string | false | 0 | undefined;
/** Some lines of a gate, or none. */
export type Part = Text | { warning: string };

/** What should make the human think twice. */
export const warning = (text: Text): Part => text && { warning: text };

export function gateLines(parts: Part[], shown: (text: string) => string): GateLine[] {
  return parts.flatMap((part) => {
    if (!part) return [];
    const [whole, kind] = typeof part === "string" ? [part, "plain" as const] : [part.warning, "warning" as const];
    return shown(whole)
      .split("\n")
      .map((text) => ({ text, kind: text.startsWith(" ") ? "item" : kind }));
  });
}

/** The text of one kind of decision. */
export interface Details {
  body: Part[];
  /** What a small window can do without. */
  extra?: string;
}

export const rows = (items: string[], maxChars = 240, max = 10): string =>
  lines(
    ...items.slice(0, max).map((item) => `  ${oneLine(item, maxChars)}`),
    items.length > max && `  … and ${items.length - max} more`,
  );

export const titled = (title: string, items: string[], maxChars?: number, max?: number): string | false =>
  items.length > 0 && lines(title, rows(items, maxChars, max));

export function reviewOf(job: Job, piece: Piece): { line: string; notes: string | false } {
  const said = lastReviews(job, piece).map(
    ({ role, verdict }) => `${role} ${verdict === "approve" ? "approved" : "rejected"}`,
  );
  const notes = remarksOn(job, piece);
  const remarked = notes.length > 0 ? `, with ${counted(notes.length, "remark")}` : "";
  return {
    line: said.length > 0 ? `Review: ${oneLine(said.join(", "))}${remarked}.` : "Nothing was reviewed.",
    notes: titled("The review's remarks:", notes, 160, 3),
  };
}
