import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type ProjectDirs, projectFolders } from "../base/project-dirs.ts";

export type Scope = "global" | "project";

/** The first is opencode 2's own, and opencode 1 passes over it. Both hosts read the second. */
export const PLUGIN_LISTS = ["plugins", "plugin"] as const;
export type ListKey = (typeof PLUGIN_LISTS)[number];

/** The files of one kind in which a host looks for its plugins. Each list of files is weakest first. */
export interface ConfigKind {
  /** All that the host reads in this scope. */
  read: string[];
  /** Of these, the host takes only the last list that it finds. The lists of all others add up. */
  rivals: string[];
  /** Where a new entry belongs. */
  preferred: string[];
  /** The file to make where none of those exists. */
  fresh: string;
  /** The lists that the host reads. A new entry goes into the first. */
  lists: readonly [ListKey, ...ListKey[]];
  /** Without this key, opencode 1 rewrites the file to add it. */
  schema: string;
}

const both = (folder: string, name: string): string[] =>
  [`${name}.json`, `${name}.jsonc`].map((file) => join(folder, file));

/** As opencode 1.19.5 looks them up. `named` is the file that a variable adds. */
function lookUp(scope: Scope, dirs: ProjectDirs, name: string, named: string | undefined, older: string[]) {
  if (scope === "project") {
    const read = [...both(dirs.dir, name), ...both(join(dirs.dir, ".opencode"), name)];
    return { read, rivals: [], preferred: read, fresh: join(dirs.dir, `${name}.json`) };
  }
  const extraFolder = process.env.OPENCODE_CONFIG_DIR;
  const usual = [...older.map((file) => join(dirs.config, file)), ...both(dirs.config, name)];
  const extra = [...(named ? [resolve(named)] : []), ...(extraFolder ? both(resolve(extraFolder), name) : [])];
  return {
    read: [...new Set([...usual, ...extra])],
    rivals: usual.filter((file) => !extra.includes(file)),
    preferred: extra.length > 0 ? extra : both(dirs.config, name),
    fresh: extra[0] ?? join(dirs.config, `${name}.json`),
  };
}

const SCHEMA = "https://opencode.ai/config.json";

export const opencode1Config = (scope: Scope, dirs: ProjectDirs): ConfigKind => ({
  ...lookUp(scope, dirs, "opencode", process.env.OPENCODE_CONFIG, ["config.json"]),
  lists: ["plugin"],
  schema: SCHEMA,
});

/** Every kind of config that needs an entry for the plugin. An entry made for one may serve the next. */
export const configKinds = (scope: Scope, dirs: ProjectDirs): ConfigKind[] => [
  opencode1Config(scope, dirs),
  // opencode 2 (2.2.5) reads no `config.json`. An entry in its own list hides none of that file's from opencode 1.
  {
    ...lookUp(scope, dirs, "opencode", process.env.OPENCODE_CONFIG, []),
    rivals: [],
    lists: PLUGIN_LISTS,
    schema: SCHEMA,
  },
  // Only here does opencode 1 look for the sidebar. The lists of all these files add up.
  {
    ...lookUp(scope, dirs, "tui", process.env.OPENCODE_TUI_CONFIG, []),
    rivals: [],
    lists: ["plugin"],
    schema: "https://opencode.ai/tui.json",
  },
];

/** A folder that holds one of these is a project of the host's. */
export const PROJECT_MARKS = ["opencode.json", "opencode.jsonc", ".opencode"];

/** Those that exist, weakest first. */
export function configFiles(dirs: ProjectDirs): string[] {
  const folders = projectFolders(dirs).reverse();
  const inProject = folders.flatMap((dir) => configKinds("project", { ...dirs, dir }));
  return [...new Set([...configKinds("global", dirs), ...inProject].flatMap(({ read }) => read))].filter(existsSync);
}
