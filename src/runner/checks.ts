import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Session } from "../agents/sessions.ts";
import { readText, writeWhole } from "../base/files.ts";
import { type Place, redact } from "../base/place.ts";
import { fenced, lines, plain } from "../base/text.ts";
import { rulesOf } from "../guard/guard.ts";
import { judgeShell } from "../guard/shell.ts";
import { CHECK_WORDS } from "../present/labels.ts";
import { BOARDS, setBoardsAside } from "../store/boards-folder.ts";
import { isGreen } from "../workflow/checks.ts";
import type { CheckResult } from "../workflow/events.ts";
import { type Exit, runShell } from "./process.ts";
import type { Squad } from "./squad.ts";
import { beginWatched } from "./watched.ts";

const COULD_NOT_START =
  /Missing script|Could not read package\.json|ERR_PNPM_NO_(SCRIPT|IMPORTER)|No rule to make target|^Could not find '|can't open file|No module named '?pytest|file or directory not found:|No test files found|could not find `Cargo\.toml`|go\.mod file not found|Cannot find module '[^']+'[\s\S]{0,800}requireStack: \[\]|is not recognized as an internal/m;

export interface CheckOrder {
  commands: string[];
  minutes: number;
  signal: AbortSignal;
  progress(text: string): void;
  lead: Session;
}

export const checkRefusal = (squad: Squad, command: string): string | undefined =>
  judgeShell(command, squad.place.dir, { ...squad, rules: rulesOf(squad, "developer") })?.refuse;

/** One after the other, since checks share ports and build folders. Resolves to nothing if it was interrupted. */
export async function runChecks(squad: Squad, order: CheckOrder): Promise<CheckResult[] | undefined> {
  const results: CheckResult[] = [];
  if (order.commands.length === 0) return results;
  // Checks own no change: what the user saves during a long one must never be undone as the job's.
  const command = order.commands.join("; ");
  const finish = await beginWatched(squad, {
    id: randomUUID(),
    command,
    lead: order.lead,
    watched: ["settings", "config"],
  });
  try {
    for (const command of order.commands) {
      order.progress(command);
      const startMs = Date.now();
      const { status, output } = await runCheck(squad, command, order);
      if (order.signal.aborted) return undefined;
      const log = randomUUID();
      writeWhole(logFile(squad.place, log), redact(squad.place, plain(output)));
      results.push({ command, status, durationMs: Date.now() - startMs, log });
    }
    return results;
  } finally {
    await finish();
  }
}

async function runCheck(
  squad: Squad,
  command: string,
  order: CheckOrder,
): Promise<{ status: CheckResult["status"]; output: string }> {
  const { place } = squad;
  const refusal = checkRefusal(squad, command);
  if (refusal) return { status: "denied", output: refusal };
  const run = (): Promise<Exit> => runShell(command, place.dir, order.minutes * 60_000, order.signal);
  const first = await run();
  if (first.timedOut) return { status: "timed_out", output: first.output };
  if (first.code === 0) return { status: "passed", output: first.output };

  // A linter that trips over the boards says nothing about the work, so the second run does not see them.
  const bringBack = first.output.includes(BOARDS) ? setBoardsAside(place) : undefined;
  const { code, timedOut, output } = await run().finally(bringBack);
  if (timedOut) return { status: "timed_out", output };
  if (code === 0) return bringBack ? { status: "passed", output } : { status: "flaky", output: first.output };
  const unstartable = code === 126 || code === 127 || COULD_NOT_START.test(output.slice(0, 4000));
  return { status: unstartable ? "unstartable" : "failed", output };
}

const logFile = (place: Place, log: string): string => join(place.output, `${log}.log`);

export const outputOf = (place: Place, { log }: CheckResult): string =>
  readText(logFile(place, log))?.trim() ?? "[the output is not on this machine]";

/** For a model: each result, and the ends of the output of those that did not simply pass, within one budget. */
export function checkReport(place: Place, results: CheckResult[], budgetChars = 8000): string {
  if (results.length === 0) return "No checks were run.";
  const share = Math.floor(budgetChars / Math.max(1, results.filter((result) => !isGreen(result)).length));
  return lines(
    ...results.map((result) => {
      const title = `- ${CHECK_WORDS[result.status]}: ${result.command}`;
      if (isGreen(result)) return title;
      const output = outputOf(place, result);
      const cut = `\n[cut; the whole is in ${logFile(place, result.log)}]\n`;
      const shown = output.length > share ? output.slice(0, share / 3) + cut + output.slice((-2 * share) / 3) : output;
      return lines(title, shown && fenced(shown));
    }),
  );
}
