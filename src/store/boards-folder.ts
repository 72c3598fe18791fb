import { cpSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { remove, writeWhole } from "../base/files.ts";
import { exclusively } from "../base/lock.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { keyOf } from "../base/text.ts";
import { boardsAside, statePath } from "./paths.ts";

export const BOARDS = ".boards";

export const boardsFolder = (dirs: ProjectDirs): string => join(dirs.dir, BOARDS);

/** Version 0.1.0 moved the boards away during some commands, and left them there if it was killed. */
export function migrateBoardsAside(dirs: ProjectDirs): void {
  if (!existsSync(boardsAside(dirs))) return;
  exclusively(`${boardsAside(dirs)}.lock`, () => {
    if (existsSync(boardsAside(dirs))) cpSync(boardsAside(dirs), boardsFolder(dirs), { recursive: true });
    remove(boardsAside(dirs));
  });
}

/** Saves what is about to be overwritten, and says where. */
export function keepDisplaced(dirs: ProjectDirs, file: string, content: Buffer | string): string {
  const kept = statePath(dirs, "displaced", `${Date.now()}-${keyOf(file).slice(0, 6)}-${basename(file)}`);
  writeWhole(kept, content, { mode: 0o600 });
  return kept;
}

/** The boards repeat the code's words. ripgrep, and so a host's search, obeys this file, and git does not. */
export function hideBoardsFromSearches(dirs: ProjectDirs): void {
  const file = join(boardsFolder(dirs), ".ignore");
  if (!existsSync(file)) writeWhole(file, "*\n");
}
