// Finds the user's config that a fault comes from. The hosts say what they merged, not where each value stood.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { findNodeAtLocation } from "jsonc-parser";
import { readText, realPath } from "../../base/files.ts";
import type { ProjectDirs } from "../../base/project-dirs.ts";
import { configFiles, opencode1Config } from "../../config/opencode-files.ts";
import { ownAgents } from "../../config/roles/replaced.ts";
import { readJsonc } from "../setup/changes.ts";
import type { Jsonc } from "../setup/jsonc.ts";

/** The strongest that passes the test. Where none does, the global one is the likeliest. */
export function configWhere(dirs: ProjectDirs, test: (config: Jsonc) => unknown): string {
  const { read, fresh } = opencode1Config("global", dirs);
  return configFiles(dirs).findLast((file) => test(readJsonc(file))) ?? read.findLast(existsSync) ?? fresh;
}

/** The file that sets one of these keys of an agent, in either host's spelling. */
export const configOfAgent = (dirs: ProjectDirs, name: string, keys: string[]): string =>
  configWhere(dirs, ({ root }) =>
    ["agent", "agents"].some((group) => keys.some((key) => root && findNodeAtLocation(root, [group, name, key]))),
  );

/** The Markdown file in which the user defines an agent of this name. */
export const agentFile = (dirs: ProjectDirs, name: string): string | undefined =>
  ownAgents(dirs).findLast((agent) => agent.name === name && agent.file.endsWith(".md"))?.file;

/** The configs that take in this file with `{file:…}`. opencode does not start once it is gone. */
export const configsNaming = (dirs: ProjectDirs, file: string): string[] =>
  configFiles(dirs).filter((config) =>
    [...(readText(config) ?? "").matchAll(/\{file:([^}]+)\}/g)].some(
      ([, path = ""]) => realPath(resolve(dirname(config), path.replace(/^~(?=\/)/, homedir))) === realPath(file),
    ),
  );
