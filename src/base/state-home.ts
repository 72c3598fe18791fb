/** One user has one state folder, whichever client runs the squad. */
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cpSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { attempt, codeOf, listFolder, readJson, statOf, writeJson, writeWhole } from "./files.ts";
import { exclusively } from "./lock.ts";

const NAME = "opencode-squad";

/** opencode's desktop app points XDG_STATE_HOME at its own data folder, which has one of these names. */
const DESKTOP_APPS = ["ai.opencode.desktop", "ai.opencode.desktop.beta", "ai.opencode.desktop.dev"];

/** What two states of a worktree can share, and how many folders down they may be joined without mixing two jobs. */
const JOINED = {
  repository: 4,
  workspaces: 1,
  projects: 3,
  agents: 2,
  inbox: 2,
  messages: 2,
  conversations: 1,
  displaced: 1,
  output: 1,
};

const LEFT_OVER = ".before-merge";

export const xdg = (variable: string, ...fallback: string[]): string =>
  process.env[variable] || join(homedir(), ...fallback);

const usualHome = (): string => join(homedir(), ".local", "state", NAME);

const isSetByDesktop = (): boolean => DESKTOP_APPS.includes(basename(process.env.XDG_STATE_HOME ?? ""));

let setByShell: string | undefined;

/** The app also overwrites what the user's start-up files have set, and their terminals go by that. */
function askLoginShell(): string {
  const { XDG_STATE_HOME, ...env } = process.env;
  if (!env.SHELL || process.platform === "win32") return "";
  // Detached, so that an interactive shell cannot take over a terminal.
  const options = { env, encoding: "utf8", timeout: 5000, killSignal: "SIGKILL", detached: true } as const;
  return (
    /^XDG_STATE_HOME=(\/.*)/m.exec(spawnSync(env.SHELL, ["-i", "-l", "-c", "env"], options).stdout ?? "")?.[1] ?? ""
  );
}

export function stateHome(): string {
  if (isSetByDesktop()) setByShell ??= askLoginShell();
  const chosen = isSetByDesktop() ? setByShell : process.env.XDG_STATE_HOME;
  return chosen ? join(chosen, NAME) : usualHome();
}

/** Where earlier versions kept their state under the desktop app. */
function desktopHomes(): string[] {
  if (isSetByDesktop()) return [join(xdg("XDG_STATE_HOME"), NAME)];
  // A folder that was chosen on purpose may be for one run alone, and must swallow nothing.
  if (stateHome() !== usualHome()) return [];
  const byPlatform: Record<string, string> = {
    darwin: join(homedir(), "Library", "Application Support"),
    win32: xdg("APPDATA", "AppData", "Roaming"),
  };
  return DESKTOP_APPS.map((app) => join(byPlatform[process.platform] ?? xdg("XDG_CONFIG_HOME", ".config"), app, NAME));
}

/** To another disk it is copied, and gets its name once it is whole. */
function move(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
    const draft = join(dirname(to), `.${randomUUID()}.tmp`);
    cpSync(from, draft, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    renameSync(draft, to);
  }
}

function moveMissing(from: string, to: string, depth: number): void {
  const [source, target] = [statOf(from), statOf(to)];
  if (source && !target) move(from, to);
  else if (depth > 0) for (const name of listFolder(from)) moveMissing(join(from, name), join(to, name), depth - 1);
}

const isFolder = (path: string): boolean => statOf(path)?.isDirectory() ?? false;

/** What the desktop app still holds apart of this worktree's state. */
export const desktopStates = (state: string): string[] =>
  desktopHomes()
    .map((home) => join(home, basename(state)))
    .filter(isFolder);

/** Of two records for one file, the one about its later state holds. */
function adoptDistrust(from: string, to: string): void {
  const read = (path: string) => Object.entries(readJson<Record<string, { stamp: string }>>(path) ?? {});
  const timeOf = ([file, { stamp }]: [string, { stamp: string }]): number =>
    Number.parseFloat(stamp) || (statOf(file) ? 0 : Number.MAX_VALUE);
  const records = [...read(from), ...read(to)].sort((a, b) => timeOf(a) - timeOf(b));
  writeJson(to, Object.fromEntries(records), { mode: 0o600 });
  renameSync(from, from + LEFT_OVER);
}

/** Deletes nothing. A link stays behind, since workspaces and the host's sessions hold the old paths. */
function adopt(old: string, state: string): void {
  if (!isFolder(old)) return;
  moveMissing(old, state, 0);
  for (const [part, depth] of Object.entries(JOINED)) moveMissing(join(old, part), join(state, part), depth);
  if (statOf(old)) renameSync(old, old + LEFT_OVER);
  symlinkSync(state, old, "junction");
}

/** A move that fails, as on Windows while a file is open, is tried again the next time, and `doctor` reports it. */
export function adoptDesktopState(state: string): void {
  const home = dirname(state);
  const locked = (name: string, work: () => void): void =>
    attempt(() => {
      mkdirSync(home, { recursive: true, mode: 0o700 });
      exclusively(join(home, `${name}.lock`), work);
    });
  const name = "distrusted.json";
  for (const old of desktopHomes().map((folder) => join(folder, name)))
    if (statOf(old)) locked(name, () => adoptDistrust(old, join(home, name)));
  for (const old of desktopStates(state)) locked("adopting", () => adopt(old, state));
}

/** What the user has not yet been told of a merge. The note stays in the folder that it is about. */
export function takeMergeNotes(state: string): string[] {
  return desktopHomes().flatMap((home) => {
    const folder = join(home, basename(state) + LEFT_OVER);
    if (!isFolder(folder) || statOf(join(folder, "README.txt"))) return [];
    const note = `The desktop app and the terminal now share the squad's state. The app's file history, and any job whose name both had used, could not be merged and stay in ${folder}. Delete it if you need neither.`;
    attempt(() => writeWhole(join(folder, "README.txt"), `${note}\n`));
    return note;
  });
}
