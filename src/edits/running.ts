import { setTimeout as delay } from "node:timers/promises";
import { listFolder, readText } from "../base/files.ts";
import { holderOf, type Release, waitForLock } from "../base/lock.ts";
import { createStateFolder, type Place } from "../base/place.ts";
import { keyOf } from "../base/text.ts";
import { statePath } from "../store/paths.ts";

export interface Author {
  session: string | null;
  agent: string;
  tool: string;
  note: string;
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
}

export type RunningNow = Running & { file: string; alive: boolean };

export const USER: Author = { session: null, agent: "user", tool: "editor", note: "Changed outside any tool call" };

export const commandAuthor = (command: string): Author => ({
  session: null,
  agent: "unattributed",
  tool: "bash",
  note: command.slice(0, 2000),
});

export const editLockFile = (place: Place, path: string): string => statePath(place, "running", `edit-${keyOf(path)}`);
export const shellLockFile = (place: Place, call: string): string =>
  statePath(place, "running", `shell-${keyOf(call)}`);

export function runningCalls(place: Place): RunningNow[] {
  return listFolder(statePath(place, "running")).flatMap((name) => {
    const file = statePath(place, "running", name);
    const holder = holderOf<Running>(file);
    return holder?.note ? { ...holder.note, file, alive: holder.alive } : [];
  });
}

export const roleShellIsRunning = (place: Place): boolean =>
  runningCalls(place).some((call) => call.alive && call.byRole && !call.path);

export const roleShellRanSince = (place: Place, sinceMs: number): boolean =>
  roleShellIsRunning(place) || Number(readText(statePath(place, "commandEnded"))) >= sinceMs;

/** Keeps roles from starting commands, and waits for those that run. Gives nothing if the signal fires first. */
export async function holdCommands(place: Place, signal: AbortSignal): Promise<Release | undefined> {
  createStateFolder(place);
  const release = await waitForLock(statePath(place, "commandsLock"), signal);
  while (roleShellIsRunning(place) && !signal.aborted) await delay(25);
  if (!signal.aborted) return release;
  release?.();
  return undefined;
}

/** The folder is looked at before and after each command, so a change found now is of a call that runs, or the user's. */
export function authorOf(path: string, calls: RunningNow[]): Author {
  const here = calls.filter((call) => !call.inWorkspace);
  const commands = here.filter((call) => !call.path);
  const [command] = commands;
  const together = command && { ...command, note: commands.map(({ note }) => note).join(" OR ") };
  return here.find((call) => call.path === path) ?? together ?? USER;
}
