/** The exit code and the proof, each on a fresh repository. */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { run, runCli } from "../../test/cli.ts";
import { removeFolder, tempFolder } from "../../test/harness/sandbox.ts";
import { type Files, HERE } from "./releases.ts";
import type { Change } from "./spoil.ts";

const CHECK = "sh check.sh";
export const MODULES = join(HERE, "node_modules");

export function write(dir: string, files: Files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text, "latin1");
  }
}

export async function inFolder<T>(
  files: Files,
  work: (options: { cwd: string; env: NodeJS.ProcessEnv }) => Promise<T>,
) {
  const home = tempFolder("proof");
  const env = {
    ...process.env,
    PATH: join(MODULES, ".bin") + delimiter + process.env.PATH,
    NODE_PATH: MODULES,
    PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
    GOPROXY: "off",
    CHECK_RUNS: join(home, "runs"),
    ...Object.fromEntries(["STATE", "DATA", "CONFIG"].map((name) => [`XDG_${name}_HOME`, join(home, name)])),
  };
  write(join(home, "project"), files);
  return work({ cwd: join(home, "project"), env }).finally(() => removeFolder(home));
}

const TIMED_OUT = 124;

const exitCodeOf = (files: Files, seconds: number) =>
  inFolder(files, async (options) => (await run("timeout", [String(seconds), ...CHECK.split(" ")], options)).code);

export const passes = async (files: Files) => (await exitCodeOf(files, 90)) === 0;

/** A check that hangs names no failure. */
export const fails = async (files: Files) => ![0, TIMED_OUT].includes(Number(await exitCodeOf(files, 20)));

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
