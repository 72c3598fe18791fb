import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
/** Keeps track of which of the user's ignored files a checkout has been given. */
import { attempt, listFolder, remove, stampOf, statOf } from "../base/files.ts";
import { ancestorPaths, splitNul } from "../base/git.ts";
import { within } from "../edits/caches.ts";
import { isBuildOutput } from "../edits/ignores.ts";
import { readVersion } from "../edits/version.ts";
import type { Checkout } from "./checkout.ts";
import type { FileIndex } from "./file-index.ts";
import { copyIgnored } from "./ignored-files.ts";
import { listUserFiles } from "./user-files.ts";

/** Empty for a folder, and for a file that is gone. */
const versionAt = ({ root }: { root: string }, path: string): string =>
  attempt(() => readVersion(join(root, path), true))?.id ?? "";

/** The user's ignored files and folders that the checkout lacks. A folder with files of the commit is split up. */
async function missing({ repository, root }: Checkout, commit: string): Promise<string[]> {
  const [{ ignored }, files] = await Promise.all([listUserFiles(repository, true), repository.entries(commit)]);
  const folders = new Set([...files.keys()].flatMap(ancestorPaths));
  const split = (entry: string): string[] => {
    const path = entry.replace(/\/$/, "");
    if ([...ancestorPaths(path), path].some((part) => files.has(part))) return [];
    if (!folders.has(path)) return stampOf(join(root, path)) ? [] : [entry];
    const inside = attempt(() => readdirSync(join(repository.dirs.root, path), { withFileTypes: true }));
    return entry === path
      ? []
      : (inside ?? []).flatMap((child) => split(entry + child.name + (child.isDirectory() ? "/" : "")));
  };
  return ignored.flatMap(split);
}

/** A file such as `.env` that the user has changed since it was copied, and the job has not, is copied again. */
function dropOutdated(checkout: Checkout): void {
  const { dirs } = checkout.repository;
  for (const [path, version] of checkout.notes.copied) {
    const isOutdated =
      version && ![version, ""].includes(versionAt(dirs, path)) && !statOf(join(dirs.root, path))?.isSymbolicLink();
    if (isOutdated && versionAt(checkout, path) === version) remove(join(checkout.root, path));
  }
}

export const hasAllCopies = ({ notes, root }: Checkout): boolean =>
  notes.copied.every(([path]) => stampOf(join(root, path)));

/** Returns what is too large to copy. */
export async function copyMissing(checkout: Checkout, commit: string, signal?: AbortSignal): Promise<string[]> {
  dropOutdated(checkout);
  const entries = await missing(checkout, commit);
  // Noted first, so that after a kill none of them is taken for work.
  checkout.note({ copied: [...new Map([...checkout.notes.copied, ...entries.map((path) => [path, null] as const)])] });
  const { leftOut } = await copyIgnored(checkout.repository.dirs.root, checkout.root, entries, signal);
  checkout.note({
    copied: checkout.notes.copied.flatMap(([path, version]) =>
      stampOf(join(checkout.root, path)) ? [[path, version ?? versionAt(checkout, path)]] : [],
    ),
  });
  return leftOut;
}

export const changedCopies = (checkout: Checkout): string[] =>
  checkout.notes.copied
    .filter(([path, version]) => version && ![version, ""].includes(versionAt(checkout, path)))
    .map(([path]) => path);

/** In a copied folder, a file that the user does not have is new. */
export function isCopy({ notes, repository }: Checkout, path: string): boolean {
  const copies = notes.copied.map(([entry]) => entry);
  return copies.includes(path) || (within(copies)(path) && stampOf(join(repository.dirs.root, path)) !== "");
}

async function listIgnored({ notes }: Checkout, index: FileIndex, ...options: string[]): Promise<string[]> {
  const rules = notes.excludeFiles.filter(existsSync).map((file) => `--exclude-from=${file}`);
  return splitNul(
    await index.git(["ls-files", "-z", "--ignored", "--exclude-per-directory=.gitignore", ...rules, ...options]),
  );
}

const kindOf = (path: string): string => `${posix.dirname(path)} ${posix.extname(path)}`;

/** Where a project commits files under an ignored folder, a new one of their kind is work too. */
export async function besideTracked(checkout: Checkout, index: FileIndex): Promise<string[]> {
  const tracked = (await listIgnored(checkout, index, "--cached")).filter(posix.extname);
  const kinds = new Set(tracked.map(kindOf));
  const folders = [...new Set(tracked.map(posix.dirname))];
  const beside = folders.flatMap((folder) =>
    listFolder(join(checkout.root, folder)).map((name) => posix.join(folder, name)),
  );
  const known = new Set(tracked);
  return beside.filter((path) => kinds.has(kindOf(path)) && !known.has(path));
}

/** New ignored files and folders, on which the work could depend without anyone seeing it. */
export async function strayFiles(checkout: Checkout, index: FileIndex): Promise<string[]> {
  const isCopied = within(checkout.notes.copied.map(([path]) => path));
  const found = await listIgnored(checkout, index, "--others", "--directory");
  const holders = new Set(found.flatMap(ancestorPaths));
  return found.filter((path) => !isCopied(path) && !isBuildOutput(path) && !holders.has(path.slice(0, -1)));
}
