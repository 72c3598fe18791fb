import { readdirSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeFileSync } from "atomically";
import { listFolder, readBytes, realPath, statOf, unlessMissing } from "../../base/files.ts";
import { messageOf } from "../../base/text.ts";
import { decodeJsonc, type Jsonc } from "./jsonc.ts";

/** One file's bytes before and after. No bytes means no file. */
export interface Change {
  file: string;
  before?: Buffer;
  after?: Buffer;
}

function naming<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new Error(`${file}: ${messageOf(error).replace(/, \w+ '.*/, "")}`, { cause: error });
  }
}

export const bytesOf = (file: string): Buffer | undefined => naming(file, () => readBytes(file));

export const readJsonc = (file: string): Jsonc => decodeJsonc(file, bytesOf(file));

const same = (a?: Buffer, b?: Buffer): boolean => (a && b ? a.equals(b) : a === b);

/** Nothing, where the file is like that already. */
export function changeTo(file: string, after?: Buffer | string): Change[] {
  const change = { file, before: bytesOf(file), after: after === undefined ? after : Buffer.from(after) };
  return same(change.before, change.after) ? [] : [change];
}

/** Whole or not at all, through a symlink, and with the mode and owner that the file had. */
function put(file: string, bytes?: Buffer): void {
  naming(file, () => (bytes ? writeFileSync(realPath(file), bytes, { timeout: 0 }) : rmSync(file)));
}

/** All of them or none. */
export function applyChanges([change, ...rest]: Change[]): void {
  if (!change) return;
  const { file, before, after } = change;
  if (!same(bytesOf(file), before)) throw new Error(`${file} has just changed. Run this again.`);
  put(file, after);
  try {
    applyChanges(rest);
  } catch (error) {
    put(file, before);
    throw error;
  }
}

export function removeEmptyFolders(folder: string): void {
  const entries = unlessMissing(() => readdirSync(folder, { withFileTypes: true }));
  for (const entry of entries ?? []) if (entry.isDirectory()) removeEmptyFolders(join(folder, entry.name));
  if (statOf(folder)?.isDirectory() && listFolder(folder).length === 0) rmdirSync(folder);
}
