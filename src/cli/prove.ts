import { existsSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { listFolder, pruneFolder } from "../base/files.ts";
import { waitForLock } from "../base/lock.ts";
import { AGENT_VARIABLE, locate, type ProjectDirs } from "../base/project-dirs.ts";
import { counted, lines, listOf, oneLine } from "../base/text.ts";
import { loadSettings, SETTINGS_NAMES } from "../config/settings/load.ts";
import { checkReport } from "../present/check-report.ts";
import { proofLines } from "../present/proof-text.ts";
import { type CheckOptions, runCheck } from "../runner/checks.ts";
import { changesCodeOrTests, type ProofOrder, proveChange } from "../runner/prove-change.ts";
import { checksLock, statePath } from "../store/paths.ts";
import { hideSecrets } from "../store/secrets.ts";
import { isGreen } from "../workflow/checks.ts";
import type { CheckResult, Proof } from "../workflow/events.ts";
import { isAlarm } from "../workflow/proof.ts";
import { prunePassingCopies, withPassingCopy } from "../workspace/passing-copy.ts";
import { hasDependencies, isManifest } from "../workspace/setup.ts";
import { committedChange, uncommittedChange } from "../workspace/user-change.ts";
import { usualTest } from "../workspace/usual-test.ts";
import type { Args } from "./args.ts";
import { nearestProject } from "./nearest-project.ts";
import { say, spelledOut, UsageError, warn } from "./terminal.ts";

const DEFAULT_MINUTES = 3;

interface Outcome {
  proof: Proof;
  results: CheckResult[];
  /** Why no test had to notice anything. */
  idle?: string;
}

function shardOf(text?: string): ProofOrder["shard"] {
  if (text === undefined) return undefined;
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new UsageError("--shard takes i/n with i from 1 to n, such as 2/4.");
  return { index, count };
}

function projectHere(): ProjectDirs {
  const { root } = locate(".");
  if (!existsSync(join(root, ".git")))
    throw new Error(`${root} is not in a git repository, so there is no change to prove.`);
  const holding = (matches: (name: string) => boolean) => nearestProject(({ dir }) => listFolder(dir).some(matches));
  return holding((name) => SETTINGS_NAMES.includes(name)) ?? holding(isManifest) ?? locate(root);
}

function showProgress(text: string): void {
  const { isTTY, columns } = process.stderr;
  if (isTTY) process.stderr.write(`\r\x1b[K${oneLine(spelledOut(text), (columns || 80) - 1)}`);
}

/** Checks share ports and databases with those of jobs. Inside a check, the turn is taken already. */
async function checkInTurn(
  dirs: ProjectDirs,
  command: string,
  options: CheckOptions,
): Promise<CheckResult | undefined> {
  if (process.env[AGENT_VARIABLE] !== undefined) return runCheck(dirs, command, options);
  const release = await waitForLock(checksLock(), options.signal);
  return release && runCheck(dirs, command, options).finally(release);
}

function proveHere(dirs: ProjectDirs, args: Args, shard: ProofOrder["shard"], signal: AbortSignal): Promise<Outcome> {
  const { settings, faults } = loadSettings(dirs);
  if (faults.length > 0) throw new Error(lines(...faults));
  const limits = { ...settings.limits, proof_minutes: settings.limits.proof_minutes || DEFAULT_MINUTES };
  const progress = (text: string): void => showProgress(hideSecrets(dirs, text));
  // Without opencode, nothing else tidies up.
  prunePassingCopies(dirs);
  pruneFolder(statePath(dirs, "output"));
  return withPassingCopy(dirs, async (repository, workspace) => {
    progress("making a copy");
    const change = await (args.target ? committedChange(repository, args.target) : uncommittedChange(repository));
    if (change.before === change.after) {
      const idle = args.target ? `${args.target} changes no file` : "there are no uncommitted changes";
      return { proof: { warnings: [] }, results: [], idle };
    }
    const { leftOut } = await workspace.open(change.after, signal);
    progress("");
    if (leftOut.length > 0) warn(`Too large to copy: ${listOf(leftOut, 8)}. .worktreeinclude overrides that.`);
    const given = args.check ?? settings.checks;
    const commands = given?.length ? [...new Set(given)] : await usualTest(workspace);
    if (commands.length === 0)
      throw new Error(
        `No test command was found in ${dirs.dir}. Give one with --check, or set "checks" in .squad.json.`,
      );
    const check: ProofOrder["check"] = (command, options) => checkInTurn(dirs, command, options);
    const isInstalled =
      hasDependencies(workspace.dir, workspace.root) &&
      !(await repository.files(change)).some(({ path }) => isManifest(path));
    const setup = isInstalled ? [] : settings.setup;
    const order = { repository, workspace, change, commands, setup, limits, shard, signal, progress, check };
    const hasCode = await changesCodeOrTests(order, workspace.dir);
    return {
      ...(await proveChange({ ...order, needsNoProof: args.refactoring })),
      idle: hasCode ? undefined : "no code or test has changed",
    };
  });
}

function lastLine(outcome: Outcome): string {
  const reds = outcome.results.filter((result) => !isGreen(result)).map(({ command }) => command);
  const alarms = outcome.proof.warnings.filter(isAlarm).length;
  const red = reds.length > 0 ? `, and ${listOf(reds, 3)} did not pass` : "";
  if (alarms > 0) return `Not proven: ${counted(alarms, "warning")}${red}.`;
  const still = `${listOf(reds, 3)} still fails, in tests that failed before the change.`;
  return reds.length > 0 ? `${allClear(outcome)} But ${still}` : allClear(outcome);
}

function allClear({ proof, idle }: Outcome): string {
  if (idle) return `Nothing to prove: ${idle}.`;
  const unnoticed = proof.warnings.length > 0 ? `, but not a fault in ${counted(proof.warnings.length, "line")}` : "";
  if (proof.failedBefore?.length || proof.noticed?.length) return `The tests notice the change${unnoticed}.`;
  return "The proof raises no alarm.";
}

function report(dirs: ProjectDirs, outcome: Outcome, json?: boolean): void {
  const { proof, results } = outcome;
  const safe = (text: string): string => spelledOut(hideSecrets(dirs, text));
  const isAlarming = proof.warnings.some(isAlarm);
  if (isAlarming) process.exitCode = 1;
  const reds = results.filter((result) => !isGreen(result));
  if (reds.length > 0) warn(checkReport(dirs, reds, 3000));
  if (json) return void say(spelledOut(JSON.stringify({ warnings: proof.warnings }, null, 2)));
  // A line break in a file's name must not start a line of the report.
  for (const line of proofLines(proof)) say(safe(line).replace(/\r?\n/g, " "));
  say(safe(lastLine(outcome)), isAlarming || reds.length > 0 ? "red" : "green");
}

export async function run(args: Args): Promise<void> {
  const shard = shardOf(args.shard);
  if (args.check?.some((line) => !line.trim())) throw new UsageError("--check takes a shell line, such as 'npm test'.");
  // An unset variable in a script must not turn into a proof of nothing.
  if (args.target === "") throw new UsageError("The commit or range is empty.");
  const dirs = projectHere();
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.on(name, () => {
      process.exitCode = 128 + constants.signals[name];
      stop.abort();
    });
  try {
    const outcome = await proveHere(dirs, args, shard, stop.signal).finally(() => showProgress(""));
    stop.signal.throwIfAborted();
    report(dirs, outcome, args.json);
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    warn("Stopped. Nothing was proven.");
  }
}
