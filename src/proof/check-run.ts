/** What one run of a check says. */
import type { CheckResult } from "../workflow/events.ts";
import { readTests } from "./results.ts";

const MAX_NAMED = 200;

const COULD_NOT_START =
  /Missing script|Could not read package\.json|ERR_PNPM_NO_(SCRIPT|IMPORTER)|No rule to make target|^Could not find '|can't open file|No module named '?pytest|file or directory not found:|No test files found|could not find `Cargo\.toml`|go\.mod file not found|Cannot find module '[^']+'[\s\S]{0,800}requireStack: \[\]|is not recognized as an internal/m;

export function statusOf({
  code,
  timedOut,
  output,
}: {
  code: number | null;
  timedOut: boolean;
  output: string;
}): CheckResult["status"] {
  if (timedOut) return "timed_out";
  if (code === 0) return "passed";
  return code === 126 || code === 127 || COULD_NOT_START.test(output.slice(0, 4000)) ? "unstartable" : "failed";
}

export function testsIn(output: string, status: CheckResult["status"]): CheckResult["tests"] {
  const tests = readTests(output);
  if (!tests) return undefined;
  const failed = tests.failed.slice(0, MAX_NAMED).map(({ name }) => name.slice(0, 300));
  const isWhole = status !== "timed_out" && tests.failed.length <= MAX_NAMED && !/^\[\d+ bytes cut\]$/m.test(output);
  return { count: tests.count, failed, complete: tests.complete && isWhole };
}
