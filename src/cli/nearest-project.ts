import { existsSync } from "node:fs";
import { join } from "node:path";
import { ancestorsOf, isInside } from "../base/files.ts";
import { holdsHome, locate, type ProjectDirs } from "../base/project-dirs.ts";

/** Looks upwards from the working folder, as far as the top of the worktree, and never into the home folder. */
export function nearestProject(matches: (dirs: ProjectDirs) => boolean): ProjectDirs | undefined {
  const { dir, root } = locate(".");
  const inGit = existsSync(join(root, ".git"));
  return ancestorsOf(dir)
    .filter((folder) => folder === dir || (inGit ? isInside(root, folder) : !holdsHome(folder)))
    .map(locate)
    .find(matches);
}
