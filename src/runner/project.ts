import { Roster } from "../agents/roster.ts";
import { locate, type ProjectDirs } from "../base/project-dirs.ts";
import { FileChanges } from "../edits/file-changes.ts";
import { migrateBoardsAside } from "../store/boards-folder.ts";
import { Jobs } from "../store/jobs.ts";

/** A project as it is on disk. The CLI and the web board need no more. */
export interface Project {
  dirs: ProjectDirs;
  jobs: Jobs;
  changes: FileChanges;
  roster: Roster;
}

export function openProject(where: string | ProjectDirs, report?: (problem: string) => void): Project {
  const dirs = typeof where === "string" ? locate(where) : where;
  migrateBoardsAside(dirs);
  return { dirs, jobs: new Jobs(dirs), changes: new FileChanges(dirs, report), roster: new Roster(dirs) };
}
