// Finds the user's config that a fault comes from. The hosts say what they merged, not where each value stood.
import { existsSync } from "node:fs";
import { findNodeAtLocation } from "jsonc-parser";
import type { Place } from "../../base/place.ts";
import { projectFolders } from "../../base/place.ts";
import { configKinds, opencode1Config } from "../../hosts/config-files.ts";
import { readJsonc } from "../setup/changes.ts";
import type { Jsonc } from "../setup/jsonc.ts";

/** Weakest first. */
export function configFiles(place: Place): string[] {
  const folders = projectFolders(place);
  const inProject = folders.reverse().flatMap((dir) => configKinds("project", { ...place, dir }));
  return [...new Set([...configKinds("global", place), ...inProject].flatMap(({ read }) => read))].filter(existsSync);
}

/** The strongest that passes the test. Where none does, the global one is the likeliest. */
export function configWhere(place: Place, test: (config: Jsonc) => unknown): string {
  const { read, fresh } = opencode1Config("global", place);
  return configFiles(place).findLast((file) => test(readJsonc(file))) ?? read.findLast(existsSync) ?? fresh;
}

/** The file that sets one of these keys of an agent, in either host's spelling. */
export const configOfAgent = (place: Place, name: string, keys: string[]): string =>
  configWhere(place, ({ root }) =>
    ["agent", "agents"].some((group) => keys.some((key) => root && findNodeAtLocation(root, [group, name, key]))),
  );
