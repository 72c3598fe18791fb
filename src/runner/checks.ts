import { randomUUID } from "node:crypto";
import type { Session } from "../agents/sessions.ts";
import { writeWhole } from "../base/files.ts";
import { waitForLock } from "../base/lock.ts";
import type { Folder } from "../base/place.ts";
import { plain } from "../base/text.ts";
import { rulesOf } from "../guard/guard.ts";
import { judgeShell } from "../guard/shell.ts";
import type { Watched } from "../guard/watch.ts";
import { logFile } from "../store/check-output.ts";
import { checksLock } from "../store/paths.ts";
import { hideSecrets } from "../store/secrets.ts";
import type { CheckResult } from "../workflow/events.ts";
import { environmentFor, inWorkspace } from "../workspace/environment.ts";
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
  /** Whether a red check runs once more, as it does by default. */
  retry?: boolean;
  /** By default the user's folder. */
  workspace?: Folder & { inPlace: boolean };
}

export const checkRefusal = (squad: Squad, command: string): string | undefined =>
  judgeShell(command, squad.place.dir, { ...squad, rules: rulesOf(squad, "developer") })?.refuse;

const copyOf = ({ workspace }: CheckOrder): Folder | undefined => (workspace?.inPlace ? undefined : workspace);

/** One at a time on the machine, since checks share ports and databases. Resolves to nothing if it was interrupted. */
export async function runChecks(squad: Squad, order: CheckOrder): Promise<CheckResult[] | undefined> {
  const { commands, lead, signal } = order;
  if (commands.length === 0) return [];
  order.progress("waiting for other checks");
  const release = await waitForLock(checksLock(), signal);
  if (!release) return undefined;
  try {
    const results: CheckResult[] = [];
    for (const command of commands) {
      order.progress(`check: ${hideSecrets(squad.place, command)}`);
      const watched: Watched[] = ["settings", "config"];
      const finish = await beginWatched(squad, { id: randomUUID(), line: command, lead, watched, copy: copyOf(order) });
      const startMs = Date.now();
      const { status, output } = await runCheck(squad, command, order).finally(finish);
      if (signal.aborted) return undefined;
      const log = randomUUID();
      writeWhole(logFile(squad.place, log), hideSecrets(squad.place, plain(output)));
      results.push({ command, status, durationMs: Date.now() - startMs, log });
    }
    return results;
  } finally {
    release();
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
  const copy = copyOf(order);
  const line = copy ? inWorkspace(place.root, copy.root, command) : command;
  const env = copy && environmentFor(place.root, copy.root, process.env);
  const run = (): Promise<Exit> =>
    runShell(line, { cwd: (copy ?? place).dir, env }, order.minutes * 60_000, order.signal);
  const first = await run();
  if (first.timedOut) return { status: "timed_out", output: first.output };
  if (first.code === 0) return { status: "passed", output: first.output };

  const { code, timedOut, output } = order.retry === false ? first : await run();
  if (timedOut) return { status: "timed_out", output };
  if (code === 0) return { status: "flaky", output: first.output };
  const unstartable = code === 126 || code === 127 || COULD_NOT_START.test(output.slice(0, 4000));
  return { status: unstartable ? "unstartable" : "failed", output };
}
