import { spawnSync } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { listFolder, readText } from "../base/files.ts";
import { holderOf, type Release, waitForLock } from "../base/lock.ts";
import { createStateFolder, type ProjectDirs } from "../base/project-dirs.ts";
import { clip, keyOf } from "../base/text.ts";
import { statePath } from "../store/paths.ts";

export interface Author {
  session: string | null;
  agent: string;
  tool: string;
  note: string;
  /** Of a command: who ran it. Several where commands overlapped. */
  ranBy?: { session: string; agent: string }[];
  /** Set for a developer outside a job: the conversation whose small change it is, and the session that made it. */
  owner?: { root: string; session: string };
}

/** A tool call that may be changing files. It is a lock on disk, so other hosts, and the one after a crash, know of it. */
export interface Running extends Author {
  /** For an edit. A shell may change any file. */
  path?: string;
  /** Whether a role of the squad runs it. */
  byRole?: boolean;
  /** It runs in a workspace, so no change in the user's folder is its own. */
  inWorkspace?: boolean;
  /** The files that a command's line names to write. */
  named?: string[];
}

export type RunningNow = Running & { file: string; alive: boolean; outlives: boolean };

export const USER: Author = { session: null, agent: "user", tool: "editor", note: "Changed outside any tool call" };

export const commandAuthor = (command: string, by?: { session: string; agent: string }): Author => ({
  session: by?.session ?? null,
  ranBy: by && [by],
  agent: "unattributed",
  tool: "bash",
  note: command.slice(0, 2000),
});

export const editLockFile = (dirs: ProjectDirs, path: string): string =>
  statePath(dirs, "running", `edit-${keyOf(path)}`);
export const shellLockFile = (dirs: ProjectDirs, call: string): string =>
  statePath(dirs, "running", `shell-${keyOf(call)}`);

/** Set in an agent's shell, so that a command can be found after its host has died. */
export const markOf = (session: string): Record<string, string> => ({ OPENCODE_SQUAD_SESSION: keyOf(session) });

const hasProcess = (session: string): boolean =>
  Boolean(
    spawnSync("ps", ["axeww"], { encoding: "latin1", maxBuffer: 2 ** 28 }).stdout?.includes(
      `OPENCODE_SQUAD_SESSION=${keyOf(session)}`,
    ),
  );

export function runningCalls(dirs: ProjectDirs): RunningNow[] {
  return listFolder(statePath(dirs, "running")).flatMap((name) => {
    const file = statePath(dirs, "running", name);
    const holder = holderOf<Running>(file);
    if (!holder?.note) return [];
    const { note, alive } = holder;
    return {
      ...note,
      file,
      alive,
      outlives: !alive && !note.path && note.session !== null && hasProcess(note.session),
    };
  });
}

const roleShellIsRunning = (dirs: ProjectDirs): boolean =>
  runningCalls(dirs).some((call) => (call.alive || call.outlives) && call.byRole && !call.path);

export const roleShellRanSince = (dirs: ProjectDirs, sinceMs: number): boolean =>
  roleShellIsRunning(dirs) || Number(readText(statePath(dirs, "commandEnded"))) >= sinceMs;

/** Keeps roles from starting commands, and waits for those that run. Gives nothing if the signal fires first. */
export async function holdCommands(dirs: ProjectDirs, signal: AbortSignal): Promise<Release | undefined> {
  createStateFolder(dirs);
  const release = await waitForLock(statePath(dirs, "commandsLock"), signal);
  while (roleShellIsRunning(dirs) && !signal.aborted) await delay(25);
  if (!signal.aborted) return release;
  release?.();
  return undefined;
}

/** The folder is looked at before and after each command, so a change found now is of a call that runs, or the user's. */
export function authorOf(path: string, calls: RunningNow[]): Author {
  const here = calls.filter((call) => !call.inWorkspace);
  const edit = here.find((call) => call.path === path);
  const commands = here.filter((call) => !call.path);
  const naming = commands.filter((call) => call.named?.includes(path));
  const suspects = naming.length > 0 ? naming : commands;
  const [first] = suspects;
  if (edit || !first) return edit ?? USER;
  const notes = suspects.map(
    ({ note, alive }) => (alive ? "" : "You, or this command of a killed host: ") + clip(note, 180 / suspects.length),
  );
  const ranBy = suspects.flatMap((call) => call.ranBy ?? []);
  const isSole = suspects.every(({ session }) => session === first.session);
  return {
    ...first,
    session: isSole ? first.session : null,
    ranBy,
    note: notes.join(" OR "),
    owner: suspects.find(({ owner }) => owner)?.owner,
  };
}
