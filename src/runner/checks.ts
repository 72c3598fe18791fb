import { randomUUID } from "node:crypto";
import type { Session } from "../agents/sessions.ts";
import { writeWhole } from "../base/files.ts";
import { waitForLock } from "../base/lock.ts";
import type { Folder } from "../base/place.ts";
import { plain } from "../base/text.ts";
import { rulesOf } from "../guard/guard.ts";
import { judgeShell } from "../guard/shell.ts";
import type { Watched } from "../guard/watch.ts";
import { statusOf, testsIn } from "../proof/check-run.ts";
import { logFile } from "../store/check-output.ts";
import { checksLock } from "../store/paths.ts";
import { hideSecrets } from "../store/secrets.ts";
import type { CheckResult } from "../workflow/events.ts";
import { environmentFor, inWorkspace } from "../workspace/environment.ts";
import { type Exit, runShell } from "./process.ts";
import type { Squad } from "./squad.ts";
import { beginWatched } from "./watched.ts";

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
      const [durationMs, shown] = [Date.now() - startMs, hideSecrets(squad.place, plain(output))];
      writeWhole(logFile(squad.place, log), shown);
      results.push({
        command,
        status,
        durationMs,
        log,
        tests: testsIn((order.workspace ?? squad.place).root, shown, { command, status }),
      });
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
  const isFinal = first.timedOut || first.code === 0 || order.retry === false;
  const last = isFinal ? first : await run();
  const status = statusOf(last);
  return !isFinal && status === "passed" ? { status: "flaky", output: first.output } : { status, output: last.output };
}
