import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import ignore from "ignore";
import { codeOf, isInside, listFolder, readText, realPath, statOf } from "../base/files.ts";
import { messageOf } from "../base/text.ts";
import { OWN_CACHE } from "../edits/caches.ts";
import { type Item, inPool, passOver, treeWriter } from "./copy-tree.ts";

export { repointLinks } from "./repoint.ts";

/** For one entry. Single files with one ending, such as `*.mp4`, share the bytes. Dependencies count by number alone. */
const LIMITS = { bytes: 500 * 2 ** 20, files: 20_000, dependencyFiles: 500_000 };

/** Beside the boards, these are caches that would answer for the user's code. Their tools make them again. */
const NEVER_COPIED =
  /\/(\.boards|\.squad-cache|\.(pytest|mypy|ruff)_cache|\.eslintcache|node_modules\/\.(cache|vite))$|\.tsbuildinfo$/;
const OWN_BYTECODE = /^(?!.*\/site-packages\/).*\/__pycache__$/;
const DEPENDENCY_FOLDER = /\/(node_modules|site-packages|vendor|Pods|\.yarn|\.pnpm-store|\.terraform)(\/|$)/;

const holdsDependencies = (path: string, names: string[]): boolean =>
  DEPENDENCY_FOLDER.test(`/${path}`) || names.includes("pyvenv.cfg") || names.includes("conda-meta");

/** A `.git` that is not a folder leads to a repository of the user's. */
const isWanted = (path: string, kind: Item["kind"]): boolean =>
  !NEVER_COPIED.test(`/${path}`) && (kind.isDirectory() ? !OWN_BYTECODE.test(`/${path}`) : basename(path) !== ".git");

interface Entry {
  /** From the root, with no slash at the end. */
  path: string;
  source: string;
  kind: Stats;
  isListed: boolean;
}

/** What there is to copy, or nothing as soon as that proves too much. */
async function listItems(entry: Entry, signal?: AbortSignal): Promise<Item[] | undefined> {
  const items: Item[] = [];
  const seen = { bytes: 0, files: 0, dependencyFiles: 0 };
  const isTooMuch = (): boolean =>
    !entry.isListed &&
    (seen.bytes > LIMITS.bytes || seen.files > LIMITS.files || seen.dependencyFiles > LIMITS.dependencyFiles);

  async function visit(item: Item, below: Item[]): Promise<void> {
    if (isTooMuch()) return;
    if (!item.kind.isDirectory()) {
      const { size } = await fs.lstat(entry.source + item.path);
      seen.bytes += size;
      return void items.push(item);
    }
    const children = await fs.readdir(entry.source + item.path, { withFileTypes: true });
    const names = children.map(({ name }) => name);
    const isDependency = item.isDependency || holdsDependencies(entry.path + item.path, names);
    // Cargo's `target` is marked so, and judges by file times whether it is up to date.
    if (names.includes("CACHEDIR.TAG") && !isDependency && !entry.isListed) return;
    items.push(item);
    seen[isDependency ? "dependencyFiles" : "files"] += children.length;
    for (const kind of children) {
      const path = `${item.path}/${kind.name}`;
      if (isWanted(entry.path + path, kind))
        (isDependency && !kind.isDirectory() ? items : below).push({ path, kind, isDependency });
    }
  }

  for (let level: Item[] = [{ path: "", kind: entry.kind, isDependency: false }]; level.length > 0; ) {
    const below: Item[] = [];
    await inPool(level, signal, (item) => visit(item, below).catch(passOver));
    if (isTooMuch()) return undefined;
    level = below;
  }
  return items;
}

/** A link out of the project is followed where the copy is likely to write through it: to a file, or to a tool's folder. */
async function sourceOf(from: string, path: string): Promise<string> {
  const source = join(from, path);
  const real = await fs.realpath(source).catch(passOver);
  if (!real || isInside(from, real)) return source;
  const names = await fs.readdir(real).catch(passOver);
  const isFollowed = names ? holdsDependencies(path, names) || names.includes("CACHEDIR.TAG") : statOf(real)?.isFile();
  return isFollowed ? real : source;
}

async function readEntries(from: string, to: string, given: string[], signal?: AbortSignal): Promise<Entry[]> {
  const patterns = (readText(join(from, ".worktreeinclude")) ?? "").split(/\r?\n/);
  const listed = ignore().add(patterns);
  const entries = new Map<string, Entry>();

  async function read(path: string): Promise<void> {
    const source = await sourceOf(from, path);
    const kind = await fs.lstat(source);
    if (!isWanted(path, kind) || isInside(source, to)) return;
    const isListed = listed.ignores(kind.isDirectory() ? `${path}/` : path);
    const isListedInPart = !isListed && patterns.some((line) => line.replace(/^\//, "").startsWith(`${path}/`));
    if (isListedInPart && kind.isDirectory()) await readAll((await fs.readdir(source)).map((n) => `${path}/${n}`));
    else entries.set(path, { path, source, kind, isListed });
  }
  const readAll = (paths: string[]): Promise<void> =>
    inPool(paths, signal, (path) => read(path.replace(/\/$/, "")).catch(passOver));

  await readAll(given);
  // Git names a folder that holds only ignored files, and then those files too.
  const isCovered = (path: string): boolean => {
    const parent = dirname(path);
    return parent !== "." && (entries.has(parent) || NEVER_COPIED.test(`/${parent}`) || isCovered(parent));
  };
  return [...entries.values()].filter(({ path, isListed }) => isListed || !isCovered(path));
}

async function copyMissing(from: string, to: string, given: string[], signal?: AbortSignal): Promise<string[]> {
  const staging = join(to, OWN_CACHE, "copying");
  const writeTree = treeWriter({ from, to }, signal);
  const leftOut: string[] = [];

  const entries = await readEntries(from, to, given, signal);
  const files = entries.filter(({ kind }) => !kind.isDirectory());
  const bytesByEnding = new Map<string, number>();
  for (const { path, kind } of files)
    bytesByEnding.set(extname(path), (bytesByEnding.get(extname(path)) ?? 0) + kind.size);
  const isBulk = ({ path, kind, isListed }: Entry): boolean =>
    !isListed && kind.isFile() && extname(path) !== "" && (bytesByEnding.get(extname(path)) ?? 0) > LIMITS.bytes;

  async function copy(entry: Entry): Promise<void> {
    const destination = join(to, entry.path);
    if (statOf(destination) || !isInside(realPath(to), realPath(dirname(destination)))) return;
    const items = isBulk(entry) ? undefined : await listItems(entry, signal);
    if (!items) return void leftOut.push(entry.kind.isDirectory() ? `${entry.path}/` : entry.path);
    // Only a whole entry gets its name, so one that was cut short counts as missing.
    const staged = join(staging, randomUUID());
    try {
      await fs.mkdir(staging, { recursive: true, mode: 0o700 });
      await writeTree(entry.path, entry.source, items, staged);
      if (!statOf(staged) || statOf(destination)) return;
      await fs.mkdir(dirname(destination), { recursive: true });
      await fs.rename(staged, destination);
    } catch (error) {
      // The job's own files have taken the place.
      if (/^E(EXIST|NOTEMPTY|NOTDIR)$/.test(codeOf(error) ?? "")) return;
      throw new Error(`Could not copy ${entry.path} into ${to}: ${messageOf(error)}`, { cause: error });
    }
  }

  const clear = (): Promise<unknown> =>
    Promise.all(
      listFolder(staging).map((name) => fs.rm(join(staging, name), { recursive: true, force: true, maxRetries: 3 })),
    );
  await clear();
  try {
    const folders = entries.filter(({ kind }) => kind.isDirectory());
    for (const entry of folders.sort((a, b) => a.path.length - b.path.length)) await copy(entry);
    await inPool(files, signal, copy);
  } finally {
    // After an abort the next call may already be at work here, and it clears up first.
    if (!signal?.aborted) await clear();
  }
  return leftOut.sort();
}

/** Copies those of the user's ignored files and folders that the copy lacks, and names those that are too large. */
export function copyIgnored(
  from: string,
  to: string,
  entries: string[],
  signal?: AbortSignal,
): Promise<{ leftOut: string[] }> {
  return new Promise((resolve, reject) => {
    // The copying of one large file cannot be stopped, so an abort does not wait for it.
    const onAbort = (): void => reject(signal?.reason);
    signal?.addEventListener("abort", onAbort);
    copyMissing(from, to, entries, signal)
      .then((leftOut) => resolve({ leftOut }), reject)
      .finally(() => signal?.removeEventListener("abort", onAbort));
  });
}
