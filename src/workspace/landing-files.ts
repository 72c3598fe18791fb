/** Reads and writes the user's files for a landing. */

import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  readdirSync,
  renameSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { attempt, readJson, remove, stampOf, statOf, withFolder, writeJson } from "../base/files.ts";
import { ancestorPaths } from "../base/git.ts";
import { waitForLock } from "../base/lock.ts";
import { keyOf, messageOf } from "../base/text.ts";
import { LINK_MODE } from "../edits/version.ts";
import { statePath } from "../store/paths.ts";
import type { Change } from "../workflow/events.ts";
import { filesAmong } from "./base.ts";
import { FileIndex } from "./file-index.ts";
import { removeFiles } from "./new-files.ts";
import { blobOf, type Entries, type Entry, modeOf, type Repository } from "./repository.ts";
import { LANDING_SUFFIX } from "./user-files.ts";

const statAt = (root: string, path: string) => attempt(() => statOf(join(root, path)));

const fileAbove = (root: string, path: string): string | undefined =>
  ancestorPaths(path).find((above) => statAt(root, above)?.isDirectory() === false);

/** The files that leave no room for a file here: one in place of a folder above it, or those in a folder of its name. */
export function obstaclesTo(root: string, path: string): string[] {
  const inside = (folder: string): string[] =>
    attempt(() => readdirSync(join(root, folder), { withFileTypes: true }))?.flatMap((entry) =>
      entry.isDirectory() ? inside(`${folder}/${entry.name}`) : `${folder}/${entry.name}`,
    ) ?? [`${folder}/`];
  const above = fileAbove(root, path);
  return above ? [above] : statAt(root, path)?.isDirectory() ? inside(path) : [];
}

export async function readFolder(
  repository: Repository,
  paths: string[],
): Promise<{ entries: Entries; unreadable: string[] }> {
  const { root } = repository.dirs;
  const entries = await FileIndex.use(repository, root, async (index) => {
    await index.add(filesAmong(root, paths));
    return repository.entries(await index.git(["write-tree"]));
  });
  const holdsNoFile = (path: string) =>
    fileAbove(root, path) || attempt(() => statOf(join(root, path))?.isDirectory() ?? true);
  return { entries, unreadable: paths.filter((path) => !entries.has(path) && !holdsNoFile(path)) };
}

/** Where a file's new contents may wait, on its own disk: in each folder above it that is there, the nearest last. */
function draftsOf(root: string, path: string): string[] {
  const above = ["", ...ancestorPaths(path)];
  const end = above.findIndex((folder) => !statAt(root, folder)?.isDirectory());
  return above
    .slice(0, end < 0 ? undefined : end)
    .map((folder) => join(root, folder, `.${keyOf(path)}${LANDING_SUFFIX}`));
}

function writeDraft(draft: string, entry: Entry, content: Buffer, replaced?: Stats): void {
  const executable = modeOf(entry) === "100755";
  if (modeOf(entry) === LINK_MODE) symlinkSync(content, draft);
  else if (!replaced?.isFile()) writeFileSync(draft, content, { mode: executable ? 0o777 : 0o666 });
  else {
    const rights = replaced.mode & 0o7777;
    const flipped = executable ? rights | 0o100 | ((rights & 0o444) >> 2) : rights & ~0o111;
    writeFileSync(draft, content, { mode: 0o600 });
    chmodSync(draft, executable === Boolean(rights & 0o100) ? rights : flipped);
  }
}

/** Writes the files that are still as in `before`. With `whole`, any other is an error. All that can fail comes first. */
async function write(repository: Repository, change: Change, whole?: { started: boolean }): Promise<void> {
  const { root, dir } = repository.dirs;
  const files = [...(await repository.difference(change))].map(([path, file]) => ({
    path,
    ...file,
    stamp: stampOf(join(root, path)),
  }));
  const removeDrafts = () => files.flatMap(({ path }) => draftsOf(root, path)).forEach(remove);
  const [now, contents] = await Promise.all([
    readFolder(
      repository,
      files.map(({ path }) => path),
    ),
    repository.contents(files.flatMap(({ after }) => (after ? blobOf(after) : []))),
  ]);
  const found = files.filter(({ path, before }) => now.entries.get(path) === before && !now.unreadable.includes(path));
  const drafts = new Map<string, string>();
  try {
    removeDrafts();
    for (const { path, after } of found) {
      const draft = draftsOf(root, path).at(-1) ?? "";
      drafts.set(path, draft);
      accessSync(dirname(draft), constants.W_OK);
      const content = after && contents.get(blobOf(after));
      if (after && !content) throw new Error(`The contents of ${path} are missing from ${repository.path()}.`);
      if (after && content) writeDraft(draft, after, content, fileAbove(root, path) ? undefined : statAt(root, path));
    }
    const untouched = found.filter(({ path, stamp }) => stampOf(join(root, path)) === stamp);
    const deleted = new Set(untouched.filter(({ after }) => !after).map(({ path }) => path));
    const due = new Set(untouched.filter(({ path }) => obstaclesTo(root, path).every((other) => deleted.has(other))));
    const moved = files.find((file) => !due.has(file));
    if (whole && moved) throw new Error(`${moved.path} has just changed. Try again.`);
    if (whole) whole.started = true;
    removeFiles(root, [...deleted], dir);
    for (const { path } of [...due].filter(({ after }) => after)) {
      if (statAt(root, path)?.isDirectory()) remove(join(root, path));
      withFolder(join(root, path), () => renameSync(drafts.get(path) ?? "", join(root, path)));
    }
  } finally {
    removeDrafts();
  }
}

async function locked<T>(repository: Repository, work: (intent: string) => Promise<T>): Promise<T> {
  await repository.ready();
  const release = await waitForLock(statePath(repository.dirs, "landingLock"), 120_000);
  if (!release) throw new Error(`Another job is still writing to ${repository.dirs.root}. Try again.`);
  return work(repository.notePath("landing")).finally(release);
}

async function finish(repository: Repository, intent: string): Promise<boolean> {
  const change = readJson<Change>(intent);
  if (change) await write(repository, change);
  remove(intent);
  return change !== undefined;
}

/** Completes a landing that a kill has cut short, around whatever the user has changed since. False if there is none. */
export async function finishLanding(repository: Repository): Promise<boolean> {
  return existsSync(repository.notePath("landing")) && locked(repository, (intent) => finish(repository, intent));
}

/** All or nothing. */
export function writeLanding(repository: Repository, change: Change): Promise<void> {
  return locked(repository, async (intent) => {
    await finish(repository, intent);
    writeJson(intent, change);
    const progress = { started: false };
    try {
      await write(repository, change, progress);
    } catch (error) {
      // Should this fail too, the intent stays, and the landing is finished later.
      if (progress.started) await write(repository, { before: change.after, after: change.before });
      remove(intent);
      throw new Error(`Nothing was written to ${repository.dirs.root}: ${messageOf(error)}`);
    }
    remove(intent);
  });
}
