import { basename, dirname, join } from "node:path";
import picomatch from "picomatch";
import { isInside, listFolder, statOf } from "../base/files.ts";
import type { Folder, Place } from "../base/place.ts";
import { judgeUsersFolder } from "./copy.ts";
import { revertsByHand, riskOf, staysInRepository } from "./git.ts";
import type { Protected } from "./protected.ts";
import { type Ruling, refuse, strictest } from "./ruling.ts";
import { pathOf, readShellLine, type SimpleCommand } from "./shell-parse.ts";
import type { UserRules } from "./user-rules.ts";

const WRITES_ALL = [
  "rm",
  "rmdir",
  "unlink",
  "mv",
  "tee",
  "touch",
  "truncate",
  "shred",
  "chmod",
  "chown",
  "mkdir",
  "patch",
];
const WRITES_LAST = ["cp", "ln", "install", "rsync"];
const PRINTS_NAMES = ["echo", "printf", "ls", "test", "[", "stat", "cd"];
const READS_FOLDERS = ["grep", "rg", "ag", "cp", "rsync", "tar", "zip", "diff"];
const HOST_PROGRAM = /^(opencode2?|opencode-(ai|squad))(@.*)?$/;
const ANSWER_ROUTE =
  /\/(question|form|permissions?)\/[^\s/]+\/(reply|reject)\b|\/api\/jobs\/[^\s/]+\/(sign|decision)\b/;

export interface ShellJudges {
  place: Place;
  rules: UserRules;
  guarded: Protected;
  /** The job's workspace that it runs in. */
  copy?: Folder;
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    const stat = statOf(path);
    return stat && (stat.isDirectory() ? "folder" : "file");
  } catch {
    // An argument that is too long or too odd to be a path.
    return undefined;
  }
}

const isFile = (path: string): boolean => kindOf(path) === "file";

/** A pattern in the last part of a path, as the shell would expand it. */
function expanded(path: string): string[] {
  if (!/[*?]/.test(basename(path)) || kindOf(dirname(path)) !== "folder") return [path];
  const matches = picomatch(basename(path));
  return listFolder(dirname(path))
    .filter((name) => matches(name))
    .slice(0, 200)
    .map((name) => join(dirname(path), name));
}

/** A rule such as `gen/*` speaks of what is in a folder, so a folder stands for that too. */
const withContents = (path: string): string[] => (kindOf(path) === "folder" ? [path, join(path, "*")] : [path]);

const pathsIn = ({ args, cwd }: SimpleCommand): string[] =>
  args.filter((arg) => !arg.startsWith("-") && arg.length < 500).map((name) => pathOf(cwd, name));

function writtenBy(command: SimpleCommand): string[] {
  const { program, args, cwd } = command;
  if (program === "dd") return args.flatMap((arg) => (arg.startsWith("of=") ? pathOf(cwd, arg.slice(3)) : []));
  const inPlace = ["sed", "perl"].includes(program) && args.some((arg) => /^(-\w*i|--in-place)/.test(arg));
  if (inPlace) return pathsIn(command).flatMap(expanded).filter(isFile);
  return WRITES_ALL.includes(program)
    ? pathsIn(command)
    : WRITES_LAST.includes(program)
      ? pathsIn(command).slice(-1)
      : [];
}

function readBy(command: SimpleCommand): string[] {
  if (PRINTS_NAMES.includes(command.program)) return [];
  const paths = pathsIn(command).flatMap(expanded);
  return READS_FOLDERS.includes(command.program) ? paths.filter(kindOf).flatMap(withContents) : paths.filter(isFile);
}

function speaksToHost({ program, args }: SimpleCommand): boolean {
  if (args.length === 1 && /^--?(v|version|h|help)$/.test(args[0] ?? "")) return false;
  return (
    HOST_PROGRAM.test(program) ||
    (args.includes("sign") && args.some((arg) => /opencode-squad|\bcli\.[jt]s$/.test(arg)))
  );
}

/** Judges what a command line says it does. What a program does unseen is left to the watch that follows it. */
export function judgeShell(command: string, cwd: string, { place, rules, guarded, copy }: ShellJudges): Ruling {
  const { commands, writes, reads } = readShellLine(command, cwd);
  if (commands.some(speaksToHost) || ANSWER_ROUTE.test(command)) {
    return refuse(
      "a role may not run opencode or opencode-squad, or answer their prompts. Only the human signs. Finish your own work and report.",
    );
  }
  const written = [...writes, ...commands.flatMap(writtenBy)]
    .filter((path) => !path.startsWith("/dev/"))
    .flatMap(expanded);
  const removed = commands.filter(({ program }) => program === "rm").flatMap(writtenBy);
  const { dir } = copy ?? place;
  const wipes = removed.some((path) => isInside(path, dir) || (!copy && path === join(dir, "*")));
  const isOwnGit = (one: SimpleCommand): boolean =>
    copy !== undefined && !/\bGIT_(DIR|WORK_TREE)=/.test(command) && staysInRepository(one, copy.root);
  const named = [...reads, ...commands.flatMap((one) => [one.cwd, ...pathsIn(one)])].filter(kindOf);
  const overwrites = written.some((path) => isInside(place.root, path) && isFile(path));
  const risks = [
    ...commands.flatMap((one) => (isOwnGit(one) ? [] : (riskOf(one) ?? []))),
    ...(!copy && revertsByHand(commands, overwrites) ? ["overwriting files from git"] : []),
  ];
  return strictest([
    // git changes whatever differs between two commits, the settings included.
    ...risks.map((ask): Ruling => ({ ask, covers: ask.startsWith("git ") ? "all" : undefined })),
    copy && judgeUsersFolder(place, copy, written, named),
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
