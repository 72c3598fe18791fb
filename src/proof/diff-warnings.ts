/** What a diff alone shows. */
import type { Warning } from "../workflow/events.ts";
import { type FileKind, withOldChecks } from "./file-kinds.ts";
import { type TextEdit, weakenedTests } from "./weakening.ts";

export const weakenings = (edits: TextEdit[]): Warning[] =>
  weakenedTests(edits).map((found) => ({ kind: "test_weakened", ...found }));

const linesOf = (text: string | null): string[] => (text ?? "").split("\n").map((line) => line.trim());

function losesLines({ before, after }: TextEdit): boolean {
  const kept = new Set(["", ...linesOf(after)]);
  return linesOf(before).some((line) => !kept.has(line));
}

/** For where the old tests and settings cannot be run on the new code. */
export function untried(edits: TextEdit[], kindOf: (path: string) => FileKind, known: Warning[]): Warning[] {
  return edits.flatMap((edit): Warning | [] => {
    const { path: where, before, after } = edit;
    if (kindOf(where) === "config" && withOldChecks(where, before, after) !== after)
      return { kind: "check_changed", where, text: "whether the checks pass as they were set up is not known" };
    const isKnown = known.some((warning) => warning.where.replace(/:\d+$/, "") === where);
    if (kindOf(where) !== "test" || isKnown || !losesLines(edit)) return [];
    return { kind: "proof_skipped", where, text: "a test was changed, and whether it passes as it was is not known" };
  });
}
