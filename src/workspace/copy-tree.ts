import { isUtf8 } from "node:buffer";
import { constants, type Dirent, type Stats } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { codeOf } from "../base/files.ts";
import { linkTarget, type Move, mentionsOf, withSlashes } from "./repoint.ts";

export interface Item {
  /** From the top of the tree: empty, or starting with a slash. */
  path: string;
  kind: Dirent | Stats;
  isDependency: boolean;
}

/** Dependencies are too many to search. Installers write absolute paths into these: shims, records, editable installs. */
const INSTALLERS_FILE = /\/(\.?bin|Scripts|site-packages|node_modules)\/[^/]+$|\/(pyvenv\.cfg|direct_url\.json)$/;
const MAX_TEXT_BYTES = 16 * 2 ** 20;

// Without EXCL, Node truncates each new file, which makes ext4 write it out at once and the copy several times slower.
const COPY_FLAGS = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;

/** Older than any checkout, so that make and its kin never take the user's build for one of the copy's code. */
const LONG_AGO = new Date("2000-01-01");

/** For a file that is unreadable, or has gone or changed its kind since it was listed. */
export function passOver(error: unknown): undefined {
  if (!/^E(ACCES|PERM|NOENT|NOTDIR|ISDIR|LOOP|BUSY)$/.test(codeOf(error) ?? "")) throw error;
}

/** Enough calls at once to keep the disk busy, and few enough that the host's own get their turn. */
export async function inPool<T>(items: T[], signal: AbortSignal | undefined, work: (item: T) => Promise<unknown>) {
  const rest = items.values();
  const failures: unknown[] = [];
  const worker = async (): Promise<void> => {
    for (const item of rest) {
      if (signal?.aborted || failures.length > 0) return;
      await work(item).catch((error) => failures.push(error));
    }
  };
  await Promise.all(Array.from({ length: 16 }, worker));
  signal?.throwIfAborted();
  if (failures.length > 0) throw failures[0];
}

/** Returns what writes the items of `source`, which will be `entry` in the copy, to `staged`. Folders come first. */
export function treeWriter(root: Move, signal?: AbortSignal) {
  const mentions = mentionsOf(root);

  return async (entry: string, source: string, items: Item[], staged: string): Promise<void> => {
    const linked = source === join(root.from, entry) ? [] : [{ from: source, to: join(root.to, entry) }];
    const rewrites = [{ ...root, mentions }, ...linked.map((move) => ({ ...move, mentions: mentionsOf(move) }))];

    async function repointedText(file: string): Promise<string | undefined> {
      const bytes = await fs.readFile(file);
      if (!rewrites.some(({ from }) => bytes.includes(basename(from))) || bytes.includes(0) || !isUtf8(bytes)) return;
      const text = rewrites.reduce(
        (rest, { mentions, to }) => rest.replace(mentions, () => withSlashes(to)),
        bytes.toString(),
      );
      // The kernel ends the name of an interpreter at the first space.
      const needsQuotes = root.to.includes(" ") && text.startsWith(`#!${root.to}`);
      return needsQuotes ? `#!/usr/bin/env -S "${root.to}"${text.slice(root.to.length + 2)}` : text;
    }

    async function write({ path, kind, isDependency }: Item): Promise<void> {
      const [original, copy] = [source + path, staged + path];
      if (kind.isSymbolicLink()) {
        const target = linkTarget([root, ...linked], entry + path, dirname(original), await fs.readlink(original));
        return fs.symlink(target, copy);
      }
      const stats = !isDependency || INSTALLERS_FILE.test(`/${entry}${path}`) ? await fs.stat(original) : undefined;
      const text = stats && stats.size <= MAX_TEXT_BYTES ? await repointedText(original) : undefined;
      if (stats && text) {
        await fs.writeFile(copy, text, { mode: stats.mode });
        await fs.chmod(copy, stats.mode);
      } else await fs.copyFile(original, copy, COPY_FLAGS);
      if (!isDependency) await fs.utimes(copy, LONG_AGO, LONG_AGO);
      else if (path.endsWith(".py") && !text) {
        // A `.pyc` counts only while its source has the same time.
        const { atime, mtimeMs } = await fs.stat(original);
        await fs.utimes(copy, atime, Math.floor(mtimeMs / 1000));
      }
    }

    async function makeFolder({ path }: Item): Promise<void> {
      await fs.mkdir(staged + path, { recursive: true });
      // The owner keeps the right to write, or the copy could be neither filled nor removed.
      await fs.chmod(staged + path, (await fs.stat(source + path)).mode | 0o700);
    }

    const folders = items.filter(({ kind }) => kind.isDirectory());
    await inPool(folders, signal, (item) => makeFolder(item).catch(passOver));
    const files = items.filter(({ kind }) => kind.isFile() || kind.isSymbolicLink());
    await inPool(files, signal, (item) => write(item).catch(passOver));
  };
}
