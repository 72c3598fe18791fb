import { dirname, join } from "node:path";
import { ancestorsOf, listFolder, relativePath, statOf } from "../base/files.ts";
import { HEARTBEAT_MS, holderOf } from "../base/lock.ts";
import type { Place } from "../base/place.ts";
import { keyOf } from "../base/text.ts";
import { statePath } from "../store/paths.ts";
import { claims } from "../workflow/waves.ts";

/** The job or small change that a tool call works for. */
export interface Owner {
  trail: string;
  piece: string;
  /** The stage's `files`, to tell apart the changes of shells that run at once. */
  files?: string[];
}

export interface Author {
  session: string | null;
  agent: string;
  tool: string;
  note: string;
  owner?: Owner;
}

/** A tool call that may be changing files. It is a lock on disk, so other hosts, and the one after a crash, know of it. */
export interface Running extends Author {
  /** For an edit. A shell may change any file. */
  path?: string;
  sinceMs: number;
  /** Whether a role of the squad runs it. */
  byRole?: boolean;
}

export type RunningNow = Running & { file: string; alive: boolean; untilMs: number };

export const USER: Author = { session: null, agent: "user", tool: "editor", note: "Changed outside any tool call" };

const folderOf = (place: Place): string => statePath(place, "running");

export const editLockFile = (place: Place, path: string): string => join(folderOf(place), `edit-${keyOf(path)}`);
export const shellLockFile = (place: Place, call: string): string => join(folderOf(place), `shell-${keyOf(call)}`);

export function runningCalls(place: Place): RunningNow[] {
  return listFolder(folderOf(place)).flatMap((name) => {
    const file = join(folderOf(place), name);
    const holder = holderOf<Running>(file);
    if (!holder?.note) return [];
    const untilMs = holder.alive ? Number.POSITIVE_INFINITY : holder.seenAtMs + 2 * HEARTBEAT_MS;
    return { ...holder.note, file, alive: holder.alive, untilMs };
  });
}

export const roleShellIsRunning = (place: Place): boolean =>
  runningCalls(place).some((call) => call.alive && call.byRole && !call.path);

/** When a path last changed. For one that is gone, the folder that held it tells. */
export function changedAtMs(place: Place, path: string): number {
  const file = join(place.root, path);
  return statOf(file)?.ctimeMs ?? ancestorsOf(dirname(file)).map(statOf).find(Boolean)?.ctimeMs ?? 0;
}

/** File times come from a clock that ticks coarsely, and may lag the process's by this much. */
export const FILE_CLOCK_LAG_MS = 10;

/** A change belongs to the call that was running when it was made, and to the user if none was. */
export function blame(place: Place, path: string, calls: RunningNow[], first?: string): Author {
  const atMs = changedAtMs(place, path);
  const during = calls.filter(
    (call) => (call.path ?? path) === path && call.sinceMs - FILE_CLOCK_LAG_MS <= atMs && atMs <= call.untilMs,
  );
  const inProject = relativePath(place.dir, join(place.root, path));
  return (
    during.find((call) => call.path) ??
    during.find((call) => claims(call.owner?.files ?? [], inProject)) ??
    during.find((call) => call.file === first) ??
    during[0] ??
    USER
  );
}
