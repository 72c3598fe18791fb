/** The files that a command line names to write or to read. */

import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import picomatch from "picomatch";
import { attempt, listFolder, statOf } from "../base/files.ts";
import type { Targets } from "../edits/command-changes.ts";
import { UNTRACKED_FOLDERS } from "../edits/ignores.ts";
import { pathOf, type ShellLine, type SimpleCommand } from "./shell-parse.ts";

const REMOVES = ["rm", "rmdir", "unlink", "shred"];
const WRITES_ALL = [...REMOVES, "mv", "tee", "touch", "truncate", "chmod", "chown", "mkdir", "patch", "sponge"];
const COPIES = ["cp", "ln", "install", "rsync"];
const PRINTS_NAMES = ["echo", "printf", "ls", "test", "[", "stat", "cd"];
const PATTERN = /[*?]|(?<!\$)\{[^/]*,[^/]*\}/;
const OUTPUT_FLAGS = new Map([
  ["curl", /^(-[a-zA-Z]*o|--output)$/],
  ["wget", /^(-[a-zA-Z]*O|--output-document)$/],
  ["sort", /^(-[a-zA-Z]*o|--output)$/],
]);
const READS_FOLDERS = ["grep", "rg", "ag", "cp", "rsync", "tar", "zip", "diff"];

export function kindOf(path: string): "file" | "folder" | undefined {
  const stat = attempt(() => statOf(path));
  return stat && (stat.isDirectory() ? "folder" : "file");
}

export const isFile = (path: string): boolean => kindOf(path) === "file";

/** A pattern, as the shell would expand it. */
function expanded(path: string): string[] {
  if (!PATTERN.test(path) || kindOf(path)) return [path];
  const name = basename(path);
  const inFolder = (folder: string): string[] => {
    if (!PATTERN.test(name) || kindOf(folder) !== "folder") return [join(folder, name)];
    const matches = picomatch(name);
    return listFolder(folder)
      .filter((one) => matches(one))
      .map((one) => join(folder, one));
  };
  const folders = expanded(dirname(path)).filter((folder) => !isFile(folder));
  return folders.flatMap(inFolder).slice(0, 200);
}

/** A folder that is copied onto another replaces only the files that both have. */
function landingOf(source: string, target: string): string[] {
  if (kindOf(source) !== "folder" || kindOf(target) !== "folder") return [target];
  return listFolder(source).flatMap((name) => landingOf(join(source, name), join(target, name)));
}

/** A rule such as `gen/*` speaks of what is in a folder, so a folder stands for that too. */
export const withContents = (path: string): string[] => (kindOf(path) === "folder" ? [path, join(path, "*")] : [path]);

export const pathsIn = ({ args, cwd }: SimpleCommand): string[] =>
  args.filter((arg) => !arg.startsWith("-") && arg.length < 500).map((name) => pathOf(cwd, name));

const hasFlag = ({ args }: SimpleCommand, flag: RegExp): boolean => args.some((arg) => flag.test(arg));

function editedBy(command: SimpleCommand): string[] {
  const inPlace = ["sed", "perl"].includes(command.program) && hasFlag(command, /^(-(?![MmI])\w*i|--in-place)/);
  return inPlace ? pathsIn(command).flatMap(expanded).filter(isFile) : [];
}

/** Those whose whole contents it replaces, other than by a redirect. */
export function replacedBy(command: SimpleCommand): string[] {
  const { program, args, cwd } = command;
  const paths = pathsIn(command);
  if (program === "dd") return args.flatMap((arg) => (arg.startsWith("of=") ? pathOf(cwd, arg.slice(3)) : []));
  if (["tee", "sponge", "truncate"].includes(program)) return hasFlag(command, /^(-a|--append)$/) ? [] : paths;
  const output = OUTPUT_FLAGS.get(program);
  if (output)
    return args.flatMap((arg, at) => (arg !== "-" && output.test(args[at - 1] ?? "") ? pathOf(cwd, arg) : []));
  const spares = program !== "ln" && hasFlag(command, /^(-[a-zA-Z]*n[a-zA-Z]*|--no-clobber)$/);
  if (![...COPIES, "mv"].includes(program) || spares) return [];
  const [target = "", ...sources] = hasFlag(command, /^-t$/) ? paths : paths.toReversed();
  if (kindOf(target) !== "folder") return [target];
  const contents = program === "rsync" ? /(^\.|\/\.?)$/ : /(^|\/)\.$/;
  const poured = args.filter((arg) => contents.test(arg)).map((arg) => pathOf(cwd, arg));
  return sources
    .flatMap(expanded)
    .flatMap((one) => landingOf(one, poured.includes(one) ? target : join(target, basename(one))));
}

export const removedBy = (command: SimpleCommand): string[] =>
  REMOVES.includes(command.program) ? pathsIn(command) : [];

/** `git clean -x` takes every ignored file below its folder, and `find -delete` those of the name that it is given. */
function sweptBy(command: SimpleCommand): string[] {
  const { program, args, cwd } = command;
  const cleans =
    program === "git" &&
    args.includes("clean") &&
    hasFlag(command, /^-\w*[xX]/) &&
    !hasFlag(command, /^(-\w*n|--dry-run)/);
  if (cleans) return [cwd];
  if (program !== "find" || !args.includes("-delete")) return [];
  const [start, name] = [
    pathOf(cwd, args[0]?.startsWith("-") ? "." : (args[0] ?? ".")),
    args[args.indexOf("-name") + 1],
  ];
  if (!name || !args.includes("-name")) return [start];
  const matches = picomatch(name, { dot: true });
  const below = (folder: string): string[] =>
    (attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (matches(entry.name)) return path;
      return entry.isDirectory() && !UNTRACKED_FOLDERS.includes(entry.name) ? below(path) : [];
    });
  return below(start);
}

export function targetsOf({ commands, writes, truncates }: ShellLine): Targets {
  const tidy = (paths: string[]): string[] =>
    paths.filter((path) => path && !path.startsWith("/dev/")).flatMap(expanded);
  const replaced = tidy([...truncates, ...commands.flatMap(replacedBy)]);
  const edited = commands.flatMap(editedBy);
  const named = commands.flatMap((one) =>
    WRITES_ALL.includes(one.program) ? pathsIn(one) : COPIES.includes(one.program) ? pathsIn(one).slice(-1) : [],
  );
  const written = [...new Set([...tidy([...writes, ...named]), ...replaced, ...edited])];
  const moved = tidy(commands.filter(({ program }) => program === "mv").flatMap(pathsIn));
  return {
    replaced,
    edited,
    moved,
    removed: [...tidy(commands.flatMap(removedBy)), ...commands.flatMap(sweptBy)],
    written,
  };
}

export function readBy(command: SimpleCommand): string[] {
  if (PRINTS_NAMES.includes(command.program)) return [];
  const paths = pathsIn(command).flatMap(expanded);
  return READS_FOLDERS.includes(command.program) ? paths.filter(kindOf).flatMap(withContents) : paths.filter(isFile);
}
