import { join } from "node:path";
import { parse } from "jsonc-parser";
import type { Folder } from "../base/project-dirs.ts";
import { projectSettingsFiles } from "../config/settings/load.ts";
import type { Edit } from "../proof/edits.ts";

const checksIn = (settings: string | null): string[] =>
  [parse(settings ?? "")?.checks].flat().filter((line) => typeof line === "string");

/** The checks that a change takes out of the project's settings, and that would therefore not be run. */
export function droppedChecks(edits: Edit[], folder: Folder, running: string[]): { path: string; command: string }[] {
  const files = projectSettingsFiles(folder);
  return edits
    .filter(({ path }) => files.includes(join(folder.root, path)))
    .flatMap(({ path, before, after }) => {
      const kept = [...checksIn(after), ...running];
      return checksIn(before).flatMap((command) => (kept.includes(command) ? [] : { path, command }));
    });
}
