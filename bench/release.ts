import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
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
  // Its own dependencies, but for the hosts, which a build does not need.
  const manifest = JSON.parse(readFileSync(join(cwd, "package.json"), "utf8"));
  const devDependencies = Object.entries(manifest.devDependencies).filter(([name]) => !name.includes("opencode"));
  writeFileSync(
    join(cwd, "package.json"),
    JSON.stringify({ ...manifest, devDependencies: Object.fromEntries(devDependencies) }),
  );
  execFileSync("npm", ["install", "--ignore-scripts"], { cwd, stdio: "ignore" });
  execFileSync("npm", ["run", "build"], { cwd, stdio: "ignore" });
  return pathToFileURL(cwd).href;
}
