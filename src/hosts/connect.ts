import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import spawn from "cross-spawn";
import { codeOf, remove } from "../base/files.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { oneLine } from "../base/text.ts";
import { probe as opencode1 } from "./opencode1/probe.ts";
import { probe as opencode2 } from "./opencode2/probe.ts";
import type { Loaded, OfferedModel, Probe, Program } from "./report.ts";

/** By major version. */
const PROBES: Record<string, Probe> = { 1: opencode1, 2: opencode2 };

// Offline, a host waits 70 s for packages of its own before it answers.
const TIMEOUT_MS = 120_000;

export interface Connection {
  version: string;
  loaded(): Promise<Loaded>;
  models(): Promise<OfferedModel[]>;
}

async function runHost(program: string, args: string[], cwd: string): Promise<string> {
  // The host may exit before a pipe has drained, so it prints into a private file.
  const folder = mkdtempSync(join(tmpdir(), "squad-"));
  const output = openSync(join(folder, "output"), "w");
  try {
    // opencode trusts PWD over the real working folder.
    const env = { ...process.env, PWD: cwd };
    const child = spawn(program, args, {
      cwd,
      env,
      stdio: ["ignore", output, "pipe"],
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const [[code], errors] = await Promise.all([once(child, "exit"), child.stderr ? text(child.stderr) : ""]);
    if (code !== 0) throw new Error(`opencode ${args.join(" ")} failed: ${oneLine(errors, 600)}`);
    return readFileSync(join(folder, "output"), "utf8");
  } catch (error) {
    if (codeOf(error) === "ENOENT")
      throw new Error(`${program} was not found. Install opencode, or give its path with --host.`);
    if (codeOf(error) === "ABORT_ERR")
      throw new Error(`opencode ${args.join(" ")} did not answer in ${TIMEOUT_MS / 1000} s.`);
    throw error;
  } finally {
    closeSync(output);
    remove(folder);
  }
}

function startHost(
  program: string,
  args: string[],
  cwd: string,
  extra: Record<string, string>,
): ReturnType<Program["start"]> {
  const env = { ...process.env, PWD: cwd, ...extra };
  const child = spawn(program, args, { cwd, env, stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS });
  // The caller sees the output end.
  child.on("error", () => {});
  return { stdout: child.stdout ?? Readable.from([]), kill: () => child.kill() };
}

/** The user's own opencode, asked through its command line. */
export async function connect(dirs: ProjectDirs, program = "opencode"): Promise<Connection> {
  const file = basename(program) === program ? program : resolve(program);
  const host: Program = {
    run: (...args) => runHost(file, args, dirs.dir),
    start: (args, env) => startHost(file, args, dirs.dir, env),
  };
  const printed = await host.run("--version");
  const [version = oneLine(printed, 40), major = ""] = /(\d+)\.\d+\.\d+\S*/.exec(printed) ?? [];
  const probe = PROBES[major];
  if (!probe)
    throw new Error(`This is opencode ${version}. The squad supports opencode ${Object.keys(PROBES).join(" and ")}.`);
  return { version, loaded: () => probe.loaded(host, dirs), models: () => probe.models(host, dirs) };
}
