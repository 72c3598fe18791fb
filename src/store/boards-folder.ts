import { cpSync, existsSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import { listFolder, remove, writeWhole } from "../base/files.ts";
import { holderOf, tryLock } from "../base/lock.ts";
import type { Place } from "../base/place.ts";
import { keyOf } from "../base/text.ts";
import { statePath } from "./paths.ts";

export const BOARDS = ".boards";

const asideFolder = (place: Place): string => join(place.projectState, "aside");

export const boardsFolder = (place: Place): string =>
  existsSync(asideFolder(place)) ? asideFolder(place) : join(place.dir, BOARDS);

/** A scaffolder would call this folder empty, were it not for the boards. */
export const holdsOnlyBoards = (place: Place): boolean =>
  listFolder(place.dir).every((name) => name.startsWith(".") || /^(opencode\.jsonc?|readme\.md|license)$/i.test(name));

/** Takes `.boards/` out of a command's sight until the returned function is called. Writes follow it there. */
export function setBoardsAside(place: Place): () => void {
  const [inProject, aside] = [join(place.dir, BOARDS), asideFolder(place)];
  const release = existsSync(inProject) ? tryLock(`${aside}.lock`) : undefined;
  if (!release) return () => {};
  // Copied, since the state folder may be on another disk.
  cpSync(inProject, `${aside}.part`, { recursive: true });
  renameSync(`${aside}.part`, aside);
  remove(inProject);
  return () => {
    release();
    bringBoardsBack(place);
  };
}

/** Also mends a crash that left them aside. */
export function bringBoardsBack(place: Place): void {
  const aside = asideFolder(place);
  if (!existsSync(aside) || holderOf(`${aside}.lock`)?.alive) return;
  cpSync(aside, join(place.dir, BOARDS), { recursive: true });
  remove(aside);
}

/** Saves what is about to be overwritten, and says where. */
export function keepDisplaced(place: Place, file: string, content: Buffer | string): string {
  const kept = statePath(place, "displaced", `${Date.now()}-${keyOf(file).slice(0, 6)}-${basename(file)}`);
  writeWhole(kept, content);
  return kept;
}
