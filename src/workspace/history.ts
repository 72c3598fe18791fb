/** Puts what a job's developers do in a workspace into the project's history of file changes. */
import { join } from "node:path";
import type { Duty } from "../agents/sessions.ts";
import { isInside, realPath, relativePath } from "../base/files.ts";
import type { FileChanges } from "../edits/file-changes.ts";
import type { Ledger } from "../edits/ledger.ts";
import { type Author, commandAuthor } from "../edits/running.ts";
import { readVersion, sameVersion, type Version } from "../edits/version.ts";
import { blobOf, type Entry, modeOf, type Repository } from "./repository.ts";
import type { Workspace } from "./workspace.ts";

const BATCH = 100;

export function recorderFor(
  { ledger, ignores }: FileChanges,
  repository: Repository,
  workspace: Workspace,
): Duty["record"] {
  const recorder = { ledger, repository, workspace };
  return {
    edit: ({ paths, session, agent, tool }) => beginEditIn(recorder, paths, { session, agent, tool }, ignores.test()),
    command: ({ shell, tool, session, agent }) =>
      beginCommandIn(recorder, commandAuthor(shell?.command ?? tool, { session, agent })),
  };
}

interface Recorder {
  ledger: Ledger;
  repository: Repository;
  workspace: Workspace;
}

/** Call the returned function once the editing tool has succeeded. */
function beginEditIn(
  { ledger, repository, workspace }: Recorder,
  files: string[],
  by: Omit<Author, "note">,
  isIgnored: (path: string) => boolean,
): () => void {
  const { root } = workspace;
  const paths = files.map(realPath).flatMap((file) => (isInside(root, file) ? relativePath(root, file) : []));
  const earlier = paths.map((path) => ({ path, before: readVersion(join(root, path), true) }));
  return () => {
    for (const { path, before } of earlier) {
      const after = readVersion(join(root, path), true);
      const note = `${!after ? "Deleted" : before ? "Edited" : "Created"} ${path}`;
      if (!sameVersion(before, after))
        ledger.recordForJob(repository.job, { path, before, after }, { ...by, note }, isIgnored(path));
    }
    workspace.include(earlier.flatMap(({ path, before }) => (before ? [] : path)));
  };
}

/** Call the returned function once the command has ended. */
async function beginCommandIn(
  { ledger, repository, workspace }: Recorder,
  author: Author,
): Promise<() => Promise<void>> {
  const before = await workspace.peek();
  return async () => {
    const after = await workspace.peek();
    const changes = before === after ? [] : [...(await repository.difference({ before, after }))];
    for (let start = 0; start < changes.length; start += BATCH) {
      const batch = changes.slice(start, start + BATCH);
      const entries = batch.flatMap(([, sides]) => [sides.before ?? [], sides.after ?? []].flat());
      const contents = await repository.contents(entries.map(blobOf));
      const versionOf = (entry?: Entry): Version | null =>
        entry ? { id: blobOf(entry), mode: modeOf(entry), content: contents.get(blobOf(entry)) } : null;
      for (const [path, sides] of batch)
        ledger.recordForJob(
          repository.job,
          { path, before: versionOf(sides.before), after: versionOf(sides.after) },
          author,
        );
    }
  };
}
