/** The exit code, the proof and Stryker, each on a fresh repository. */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { diffLines } from "diff";
import { run, runCli } from "../../test/cli.ts";
import { removeFolder, tempFolder } from "../../test/harness/sandbox.ts";
import { type Files, HERE } from "./releases.ts";
import { type Change, changed } from "./spoil.ts";

const CHECK = "sh check.sh";
const MODULES = join(HERE, "node_modules");

function write(dir: string, files: Files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text, "latin1");
  }
}

async function inFolder<T>(files: Files, work: (options: { cwd: string; env: NodeJS.ProcessEnv }) => Promise<T>) {
  const home = tempFolder("proof");
  const env = {
    ...process.env,
    PATH: join(MODULES, ".bin") + delimiter + process.env.PATH,
    NODE_PATH: MODULES,
    PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
    CHECK_RUNS: join(home, "runs"),
    ...Object.fromEntries(["STATE", "DATA", "CONFIG"].map((name) => [`XDG_${name}_HOME`, join(home, name)])),
  };
  write(join(home, "project"), files);
  return work({ cwd: join(home, "project"), env }).finally(() => removeFolder(home));
}

const TIMED_OUT = 124;

const exitCodeOf = (files: Files) =>
  inFolder(files, async (options) => (await run("timeout", ["60", ...CHECK.split(" ")], options)).code);

export const passes = async (files: Files) => (await exitCodeOf(files)) === 0;

/** A check that hangs names no failure. */
export const fails = async (files: Files) => ![0, TIMED_OUT].includes(Number(await exitCodeOf(files)));

export interface Verdict {
  /** Each as "kind where: text". */
  alarms: string[];
  unnoticed: string[];
  seconds: number;
  /** Of the check, the first on the new code included. */
  runs: number;
}

export const proved = ({ before, after }: Change, fewFaults = false): Promise<Verdict> =>
  inFolder(before, async (options) => {
    const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"];
    for (const line of ["init -q", "add -A", "commit -qm before", "rm -rq ."])
      execFileSync("git", [...identity, ...line.split(" ")], options);
    write(options.cwd, after);
    execFileSync("git", ["add", "-A"], options);
    const start = performance.now();
    const { stdout, text } = await runCli(
      ["prove", "--json", "--check", CHECK, ...(fewFaults ? ["--shard", "1/999"] : [])],
      options,
    );
    const seconds = (performance.now() - start) / 1000;
    if (!stdout) throw new Error(`prove gave no result: ${text}`);
    const { warnings } = JSON.parse(stdout);
    const isInformation = ({ kind }) => kind === "unnoticed_line";
    return {
      alarms: warnings.filter((one) => !isInformation(one)).map(({ kind, where, text }) => `${kind} ${where}: ${text}`),
      unnoticed: warnings.filter(isInformation).map(({ where }) => where),
      seconds,
      runs: readFileSync(options.env.CHECK_RUNS).length,
    };
  });

export function changedRanges(change: Change): { range: string; count: number }[] {
  return changed("JavaScript", "code", change).flatMap((path) => {
    let line = 1;
    return diffLines(change.before[path] ?? "", change.after[path]).flatMap(({ added, removed, count }) => {
      if (!removed) line += count;
      return added ? { range: `${path}:${line - count}-${line - 1}`, count } : [];
    });
  });
}

export interface Mutation {
  seconds: number;
  mutants: number;
  survivingLines: string[];
}

/** With its runner for TAP, which runs only the test files that reach a mutant, and one at a time as the proof does. */
export const mutated = (change: Change): Promise<Mutation> =>
  inFolder(change.after, async (options) => {
    const config = {
      testRunner: "tap",
      plugins: [join(MODULES, "@stryker-mutator/tap-runner/dist/src/index.js")],
      tap: { testFiles: ["test/*.js"] },
      mutate: changedRanges(change).map(({ range }) => range),
      concurrency: 1,
      reporters: ["json"],
    };
    write(options.cwd, { "stryker.conf.json": JSON.stringify(config) });
    const start = performance.now();
    const { code, text } = await run("stryker", ["run"], options);
    const seconds = (performance.now() - start) / 1000;
    if (code !== 0) throw new Error(`Stryker failed: ${text}`);
    const { files } = JSON.parse(readFileSync(join(options.cwd, "reports/mutation/mutation.json"), "utf8"));
    const mutants = Object.keys(files).flatMap((path) => files[path].mutants.map((mutant) => ({ ...mutant, path })));
    const lines = mutants
      .filter(({ status }) => ["Survived", "NoCoverage"].includes(status))
      .map(({ path, location }) => `${path}:${location.start.line}`);
    return { seconds, mutants: mutants.length, survivingLines: [...new Set(lines)] };
  });
