import { randomUUID } from "node:crypto";
import type { Session } from "../agents/sessions.ts";
import { writeWhole } from "../base/files.ts";
import type { Shell } from "../base/host.ts";
import { waitForLock } from "../base/lock.ts";
import type { Folder, ProjectDirs } from "../base/project-dirs.ts";
import { plain } from "../base/text.ts";
import { type GuardParts, rulesOf } from "../guard/guard.ts";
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
import { beginWatched, type WatchParts } from "./watched.ts";

export type CheckParts = GuardParts & WatchParts;

export interface CheckOptions {
  minutes: number;
  signal: AbortSignal;
  /** Whether a red check runs once more, as it does by default. */
  retry?: boolean;
  /** By default the user's folder. */
  workspace?: Folder & { inPlace: boolean };
  /** By default bash, with this process's environment. */
  shell?: Shell;
}

export interface CheckOrder extends CheckOptions {
  commands: string[];
  progress(text: string): void;
  lead: Session;
}

export const checkRefusal = (parts: CheckParts, command: string): string | undefined =>
  judgeShell(command, parts.dirs.dir, { ...parts, rules: rulesOf(parts, "developer") })?.refuse;

const copyOf = ({ workspace }: CheckOptions): Folder | undefined => (workspace?.inPlace ? undefined : workspace);

/** One at a time on the machine, since checks share ports and databases. Resolves to nothing if it was interrupted. */
export async function runChecks(parts: CheckParts, order: CheckOrder): Promise<CheckResult[] | undefined> {
  const { commands, lead, signal } = order;
  if (commands.length === 0) return [];
  order.progress("waiting for other checks");
  const release = await waitForLock(checksLock(), signal);
  if (!release) return undefined;
  try {
    const results: CheckResult[] = [];
    const shell = await parts.host.shell(lead.root.id, (copyOf(order) ?? parts.dirs).dir);
    for (const command of commands) {
      order.progress(`check: ${hideSecrets(parts.dirs, command)}`);
      const watched: Watched[] = ["settings", "config"];
      const finish = await beginWatched(parts, { id: randomUUID(), line: command, lead, watched, copy: copyOf(order) });
      const result = await runIfAllowed(parts, command, { ...order, shell }).finally(finish);
      if (signal.aborted) return undefined;
      results.push(result);
    }
    return results;
  } finally {
    release();
  }
}

function resultOf(
  dirs: ProjectDirs,
  root: string,
  { command, status, durationMs }: Pick<CheckResult, "command" | "status" | "durationMs">,
  output: string,
): CheckResult {
  const [log, shown] = [randomUUID(), hideSecrets(dirs, plain(output))];
  writeWhole(logFile(dirs, log), shown);
  return { command, status, durationMs, log, tests: testsIn(root, shown, { command, status }) };
}

async function runIfAllowed(parts: CheckParts, command: string, options: CheckOptions): Promise<CheckResult> {
  const refusal = checkRefusal(parts, command);
  if (refusal) return resultOf(parts.dirs, parts.dirs.root, { command, status: "denied", durationMs: 0 }, refusal);
  return runCheck(parts.dirs, command, options);
}

/** Runs one check, without the permission rules or the machine's lock on checks. */
export async function runCheck(dirs: ProjectDirs, command: string, options: CheckOptions): Promise<CheckResult> {
  const startMs = Date.now();
  const copy = copyOf(options);
  const line = copy ? inWorkspace(dirs.root, copy.root, command) : command;
  const { program: shell, env: users = process.env } = options.shell ?? {};
  const env = { ...users, ...(copy && environmentFor(dirs.root, copy.root, users)) };
  const run = (): Promise<Exit> =>
    runShell(line, { cwd: (copy ?? dirs).dir, env, shell }, options.minutes * 60_000, options.signal);
  const first = await run();
  const isFinal = first.timedOut || first.code === 0 || options.retry === false;
  const last = isFinal ? first : await run();
  const status = !isFinal && statusOf(last) === "passed" ? "flaky" : statusOf(last);
  const { output } = status === "flaky" ? first : last;
  const { root, dir } = copy ?? dirs;
  const result = resultOf(dirs, root, { command, status, durationMs: Date.now() - startMs }, output);
  result.tests ??= testsIn(root, hideSecrets(dirs, reportsWritten(dir, command, startMs)), result);
  return result;
}
