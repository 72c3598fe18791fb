import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { codeOf } from "../../base/files.ts";
import { createStateFolder } from "../../base/project-dirs.ts";
import { counted, messageOf } from "../../base/text.ts";
import { keepDisplaced } from "../../store/boards-folder.ts";
import { say, showPatch } from "../terminal.ts";
import { applyChanges, type Change, removeEmptyFolders } from "./changes.ts";
import { losesEdit } from "./copy.ts";
import type { Plan } from "./plan.ts";
import type { Target } from "./target.ts";

export function showPlan({ copy }: Target, plan: Plan): void {
  for (const { file, before, after } of plan.configs) {
    const [from, to] = [before ? file : "/dev/null", after ? file : "/dev/null"];
    const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
    showPatch(createTwoFilesPatch(from, to, String(before ?? ""), String(after ?? ""), undefined, undefined, options));
  }
  const written = plan.copy.filter(({ after }) => after).length;
  say(
    `Would write ${counted(written, "file")} and remove ${plan.copy.length - written} in ${copy}. Nothing was changed.`,
  );
}

/** In an order that never leaves an entry pointing at a missing file. */
export function carryOut({ copy, dirs }: Target, plan: Plan): void {
  for (const { file, before = "" } of plan.copy.filter((change) => losesEdit(copy, change))) {
    createStateFolder(dirs);
    say(`You had changed ${file}. Your version is now ${keepDisplaced(dirs, file, before)}`);
  }
  const isWrite = ({ after }: Change): boolean => after !== undefined;
  try {
    applyChanges([...plan.copy.filter(isWrite), ...plan.configs, ...plan.copy.filter((change) => !isWrite(change))]);
  } catch (error) {
    // Nix and other dotfile managers link the config to a file that nobody may write.
    if (!["EACCES", "EPERM", "EROFS"].includes(codeOf((error as Error).cause) ?? "")) throw error;
    throw new Error(
      `${messageOf(error)}\nNothing was changed. If that file is generated, make the change that --dry-run shows in its source, then run this again.`,
    );
  } finally {
    removeEmptyFolders(copy);
  }
  for (const { file, before, after } of plan.configs)
    say(`${after ? (before ? "Changed" : "Created") : "Removed"} ${file}`);
}
