/** Turns edits that were made in the user's folder into a change in the private repository. */

import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { readBytes, readJson, readRecords, statOf, writeJson } from "../base/files.ts";
import { type FileEdit, isBlobId, sameVersion, type Version } from "../edits/version.ts";
import type { Change } from "../workflow/events.ts";
import { mergeFile } from "./merge.ts";
import type { Difference, Entry, Repository } from "./repository.ts";

/** For each path, the runs of edits that nobody else came between. Most paths have one. */
function runsOf(edits: FileEdit[]): Map<string, FileEdit[]> {
  const byPath = new Map<string, FileEdit[]>();
  for (const edit of edits) {
    const runs = byPath.get(edit.path) ?? [];
    const last = runs.at(-1);
    if (last && sameVersion(last.after, edit.before)) last.after = edit.after;
    else runs.push({ ...edit });
    byPath.set(edit.path, runs);
  }
  return byPath;
}

/** From each file as it would be without these edits, but with everybody else's, to the file after the last of them. */
export async function importEdits(repository: Repository, edits: FileEdit[]): Promise<Change> {
  const store = async (version?: Version | null): Promise<Entry | undefined> =>
    version?.content && `${version.mode} ${await repository.store(version.content)}`;
  const kept = edits.filter(({ before, after }) => [before, after].every((version) => !version || version.content));
  const difference: Difference = new Map();
  for (const [path, runs] of runsOf(kept)) {
    const after = await store(runs.at(-1)?.after);
    let before = await store(runs.pop()?.before);
    for (const run of runs.toReversed()) {
      const undone = await mergeFile(
        repository,
        { before: await store(run.after), after: await store(run.before) },
        before,
      );
      // Where the edits cannot be told from somebody else's, all count.
      before = undone.conflict ? await store(runs[0]?.before) : undone.entry;
      if (undone.conflict) break;
    }
    if (before !== after) difference.set(path, { before, after });
  }
  return repository.excerpt(difference);
}

/** What `importTrail` gave last, and for how long a trail. */
export const importedTrail = (repository: Repository): { change: Change; bytes: number } | undefined =>
  readJson(repository.notePath("trail"));

/** Stores what a job of journal format 1 recorded of its edits, unless that has been done. */
export async function importTrail(repository: Repository, folder: string): Promise<Change | undefined> {
  const trail = join(folder, "edits.jsonl");
  const [bytes, imported] = [statOf(trail)?.size, importedTrail(repository)];
  if (imported?.bytes === bytes) return imported?.change;
  const load = (version: Version | null): Version | null => {
    if (!version || !isBlobId(version.id)) return version;
    const packed = readBytes(join(folder, "objects", version.id.slice(0, 2), version.id.slice(2)));
    const object = packed && inflateSync(packed);
    return { ...version, content: object?.subarray(object.indexOf(0) + 1) };
  };
  const records = readRecords<FileEdit>(trail);
  const edits = records.map(({ path, before, after }) => ({ path, before: load(before), after: load(after) }));
  if (edits.length === 0) return undefined;
  const change = await importEdits(repository, edits);
  writeJson(repository.notePath("trail"), { change, bytes });
  return change;
}
