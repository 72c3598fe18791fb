import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readBytes, realPath, relativePath, remove, statOf, withFolder } from "../base/files.ts";
import { clearAbandoned, HEARTBEAT_MS, holderOf } from "../base/lock.ts";
import type { Place } from "../base/place.ts";
import { keepDisplaced } from "../store/boards-folder.ts";
import { statePath } from "../store/paths.ts";
import type { Protected } from "./protected.ts";

/** By path, in base64. `null` stands for no file. */
export type Contents = Record<string, string | null>;

export const contentOf = (file: string): string | null =>
  (statOf(realPath(file))?.isFile() ? readBytes(file)?.toString("base64") : undefined) ?? null;

export const watchFolder = (place: Place): string => statePath(place, "watch");

export const told = (name: string, kept?: string): string =>
  `${name}${kept ? ` (the changed version is kept in ${kept})` : ""}`;

export function putBack(place: Place, files: string[], before: Contents): string[] {
  return files.flatMap((file) => {
    const [was = null, now] = [before[file], contentOf(file)];
    if (was === now) return [];
    // It may have been the user, saving at that very moment, so nothing is thrown away.
    const kept = now === null ? undefined : keepDisplaced(place, file, Buffer.from(now, "base64"));
    if (was === null) remove(file);
    else withFolder(file, () => writeFileSync(file, was, "base64"));
    return told(relativePath(place.dir, file), kept);
  });
}

/** Finishes the watch of a host that was killed during a command. What changed after its death is the user's. */
export function recoverWatches(place: Place, guarded: Protected): string[] {
  return listFolder(watchFolder(place)).flatMap((name) => {
    const lock = join(watchFolder(place), name);
    const holder = holderOf<{ dir: string; before: Contents }>(lock);
    if (!holder?.note || holder.alive || holder.note.dir !== place.dir) return [];
    const { before } = holder.note;
    const inTime = (file: string): boolean =>
      (statOf(realPath(file))?.ctimeMs ?? Number.POSITIVE_INFINITY) <= holder.seenAtMs + 2 * HEARTBEAT_MS;
    const restored = putBack(
      place,
      [...new Set([...Object.keys(before), ...guarded.squadFiles()])].filter(inTime),
      before,
    );
    clearAbandoned(lock);
    return restored;
  });
}
