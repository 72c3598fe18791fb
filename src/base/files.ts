import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** A missing file is an answer; any other failure is not, and is thrown. */
export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export const readBytes = (path: string): Buffer | undefined => unlessMissing(() => fs.readFileSync(path));

/** UTF-8 without its byte order mark. */
export function readText(path: string): string | undefined {
  const bytes = readBytes(path);
  return bytes && new TextDecoder().decode(bytes);
}

export function parseJson<T>(text: string | undefined): T | undefined {
  try {
    return text ? (JSON.parse(text) as T) : undefined;
  } catch {
    return undefined;
  }
}

/** For the plugin's own small records, where one torn by a power cut counts as absent. */
export const readJson = <T>(path: string): T | undefined => parseJson<T>(readText(path));

export const readRecords = <T>(path: string): T[] =>
  (readText(path) ?? "").split("\n").flatMap((line) => parseJson<T>(line) ?? []);

export const listFolder = (path: string): string[] => unlessMissing(() => fs.readdirSync(path)) ?? [];

export const statOf = (path: string): fs.Stats | undefined =>
  unlessMissing(() => fs.lstatSync(path, { throwIfNoEntry: false }));

/** For paths that are only candidates, and may be too long, unreadable or a loop of links. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Differs once the file has been touched. Empty where there is none. */
export function stampOf(file: string): string {
  const stat = attempt(() => statOf(file));
  return stat ? `${stat.ino} ${stat.size} ${stat.ctimeMs}` : "";
}

export const isReadable = (path: string): boolean =>
  attempt(() => fs.accessSync(path, fs.constants.R_OK) ?? true) ?? false;

export const remove = (path: string): void => fs.rmSync(path, { recursive: true, force: true });

/** Makes the parent folder only when the write finds it missing, which keeps the usual case to one call. */
export function withFolder(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
    fs.mkdirSync(dirname(path), { recursive: true });
    write();
  }
}

/** A reader sees the old file or the new one, never a part. A `durable` write also survives a power cut. */
export function writeWhole(path: string, data: string | Buffer, { durable = false, mode = 0o666 } = {}): void {
  const temporary = join(dirname(path), `.${randomUUID()}.tmp`);
  try {
    withFolder(path, () => fs.writeFileSync(temporary, data, { flush: durable, mode }));
    fs.renameSync(temporary, path);
    if (durable && process.platform !== "win32") syncFolder(dirname(path));
  } catch (error) {
    remove(temporary);
    throw error;
  }
}

function syncFolder(folder: string): void {
  const handle = fs.openSync(folder, "r");
  try {
    fs.fsyncSync(handle);
  } finally {
    fs.closeSync(handle);
  }
}

export const writeJson = (path: string, value: unknown, options?: { mode: number }): void =>
  writeWhole(path, JSON.stringify(value), options);

/** The line break comes first, so that a torn record cannot spoil the one after it. */
export const appendRecord = (path: string, value: unknown): void =>
  withFolder(path, () => fs.appendFileSync(path, `\n${JSON.stringify(value)}`));

/** Where a write to this path would land, through links, also dangling ones, and folders not yet made. */
export function realPath(path: string): string {
  const real = unlessMissing(() => fs.realpathSync.native(path));
  if (real) return real;
  if (dirname(path) === path) return path;
  const parent = realPath(dirname(path));
  return statOf(path)?.isSymbolicLink()
    ? realPath(resolve(parent, fs.readlinkSync(path)))
    : join(parent, basename(path));
}

/** With forward slashes on every system. */
export const relativePath = (from: string, to: string): string => relative(from, to).split(sep).join("/");

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The folder and those above it, nearest first. */
export const ancestorsOf = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...ancestorsOf(dirname(folder))];

/** Removes the entries of a folder that nothing has written to for a month. */
export function pruneFolder(folder: string, nowMs = Date.now()): void {
  const cutoffMs = nowMs - 30 * 24 * 3600_000;
  for (const name of listFolder(folder)) {
    if ((statOf(join(folder, name))?.mtimeMs ?? cutoffMs) < cutoffMs) remove(join(folder, name));
  }
}
