import { isInside, realPath, statOf } from "../base/files.ts";
import { counterpartOf, type Folder } from "../base/project-dirs.ts";
import { type Ruling, refuse } from "./ruling.ts";

/** A role of a job never writes in the user's folder, and takes nothing from there that its copy has. */
export function judgeUsersFolder(dirs: Folder, copy: Folder, written: string[], named: string[] = []): Ruling {
  const theirs = (paths: string[]): string[] =>
    paths
      .flatMap((path) => [path, realPath(path)])
      .filter((path) => isInside(dirs.root, path) && !isInside(copy.root, path));
  const [path] = [...theirs(written), ...theirs(named).filter((one) => statOf(counterpartOf(one, dirs, copy)))];
  return path === undefined
    ? undefined
    : refuse(
        `${path} is in the user's own folder, and you work in the job's copy. Use ${counterpartOf(path, dirs, copy)}.`,
      );
}
