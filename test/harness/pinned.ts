// The hosts and their types are over a gigabyte, so they are no dev dependencies. Each folder of test/pinned is fetched
// when it is first needed, into a cache that all checkouts share.
import { execSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { listFolder, remove } from "../../src/base/files.ts";
import { xdg } from "../../src/base/project-dirs.ts";
import { keyOf } from "../../src/base/text.ts";

export const PINNED = fileURLToPath(new URL("../pinned", import.meta.url));

// Taken before any test gives itself another home.
const CACHE = join(xdg("XDG_CACHE_HOME", ".cache"), "opencode-squad", "pinned");
const env = { ...process.env };

/** Returns the `node_modules` of one folder of test/pinned. */
export function fetchPinned(name: string): string {
  const folder = join(CACHE, `${name}-${keyOf(readFileSync(join(PINNED, name, "package-lock.json"), "utf8"))}`);
  if (existsSync(folder)) return join(folder, "node_modules");
  console.warn(`Fetching ${name} into ${folder}`);
  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(`${folder}-draft-`);
  try {
    cpSync(join(PINNED, name), draft, { recursive: true });
    const install = "npm ci --prefix . --include=optional --ignore-scripts --no-audit --no-fund --loglevel=error";
    execSync(install, { cwd: draft, env, stdio: ["ignore", "ignore", "inherit"] });
    // The binaries are optional packages, so npm says nothing when it cannot get one.
    if (
      !listFolder(join(draft, "node_modules")).some(
        (entry) => entry.includes("opencode") && listFolder(join(draft, "node_modules", entry)).length > 0,
      )
    )
      throw new Error(`npm fetched no ${name} for ${process.platform} ${process.arch}. See test/pinned/${name}.`);
    renameSync(draft, folder);
  } catch (error) {
    // Another process may have been first.
    if (!existsSync(folder)) throw error;
  } finally {
    remove(draft);
  }
  return join(folder, "node_modules");
}

/** With SQUAD_OLDEST set, opencode 1 is the oldest that package.json allows. Of opencode 2, that is the pinned one. */
export function hostBinary(version: 1 | 2): string {
  const name = version === 1 && env.SQUAD_OLDEST ? "opencode1-oldest" : `opencode${version}`;
  const platformPackage = `${version === 1 ? "opencode" : "@opencode/cli"}-${process.platform}-${process.arch}`;
  return join(fetchPinned(name), platformPackage, "bin", "opencode");
}
