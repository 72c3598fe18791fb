import { join } from "node:path";
import { isInside, statOf } from "../base/files.ts";
import type { Place } from "../base/place.ts";
import { riskOf } from "./git.ts";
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
const HOST_PROGRAM = /^(opencode2?|opencode-(ai|squad))(@.*)?$/;
const ANSWER_ROUTE =
  /\/(question|form|permissions?)\/[^\s/]+\/(reply|reject)\b|\/api\/jobs\/[^\s/]+\/(sign|decision)\b/;

export interface ShellJudges {
  place: Place;
  rules: UserRules;
  guarded: Protected;
}

function writtenBy({ program, args, cwd }: SimpleCommand): string[] {
  const names = args.filter((arg) => !arg.startsWith("-"));
  const inPlace = ["sed", "perl"].includes(program) && args.some((arg) => /^(-\w*i|--in-place)/.test(arg));
  if (program === "dd") return args.flatMap((arg) => (arg.startsWith("of=") ? pathOf(cwd, arg.slice(3)) : []));
  const paths = names.map((name) => pathOf(cwd, name));
  if (inPlace) return paths.filter(exists);
  return WRITES_ALL.includes(program) ? paths : WRITES_LAST.includes(program) ? paths.slice(-1) : [];
}

function exists(path: string): boolean {
  try {
    return statOf(path)?.isDirectory() === false;
  } catch {
    // An argument that is too long or too odd to be a path.
    return false;
  }
}

function speaksToHost({ program, args }: SimpleCommand): boolean {
  if (args.length === 1 && /^--?(v|version|h|help)$/.test(args[0] ?? "")) return false;
  return (
    HOST_PROGRAM.test(program) ||
    (args.includes("sign") && args.some((arg) => /opencode-squad|\bcli\.[jt]s$/.test(arg)))
  );
}

/** Judges what a command line says it does. What a program does unseen is left to the watch that follows it. */
export function judgeShell(command: string, cwd: string, { place, rules, guarded }: ShellJudges): Ruling {
  const { commands, writes, reads } = readShellLine(command, cwd);
  if (commands.some(speaksToHost) || ANSWER_ROUTE.test(command)) {
    return refuse(
      "a role may not run opencode or opencode-squad, or answer their prompts. Only the human signs. Finish your own work and report.",
    );
  }
  const written = [...writes, ...commands.flatMap(writtenBy)].filter(
    (path) => !path.startsWith("/dev/") && path.length < 1000,
  );
  const named = commands.flatMap(({ program, args, cwd }) =>
    PRINTS_NAMES.includes(program) ? [] : args.map((arg) => pathOf(cwd, arg)),
  );
  const removed = commands.filter(({ program }) => program === "rm").flatMap(writtenBy);
  const wipes = removed.some((path) => isInside(path, place.dir) || path === join(place.dir, "*"));
  return strictest([
    guarded.writes(written),
    wipes ? { ask: "removing the whole project" } : undefined,
    ...commands.flatMap(riskRuling),
    ...commands.flatMap(({ line, program, args }) =>
      [line, [program, ...args].join(" ")].map((form) => (program === "cd" ? undefined : rules.on("bash", form))),
    ),
    rules.onFiles("edit", written),
    rules.onFiles(
      "read",
      [...reads, ...named].filter((path) => exists(path) && !written.includes(path)),
    ),
  ]);
}

function riskRuling(command: SimpleCommand): Ruling[] {
  const risk = riskOf(command);
  return risk ? [{ ask: risk }] : [];
}
