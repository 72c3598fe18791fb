import { join } from "node:path";
import { isInside } from "../base/files.ts";
import { askGit } from "../base/git.ts";
import type { Folder, ProjectDirs } from "../base/project-dirs.ts";
import { judgeUsersFolder } from "./copy.ts";
import { revertsByHand, riskOf, staysInRepository } from "./git.ts";
import type { Protected } from "./protected.ts";
import { type Ruling, refuse, strictest } from "./ruling.ts";
import { readShellLine, type SimpleCommand } from "./shell-parse.ts";
import { isFile, kindOf, pathsIn, readBy, removedBy, targetsOf, withContents } from "./shell-targets.ts";
import type { UserRules } from "./user-rules.ts";

const HOST_PROGRAM = /^(opencode2?|opencode-(ai|squad))(@.*)?$/;
const ANSWER_ROUTE =
  /\/(question|form|permissions?)\/[^\s/]+\/(reply|reject)\b|\/api\/jobs\/[^\s/]+\/(sign|decision)\b/;

interface ShellJudges {
  dirs: ProjectDirs;
  rules: UserRules;
  guarded: Protected;
  /** The job's workspace that it runs in. */
  copy?: Folder;
}

function speaksToHost({ program, args }: SimpleCommand): boolean {
  if (args.length === 1 && /^--?(v|version|h|help)$/.test(args[0] ?? "")) return false;
  return (
    HOST_PROGRAM.test(program) ||
    (args.includes("sign") && args.some((arg) => /opencode-squad|\bcli\.[jt]s$/.test(arg)))
  );
}

/** Judges what a command line says it does. What a program does unseen is left to the watch that follows it. */
export function judgeShell(command: string, cwd: string, { dirs, rules, guarded, copy }: ShellJudges): Ruling {
  const line = readShellLine(command, cwd);
  const { commands, reads } = line;
  if (commands.some(speaksToHost) || ANSWER_ROUTE.test(command)) {
    return refuse(
      "a role may not run opencode or opencode-squad, or answer their prompts. Only the human signs. Finish your own work and report.",
    );
  }
  const { written } = targetsOf(line);
  const { dir } = copy ?? dirs;
  const wipes = commands.flatMap(removedBy).some((path) => isInside(path, dir) || (!copy && path === join(dir, "*")));
  const isOwnGit = (one: SimpleCommand): boolean =>
    copy !== undefined && !/\bGIT_(DIR|WORK_TREE)=/.test(command) && staysInRepository(one, copy.root);
  const named = [...reads, ...commands.flatMap((one) => [one.cwd, ...pathsIn(one)])].filter(kindOf);
  const isProjectFile = (path: string): boolean =>
    isInside(dirs.root, path) &&
    isFile(path) &&
    !askGit(dirs.root, "ls-files", "-oi", "--exclude-standard", "--", path);
  const risks = [
    ...commands.flatMap((one) => (isOwnGit(one) ? [] : (riskOf(one) ?? []))),
    ...(!copy && revertsByHand(commands, isProjectFile) ? ["overwriting files from git"] : []),
  ];
  return strictest([
    // git changes whatever differs between two commits, the settings included.
    ...risks.map((ask): Ruling => ({ ask, covers: ask.startsWith("git ") ? "all" : undefined })),
    copy && judgeUsersFolder(dirs, copy, written, named),
    guarded.writes(written, copy),
    wipes ? { ask: "removing the whole project" } : undefined,
    ...commands.map((one) => (one.program === "cd" ? undefined : rules.onCommand(one))),
    rules.onFiles("edit", written.flatMap(withContents)),
    rules.onFiles(
      "read",
      [...reads, ...commands.flatMap(readBy)].filter((path) => !written.includes(path)),
    ),
  ]);
}
