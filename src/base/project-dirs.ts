import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, relative, resolve } from "node:path";
import { ancestorsOf, isInside, realPath } from "./files.ts";
import { adoptDesktopState, stateHome, xdg } from "./state-home.ts";
import { keyOf, slugOf } from "./text.ts";

export { stateHome, xdg };

/** Set for every command that an agent or a check runs, so that the CLI can refuse to sign there. */
export const AGENT_VARIABLE = "OPENCODE_SQUAD_AGENT";

export const REDACTED = "[squad: key hidden]";

/** The user's project, or a job's copy of it. */
export interface Folder {
  /** The folder that opencode was opened in. Checks run there. */
  dir: string;
  /** The worktree around it, or the folder itself outside git. */
  root: string;
}

/** Where things are, for one project folder, which holds `.boards/`. */
export interface ProjectDirs extends Folder {
  /** What belongs to this machine, per worktree. */
  state: string;
  /** opencode's global config folder. */
  config: string;
  /** Provider keys from the settings, which `hideKeys` hides. */
  keys: Set<string>;
}

export const holdsHome = (folder: string): boolean => isInside(folder, realPath(homedir()));

export function locate(folder: string): ProjectDirs {
  const dir = realPath(resolve(folder));
  const worktree = ancestorsOf(dir).find((above) => existsSync(join(above, ".git")));
  // A repository of dotfiles does not make the home folder a project.
  const root = worktree && !holdsHome(worktree) ? worktree : dir;
  const state = join(stateHome(), `${slugOf(basename(root))}-${keyOf(root)}`);
  adoptDesktopState(state);
  const config = join(xdg("XDG_CONFIG_HOME", ".config"), "opencode");
  return { dir, root, state, config, keys: new Set() };
}

/** opencode's config folders that hold for every project, weakest first. */
export const globalFolders = ({ config }: ProjectDirs): string[] => [
  ...new Set([config, resolve(process.env.OPENCODE_CONFIG_DIR || config)]),
];

/** The project folder and those above it within its worktree, nearest first. */
export const projectFolders = ({ dir, root }: ProjectDirs): string[] =>
  ancestorsOf(dir).filter((folder) => isInside(root, folder));

/** The same file in another copy of the project. One outside it stays as it is. */
export const counterpartOf = (file: string, from: Folder, to: Folder): string =>
  isInside(from.root, file) ? join(to.root, relative(from.root, file)) : file;

/** Call before the first write: everything below is then readable by the user alone. */
export function createStateFolder(dirs: ProjectDirs): void {
  mkdirSync(dirs.state, { recursive: true, mode: 0o700 });
}

export const hideKeys = (dirs: ProjectDirs, text: string): string =>
  [...dirs.keys].reduce((rest, key) => rest.replaceAll(key, REDACTED), text);
