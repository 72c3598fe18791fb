/** The files that a command line names to write or to read. */
import { basename, dirname, join } from "node:path";
import picomatch from "picomatch";
import { attempt, listFolder, statOf } from "../base/files.ts";
import type { Targets } from "../edits/command-gate.ts";
import { pathOf, type ShellLine, type SimpleCommand } from "./shell-parse.ts";

const REMOVES = ["rm", "rmdir", "unlink", "shred"];
const WRITES_ALL = [...REMOVES, "mv", "tee", "touch", "truncate", "chmod", "chown", "mkdir", "patch", "sponge"];
const COPIES = ["cp", "ln", "install", "rsync"];
const PRINTS_NAMES = ["echo", "printf", "ls", "test", "[", "stat", "cd"];
const READS_FOLDERS = ["grep", "rg", "ag", "cp", "rsync", "tar", "zip", "diff"];

export function kindOf(path: string): "file" | "folder" | undefined {
  const stat = attempt(() => statOf(path));
  return stat && (stat.isDirectory() ? "folder" : "file");
}

export const isFile = (path: string): boolean => kindOf(path) === "file";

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
export const withContents = (path: string): string[] => (kindOf(path) === "folder" ? [path, join(path, "*")] : [path]);

export const pathsIn = ({ args, cwd }: SimpleCommand): string[] =>
  args.filter((arg) => !arg.startsWith("-") && arg.length < 500).map((name) => pathOf(cwd, name));

const hasFlag = ({ args }: SimpleCommand, flag: RegExp): boolean => args.some((arg) => flag.test(arg));

function editedBy(command: SimpleCommand): string[] {
  const inPlace = ["sed", "perl"].includes(command.program) && hasFlag(command, /^(-\w*i|--in-place)/);
  return inPlace ? pathsIn(command).flatMap(expanded).filter(isFile) : [];
}

/** Those whose whole contents it replaces, other than by a redirect. */
export function replacedBy(command: SimpleCommand): string[] {
  const { program, args, cwd } = command;
  const paths = pathsIn(command);
  if (program === "dd") return args.flatMap((arg) => (arg.startsWith("of=") ? pathOf(cwd, arg.slice(3)) : []));
  if (["tee", "sponge", "truncate"].includes(program)) return hasFlag(command, /^(-a|--append)$/) ? [] : paths;
  if (![...COPIES, "mv"].includes(program) || hasFlag(command, /^(-[a-zA-Z]*n[a-zA-Z]*|--no-clobber)$/)) return [];
  const [target = "", ...sources] = hasFlag(command, /^-t$/) ? paths : paths.toReversed();
  return kindOf(target) === "folder" ? sources.flatMap(expanded).map((one) => join(target, basename(one))) : [target];
}

export const removedBy = (command: SimpleCommand): string[] =>
  REMOVES.includes(command.program) ? pathsIn(command) : [];

export function targetsOf({ commands, writes, truncates }: ShellLine): Targets {
  const tidy = (paths: string[]): string[] =>
    paths.filter((path) => path && !path.startsWith("/dev/")).flatMap(expanded);
  const replaced = tidy([...truncates, ...commands.flatMap(replacedBy)]);
  const edited = commands.flatMap(editedBy);
  const named = commands.flatMap((one) =>
    WRITES_ALL.includes(one.program) ? pathsIn(one) : COPIES.includes(one.program) ? pathsIn(one).slice(-1) : [],
  );
  const written = [...new Set([...tidy([...writes, ...named]), ...replaced, ...edited])];
  return { replaced, edited, removed: tidy(commands.flatMap(removedBy)), written };
}

export function readBy(command: SimpleCommand): string[] {
  if (PRINTS_NAMES.includes(command.program)) return [];
  const paths = pathsIn(command).flatMap(expanded);
  return READS_FOLDERS.includes(command.program) ? paths.filter(kindOf).flatMap(withContents) : paths.filter(isFile);
}
