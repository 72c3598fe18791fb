import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { locate, type ProjectDirs } from "../../base/project-dirs.ts";
import { type ConfigKind, configKinds, PROJECT_MARKS, type Scope } from "../../config/opencode-files.ts";
import type { Args } from "../args.ts";
import { nearestProject } from "../nearest-project.ts";
import { NAME } from "../package.ts";
import { UsageError } from "../terminal.ts";

/** Where one install lives. */
export interface Target {
  scope: Scope;
  dirs: ProjectDirs;
  /** The folder of the copy that the entry loads. */
  copy: string;
  kinds: ConfigKind[];
}

// Not in `.opencode/`: opencode 1 installs packages into that folder once it exists, and ignores each package.json in it.
const PROJECT_COPY = `.${NAME}`;

export function projectPlace(dir?: string): ProjectDirs {
  if (dir === undefined) {
    const isProject = (dirs: ProjectDirs): boolean =>
      [PROJECT_COPY, ...PROJECT_MARKS].some((name) => existsSync(join(dirs.dir, name)));
    return nearestProject(isProject) ?? locate(locate(".").root);
  }
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${resolve(dir)} is not a folder.`);
  return locate(dir);
}

export function targetFor(scope: Scope, dirs: ProjectDirs): Target {
  const copy = scope === "global" ? join(dirs.config, NAME) : join(dirs.dir, PROJECT_COPY);
  return { scope, dirs, copy, kinds: configKinds(scope, dirs) };
}

/** Nothing, where the command line names no scope. */
export function namedTarget(args: Args): Target | undefined {
  if (args.global && args.project) throw new UsageError("Give --global or --project, not both.");
  if (args.target !== undefined && !args.project) throw new UsageError("A folder goes with --project.");
  if (args.global) return targetFor("global", locate("."));
  return args.project ? targetFor("project", projectPlace(args.target)) : undefined;
}
