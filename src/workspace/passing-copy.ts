/** Copies that belong to no job. */
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { listFolder, remove, statOf } from "../base/files.ts";
import type { Place } from "../base/place.ts";
import { jobKey, statePath } from "../store/paths.ts";
import { Repository } from "./repository.ts";
import { Copy } from "./workspace.ts";

// No job's id has a dot.
const PREFIX = "proof.";
const ABANDONED_MS = 24 * 3600_000;

const holdersIn = (place: Place): string[] => [
  statePath(place, "workspaces"),
  statePath(place, "repository", "refs", "jobs"),
];

/** Lends a copy that is not yet open, and removes it afterwards with the commits that were made for it. */
export async function withPassingCopy<T>(
  place: Place,
  work: (repository: Repository, copy: Copy) => Promise<T>,
): Promise<T> {
  const repository = new Repository(place, PREFIX + randomUUID().slice(0, 13));
  const copy = new Copy(repository, 0);
  try {
    return await work(repository, copy);
  } finally {
    await copy.remove();
    for (const folder of holdersIn(place)) remove(join(folder, jobKey(place, repository.job)));
  }
}

/** Removes what a killed process has left. */
export function prunePassingCopies(place: Place, nowMs = Date.now()): void {
  for (const folder of holdersIn(place))
    for (const name of listFolder(folder).filter((one) => one.startsWith(PREFIX)))
      if (nowMs - (statOf(join(folder, name))?.mtimeMs ?? nowMs) > ABANDONED_MS) remove(join(folder, name));
}
