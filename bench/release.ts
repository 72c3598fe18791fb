import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { CHECKOUT } from "../test/cli.ts";
import { tempFolder } from "../test/harness/sandbox.ts";

export const RELEASE = "d56c860";

/** Builds version 0.1.0 from this repository's history, and returns its plugin entry. */
export function buildRelease(): string {
  const cwd = tempFolder("release");
  const input = execFileSync("git", ["archive", RELEASE], { cwd: CHECKOUT, maxBuffer: 2 ** 28 });
  execFileSync("tar", ["-x"], { cwd, input });
  symlinkSync(join(CHECKOUT, "node_modules"), join(cwd, "node_modules"));
  execFileSync("npm", ["run", "build"], { cwd, stdio: "ignore" });
  return pathToFileURL(cwd).href;
}
