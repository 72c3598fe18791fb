import { randomUUID } from "node:crypto";
import { chmodSync, readdirSync, rmdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { realPath, remove, statOf, unlessMissing, withFolder, writeWhole } from "../base/files.ts";
import { gitBytes } from "../base/git.ts";
import type { Place } from "../base/place.ts";
import { type Edit, isKept, type Trail } from "./trail.ts";
import { isBinary, LINK_MODE, readVersion, sameVersion, type Version } from "./version.ts";

type Reversed = { version: Version | null } | { conflict: string };

const CONFLICT_MARK = `${"<".repeat(40)} `;
const MERGE_CONFLICTS = Array.from({ length: 127 }, (_, index) => index + 1);

/** What a file would be had these edits never been made, with everybody else's left in. */
async function reverse(trail: Trail, edits: Edit[], now: Version | null): Promise<Reversed> {
  let version = now;
  for (const { before, after } of edits.toReversed()) {
    if (sameVersion(version, after) || sameVersion(version, before)) {
      version = before;
      continue;
    }
    const sides = [version, after, before].map((side) => trail.contentOf(side));
    if (!version || version.mode === LINK_MODE || sides.some((side) => !side || isBinary(side))) {
      return { conflict: version ? "changed since" : "deleted since" };
    }
    const cwd = join(trail.folder, randomUUID());
    for (const [index, side] of sides.entries()) writeWhole(join(cwd, String(index)), side ?? "");
    const args = ["merge-file", "-p", "--marker-size=40", "0", "1", "2"];
    const merged = await gitBytes(args, { cwd, accept: MERGE_CONFLICTS }).finally(() => remove(cwd));
    const mark = merged.indexOf(CONFLICT_MARK);
    if (mark >= 0)
      return { conflict: `changed since, near line ${merged.toString("utf8", 0, mark).split("\n").length}` };
    version = trail.keep(merged, (version.mode === after?.mode && before?.mode) || version.mode);
  }
  return { version };
}

/** One edit per path that holds the trail's own work and nobody else's, as far as the two can be told apart. */
export async function netEdits(trail: Trail, piece?: string): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const [path, runs] of trail.runs(piece)) {
    const after = runs.at(-1)?.after ?? null;
    const reversed = await reverse(trail, runs, after);
    const before = "version" in reversed ? reversed.version : (runs[0]?.before ?? null);
    if (!sameVersion(before, after)) edits.push({ path, before, after });
  }
  return edits.sort((a, b) => (a.path < b.path ? -1 : 1));
}

export interface Undo {
  /** From each file as it is now to what it will be. */
  edits: Edit[];
  /** While there is one, nothing may be applied. */
  conflicts: { path: string; why: string }[];
  /** Secrets and very large files, whose earlier contents were never recorded. */
  skipped: string[];
}

export async function planUndo(place: Place, trail: Trail): Promise<Undo> {
  const undo: Undo = { edits: [], conflicts: [], skipped: [] };
  for (const [path, runs] of trail.runs()) {
    const file = join(place.root, path);
    if (!runs.every(isKept)) {
      undo.skipped.push(path);
    } else if (realPath(dirname(file)) !== dirname(file) || statOf(file)?.isDirectory()) {
      undo.conflicts.push({ path, why: "replaced by a folder or moved behind a link since" });
    } else {
      const found = readVersion(file, true);
      const now = found?.content ? trail.keep(found.content, found.mode) : found;
      // A file that is back at its first version has been undone before.
      const reversed = sameVersion(now, runs[0]?.before ?? null) ? { version: now } : await reverse(trail, runs, now);
      if ("conflict" in reversed) undo.conflicts.push({ path, why: reversed.conflict });
      else if (!sameVersion(now, reversed.version)) undo.edits.push({ path, before: now, after: reversed.version });
    }
  }
  return undo;
}

/** Changes nothing, and throws, if a file is no longer as the plan found it. */
export function applyUndo(place: Place, trail: Trail, { edits }: Undo): void {
  const moved = edits.find(({ path, before }) => !sameVersion(readVersion(join(place.root, path), true), before));
  if (moved) throw new Error(`${moved.path} has just changed. Nothing was undone; run undo again.`);
  for (const { path, after } of edits) {
    const file = join(place.root, path);
    const content = trail.contentOf(after);
    if (after && !content) throw new Error(`The earlier contents of ${path} are missing from ${trail.folder}.`);
    if (!content) {
      remove(file);
      removeEmptyFolders(place.root, dirname(file));
    } else if (after?.mode === LINK_MODE) {
      remove(file);
      withFolder(file, () => symlinkSync(content, file));
    } else {
      const stat = statOf(file);
      const rights = stat?.isFile() ? stat.mode & 0o666 : 0o644;
      writeWhole(file, content);
      chmodSync(file, after?.mode === "100755" ? rights | ((rights & 0o444) >> 2) : rights);
    }
  }
}

function removeEmptyFolders(root: string, folder: string): void {
  if (folder === root || unlessMissing(() => readdirSync(folder))?.length !== 0) return;
  rmdirSync(folder);
  removeEmptyFolders(root, dirname(folder));
}
