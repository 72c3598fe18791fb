import { readText } from "../base/files.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import type { CheckResult } from "../workflow/events.ts";
import { statePath } from "./paths.ts";

export const logFile = (dirs: ProjectDirs, log: string): string => statePath(dirs, "output", `${log}.log`);

export const outputOf = (dirs: ProjectDirs, { log }: CheckResult): string =>
  readText(logFile(dirs, log))?.trim() ?? "[the output is not on this machine]";
