import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { ancestorsOf, isInside, realPath } from "./files.ts";
import { keyOf, slugOf } from "./text.ts";

/** Set for every command that an agent or a check runs, so that the CLI can refuse to sign there. */
export const AGENT_VARIABLE = "OPENCODE_SQUAD_AGENT";

export const REDACTED = "[squad: key hidden]";

/** Where things are, for one project folder. */
export interface Place {
  /** The folder that opencode was opened in: it holds `.boards/`, and checks run there. */
  dir: string;
  /** The worktree around it, or the folder itself outside git. */
  root: string;
  /** What belongs to this machine, per worktree. */
  state: string;
  /** The part of it for this folder. A worktree can hold several projects, each with boards of its own. */
  projectState: string;
  /** Check output and whole diffs, which roles may read. */
  output: string;
  /** opencode's global config folder. */
  config: string;
  /** Provider keys from the settings, which `redact` hides. */
  keys: Set<string>;
}

export const xdg = (variable: string, ...fallback: string[]): string =>
  process.env[variable] || join(homedir(), ...fallback);

export const holdsHome = (folder: string): boolean => isInside(folder, realPath(homedir()));

export const stateHome = (): string => join(xdg("XDG_STATE_HOME", ".local", "state"), "opencode-squad");

export function locate(folder: string): Place {
  const dir = realPath(resolve(folder));
  const worktree = ancestorsOf(dir).find((above) => existsSync(join(above, ".git")));
  // A repository of dotfiles does not make the home folder a project.
  const root = worktree && !holdsHome(worktree) ? worktree : dir;
  const state = join(stateHome(), `${slugOf(basename(root))}-${keyOf(root)}`);
  const config = join(xdg("XDG_CONFIG_HOME", ".config"), "opencode");
  const projectState = join(state, "projects", keyOf(dir));
  return { dir, root, state, projectState, output: join(state, "output"), config, keys: new Set() };
}

/** The project folder and those above it within its worktree, nearest first. */
export const projectFolders = ({ dir, root }: Place): string[] =>
  ancestorsOf(dir).filter((folder) => isInside(root, folder));

/** Call before the first write: everything below is then readable by the user alone. */
export function createStateFolder(place: Place): void {
  mkdirSync(place.state, { recursive: true, mode: 0o700 });
}

export const redact = (place: Place, text: string): string =>
  [...place.keys].reduce((rest, key) => rest.replaceAll(key, REDACTED), text);
