/** What a diff alone shows. */
import { oneLine } from "../base/text.ts";
import type { Warning } from "../workflow/events.ts";
import type { Edit } from "./edits.ts";
import { type FileKind, withOldChecks } from "./file-kinds.ts";
import { testLanguageOf } from "./test-syntax.ts";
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

const IGNORES_FAILURE = /\s*(\|\||;)\s*(true|:|exit 0)(?=\s*($|["')]))/;

/** No experiment shows this while the command still passes. */
export const ignoredFailures = (edits: Edit[]): Warning[] =>
  edits.flatMap(({ kind, path, before, after }): Warning | [] => {
    const old = new Set(kind === "config" ? linesOf(before) : []);
    const line = linesOf(after).find((one) => !old.has(one) && old.has(one.replace(IGNORES_FAILURE, "")));
    return line ? { kind: "check_changed", where: path, text: `a failure is now ignored: ${oneLine(line, 120)}` } : [];
  });

/** For a runner that counts no tests. Of a language that cannot be read either, only the size tells anything. */
export const unreadTests = (edits: Edit[]): Warning[] =>
  edits.flatMap(({ kind, path, before, after }): Warning | [] =>
    kind === "test" && !testLanguageOf(path) && linesOf(after).join("").length < linesOf(before).join("").length
      ? { kind: "proof_skipped", where: path, text: "it is shorter now, and whether it tests less is not known" }
      : [],
  );
