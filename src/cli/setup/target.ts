import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { locate, type Place } from "../../base/place.ts";
import { type ConfigKind, configKinds, PROJECT_MARKS, type Scope } from "../../config/opencode-files.ts";
import type { Args } from "../args.ts";
import { NAME } from "../package.ts";
import { nearestPlace } from "../place.ts";
import { UsageError } from "../terminal.ts";

/** Where one install lives. */
export interface Target {
  scope: Scope;
  place: Place;
  /** The folder of the copy that the entry loads. */
  copy: string;
  kinds: ConfigKind[];
}

// Not in `.opencode/`: opencode 1 installs packages into that folder once it exists, and ignores each package.json in it.
const PROJECT_COPY = `.${NAME}`;

export function projectPlace(dir?: string): Place {
  if (dir === undefined) {
    const isProject = (place: Place): boolean =>
      [PROJECT_COPY, ...PROJECT_MARKS].some((name) => existsSync(join(place.dir, name)));
    return nearestPlace(isProject) ?? locate(locate(".").root);
  }
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${resolve(dir)} is not a folder.`);
  return locate(dir);
}

export function targetFor(scope: Scope, place: Place): Target {
  const copy = scope === "global" ? join(place.config, NAME) : join(place.dir, PROJECT_COPY);
  return { scope, place, copy, kinds: configKinds(scope, place) };
}

/** Nothing, where the command line names no scope. */
export function namedTarget(args: Args): Target | undefined {
  if (args.global && args.project) throw new UsageError("Give --global or --project, not both.");
  if (args.target !== undefined && !args.project) throw new UsageError("A folder goes with --project.");
  if (args.global) return targetFor("global", locate("."));
  return args.project ? targetFor("project", projectPlace(args.target)) : undefined;
}
