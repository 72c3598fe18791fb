import type { FileChange, History } from "../edits/history.ts";
import { runningCalls } from "../edits/running.ts";
import type { Project } from "../runner/project.ts";

export interface ChangePage {
  changes: FileChange[];
  /** Gives the next older page, if there is one. */
  cursor: string | null;
}

export interface ChangeQuery {
  path: string;
  /** Any part of a path, in any case. */
  find: string;
  before?: number;
  limit: number;
}

function pageOf(history: History, { path, find, before, limit }: ChangeQuery): ChangePage {
  const changes: FileChange[] = [];
  for (const change of history.read({ path, before })) {
    if (!change.path.toLowerCase().includes(find.toLowerCase())) continue;
    if (changes.length === limit) return { changes, cursor: String(changes.at(-1)?.id) };
    changes.push(change);
  }
  return { changes, cursor: null };
}

/** Keeps its last answer, since the page asks every second and a search may read the whole history. */
export function changePages(history: History): (query: ChangeQuery) => ChangePage {
  let last: { key: string; page: ChangePage } | undefined;
  return (query) => {
    const key = JSON.stringify([query, history.position()]);
    if (last?.key !== key) last = { key, page: pageOf(history, query) };
    return last.page;
  };
}

/** Records the user's own saves. While an agent's call runs, its host must be the one to find what changes. */
export async function scanForSaves({ dirs, changes }: Project): Promise<void> {
  if (!runningCalls(dirs).some(({ alive }) => alive)) await changes.scan();
}
