import { execFile } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("..", import.meta.url));
export const CLI = join(CHECKOUT, "dist", "cli.js");

export interface RunOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  input?: string;
}

/** Runs a program to its end, without a terminal. `text` is all that it printed. */
export function run(program: string, args: string[], { input, ...options }: RunOptions) {
  return new Promise<{ code: number | string; stdout: string; text: string }>((resolve) => {
    const child = execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? "killed") : 0, stdout, text: stdout + stderr }),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

export const runCli = (args: string[], options: RunOptions, cli = CLI) =>
  run(process.execPath, [cli, ...args], options);

/** Every path under a folder, with the bytes of each file. */
export const treeOf = (folder: string) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => [
      path,
      statSync(join(folder, path)).isFile() && readFileSync(join(folder, path), "latin1"),
    ]),
  );
