/** What one run of a check says. */
import type { CheckResult } from "../workflow/events.ts";
import { readTests, type TestResults } from "./results.ts";

const MAX_NAMED = 200;
/** The output does not always show it. */
const STOPS_EARLY = /\s--?(failfast|bail)\b/;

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

/** Names are compared between copies of the project, so they must not hold the copy's path. */
export const readTestsIn = (root: string, output: string): TestResults | undefined =>
  readTests(output.replaceAll(`${root}/`, ""));

export function testsIn(
  root: string,
  output: string,
  { command, status }: Pick<CheckResult, "command" | "status">,
): CheckResult["tests"] {
  const tests = readTestsIn(root, output);
  if (!tests) return undefined;
  const failed = tests.failed.slice(0, MAX_NAMED).map(({ name }) => name.slice(0, 300));
  const mayLackSome = status === "timed_out" || STOPS_EARLY.test(command) || /^\[\d+ bytes cut\]$/m.test(output);
  return { count: tests.count, failed, complete: tests.complete && tests.failed.length <= MAX_NAMED && !mayLackSome };
}

const CRASH =
  /^\W*((Type|Reference|Index|Key|Attribute|Name|UnboundLocal)Error|[\w.]*NullPointer|panic: runtime error)/m;

/** A test said how many assertions would run, which is how it demands that a callback be called. */
export const missedPlan = (output: string): boolean => /plan != count|plan expected \d+ assertions/.test(output);

const isCrash = (text: string): boolean => CRASH.test(text) || missedPlan(text);

/** A red run in which no assertion failed. Even a test that asserts nothing fails like that. */
export const onlyCrashed = (output: string): boolean =>
  isCrash(output) &&
  (readTests(output)?.failed ?? []).every(({ name, message }) => isCrash(message) || missedPlan(name));

const ASSERTION =
  /Assert\w*(Error|Failed)|ERR_ASSERTION|assertion.*failed|^E +assert|^\s*operator: (?!fail|error)|^\s*Expected\b|\bexpected .* to /gm;

/** Signs that a test failed on a wrong value, perhaps in a helper that the diff does not show. Go has no word for that. */
export function failedAssertions(output: string): number {
  const inGo = output.match(/^ *--- FAIL/gm);
  if (!inGo) return output.match(ASSERTION)?.length ?? 0;
  return /^(panic|fatal error):/m.test(output) ? 0 : inGo.length;
}
