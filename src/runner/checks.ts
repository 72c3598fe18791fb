import { randomUUID } from "node:crypto";
import type { Session } from "../agents/sessions.ts";
import { writeWhole } from "../base/files.ts";
import type { Shell } from "../base/host.ts";
import { waitForLock } from "../base/lock.ts";
import type { Folder, Place } from "../base/place.ts";
import { plain } from "../base/text.ts";
import { rulesOf } from "../guard/guard.ts";
import { judgeShell } from "../guard/shell.ts";
import type { Watched } from "../guard/watch.ts";
import { statusOf, testsIn } from "../proof/check-run.ts";
import { reportsWritten } from "../proof/report-files.ts";
import { logFile } from "../store/check-output.ts";
import { checksLock } from "../store/paths.ts";
import { hideSecrets } from "../store/secrets.ts";
import type { CheckResult } from "../workflow/events.ts";
import { environmentFor, inWorkspace } from "../workspace/environment.ts";
import { type Exit, runShell } from "./process.ts";
import type { Squad } from "./squad.ts";
import { beginWatched } from "./watched.ts";

export interface CheckTerms {
  minutes: number;
  signal: AbortSignal;
  /** Whether a red check runs once more, as it does by default. */
  retry?: boolean;
  /** By default the user's folder. */
  workspace?: Folder & { inPlace: boolean };
  /** By default bash, with this process's environment. */
  shell?: Shell;
}

export interface CheckOrder extends CheckTerms {
  commands: string[];
  progress(text: string): void;
  lead: Session;
}

export const checkRefusal = (squad: Squad, command: string): string | undefined =>
  judgeShell(command, squad.place.dir, { ...squad, rules: rulesOf(squad, "developer") })?.refuse;

const copyOf = ({ workspace }: CheckTerms): Folder | undefined => (workspace?.inPlace ? undefined : workspace);

/** One at a time on the machine, since checks share ports and databases. Resolves to nothing if it was interrupted. */
export async function runChecks(squad: Squad, order: CheckOrder): Promise<CheckResult[] | undefined> {
  const { commands, lead, signal } = order;
  if (commands.length === 0) return [];
  order.progress("waiting for other checks");
  const release = await waitForLock(checksLock(), signal);
  if (!release) return undefined;
  try {
    const results: CheckResult[] = [];
    const shell = await squad.host.shell(lead.root.id, (copyOf(order) ?? squad.place).dir);
    for (const command of commands) {
      order.progress(`check: ${hideSecrets(squad.place, command)}`);
      const watched: Watched[] = ["settings", "config"];
      const finish = await beginWatched(squad, { id: randomUUID(), line: command, lead, watched, copy: copyOf(order) });
      const result = await runIfAllowed(squad, command, { ...order, shell }).finally(finish);
      if (signal.aborted) return undefined;
      results.push(result);
    }
    return results;
  } finally {
    release();
  }
}

function resultOf(
  place: Place,
  root: string,
  { command, status, durationMs }: Pick<CheckResult, "command" | "status" | "durationMs">,
  output: string,
): CheckResult {
  const [log, shown] = [randomUUID(), hideSecrets(place, plain(output))];
  writeWhole(logFile(place, log), shown);
  return { command, status, durationMs, log, tests: testsIn(root, shown, { command, status }) };
}

async function runIfAllowed(squad: Squad, command: string, terms: CheckTerms): Promise<CheckResult> {
  const refusal = checkRefusal(squad, command);
  if (refusal) return resultOf(squad.place, squad.place.root, { command, status: "denied", durationMs: 0 }, refusal);
  return runCheck(squad.place, command, terms);
}

/** Asks no rule and takes no turn. */
export async function runCheck(place: Place, command: string, terms: CheckTerms): Promise<CheckResult> {
  const startMs = Date.now();
  const copy = copyOf(terms);
  const line = copy ? inWorkspace(place.root, copy.root, command) : command;
  const { program: shell, env: users = process.env } = terms.shell ?? {};
  const env = { ...users, ...(copy && environmentFor(place.root, copy.root, users)) };
  const run = (): Promise<Exit> =>
    runShell(line, { cwd: (copy ?? place).dir, env, shell }, terms.minutes * 60_000, terms.signal);
  const first = await run();
  const isFinal = first.timedOut || first.code === 0 || terms.retry === false;
  const last = isFinal ? first : await run();
  const status = !isFinal && statusOf(last) === "passed" ? "flaky" : statusOf(last);
  const { output } = status === "flaky" ? first : last;
  const { root, dir } = copy ?? place;
  const result = resultOf(place, root, { command, status, durationMs: Date.now() - startMs }, output);
  result.tests ??= testsIn(root, hideSecrets(place, reportsWritten(dir, command, startMs)), result);
  return result;
}
