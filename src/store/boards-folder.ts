import { cpSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { remove, writeWhole } from "../base/files.ts";
import { exclusively } from "../base/lock.ts";
import type { Place } from "../base/place.ts";
import { keyOf } from "../base/text.ts";
import { boardsAside, statePath } from "./paths.ts";

export const BOARDS = ".boards";

export const boardsFolder = (place: Place): string => join(place.dir, BOARDS);

/** Version 0.1.0 moved the boards away during some commands, and left them there if it was killed. */
export function migrateBoardsAside(place: Place): void {
  if (!existsSync(boardsAside(place))) return;
  exclusively(`${boardsAside(place)}.lock`, () => {
    if (existsSync(boardsAside(place))) cpSync(boardsAside(place), boardsFolder(place), { recursive: true });
    remove(boardsAside(place));
  });
}

/** Saves what is about to be overwritten, and says where. */
export function keepDisplaced(place: Place, file: string, content: Buffer | string): string {
  const kept = statePath(place, "displaced", `${Date.now()}-${keyOf(file).slice(0, 6)}-${basename(file)}`);
  writeWhole(kept, content, { mode: 0o600 });
  return kept;
}

/** The boards repeat the code's words. ripgrep, and so a host's search, obeys this file, and git does not. */
export function hideBoardsFromSearches(place: Place): void {
  const file = join(boardsFolder(place), ".ignore");
  if (!existsSync(file)) writeWhole(file, "*\n");
}
