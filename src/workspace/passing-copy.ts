/** Copies that belong to no job. */
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { listFolder, remove, statOf } from "../base/files.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { jobKey, statePath } from "../store/paths.ts";
import { Repository } from "./repository.ts";
import { Copy } from "./workspace.ts";

// No job's id has a dot.
const PREFIX = "proof.";
const ABANDONED_MS = 24 * 3600_000;

const holdersIn = (dirs: ProjectDirs): string[] => [
  statePath(dirs, "workspaces"),
  statePath(dirs, "repository", "refs", "jobs"),
];

/** Lends a copy that is not yet open, and removes it afterwards with the commits that were made for it. */
export async function withPassingCopy<T>(
  dirs: ProjectDirs,
  work: (repository: Repository, copy: Copy) => Promise<T>,
): Promise<T> {
  const repository = new Repository(dirs, PREFIX + randomUUID().slice(0, 13));
  const copy = new Copy(repository, 0);
  try {
    return await work(repository, copy);
  } finally {
    await copy.remove();
    for (const folder of holdersIn(dirs)) remove(join(folder, jobKey(dirs, repository.job)));
  }
}

/** Removes what a killed process has left. */
export function prunePassingCopies(dirs: ProjectDirs, nowMs = Date.now()): void {
  for (const folder of holdersIn(dirs))
    for (const name of listFolder(folder).filter((one) => one.startsWith(PREFIX)))
      if (nowMs - (statOf(join(folder, name))?.mtimeMs ?? nowMs) > ABANDONED_MS) remove(join(folder, name));
}
