import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { type Command, parse, type Redirect, type Word } from "unbash";

export interface SimpleCommand {
  /** The program, without its folder or extension. */
  program: string;
  args: string[];
  /** As written, where the host too sees it as a command. Missing for one found inside another. */
  written?: string;
  cwd: string;
  /** The commands whose output it is given, and the files that its own goes to or its input comes from. */
  sources: SimpleCommand[];
  outputs: string[];
  inputs: string[];
}

export interface ShellLine {
  commands: SimpleCommand[];
  /** Absolute targets of `>` and `<`. */
  writes: string[];
  /** Those of the writes that do not append. */
  truncates: string[];
  reads: string[];
}

const SHELLS = ["sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"];
/** Programs that run the command in their arguments. */
const WRAPPERS = [
  ...["env", "sudo", "doas", "command", "builtin", "exec", "nohup", "nice", "time", "timeout", "stdbuf", "setsid"],
  ...["xargs", "find", "watch", "parallel", "npx", "bunx", "pnpx", "cross-env"],
];
const RUNNERS = /^(npm|pnpm|yarn|bun|uv|poetry|bundle) (exec|dlx|x|run) /;

const programOf = (word: string): string =>
  basename(word.replaceAll("\\", "/"))
    .replace(/\.(exe|cmd|bat)$/i, "")
    .toLowerCase();

export const pathOf = (cwd: string, word: string): string =>
  resolve(
    cwd,
    word.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, homedir()).replace(/^(\$PWD|\$\{PWD\}|\$\(pwd\))(?=\/|$)/, "."),
  );

/** Every command that a line would run, as far as reading can tell: in lists, substitutions, wrappers and `sh -c`. */
export function readShellLine(source: string, startIn: string): ShellLine {
  const found: ShellLine = { commands: [], writes: [], truncates: [], reads: [] };
  const variables = new Map<string, string>();
  let cwd = startIn;
  const expand = (word: Pick<Word, "value">): string =>
    word.value.replace(/\$\{?(\w+)\}?/g, (whole, name: string) => variables.get(name) ?? whole);

  function add(words: string[], input: string[], depth: number, written?: string): void {
    const [first = "", ...args] = words;
    const program = programOf(first);
    found.commands.push({ program, args, written, cwd, sources: [], outputs: [], inputs: [] });
    if (program === "cd" || program === "pushd") cwd = pathOf(cwd, args.at(-1) ?? "~");
    else if (program === "command" && /^-v$/i.test(args[0] ?? "")) return;
    else if (program === "eval") read(args.join(" "), depth + 1);
    else if (SHELLS.includes(program)) {
      const flag = args.findIndex((arg) => /^(-\w*c|-command|\/c)$/i.test(arg));
      // Without -c, a shell runs what it is fed: a here-document, or what the command before it printed.
      const fed = args.every((arg) => arg.startsWith("-"))
        ? [found.commands.at(-2)?.args.join(" ") ?? "", ...input]
        : [];
      for (const script of flag >= 0 ? [args.slice(flag + 1).join(" ")] : fed) read(script, depth + 1);
    } else if (WRAPPERS.includes(program) || RUNNERS.test(words.join(" "))) {
      // Where a wrapper's own options end differs for each, so any of its first words may be the command.
      const starts = args.flatMap((arg, index) => {
        const begins =
          program === "find" ? /^-(exec|ok)/.test(args[index - 1] ?? "") : index < 8 && !/^-|=|^[\d.]+\w?$/.test(arg);
        return begins ? index : [];
      });
      for (const index of starts) {
        const word = args[index] ?? "";
        if (/\s/.test(word)) read(word, depth + 1);
        else if (depth < 4) add(args.slice(index), input, depth + 1);
        if (
          program !== "find" &&
          !/^-|^(exec|dlx|x|run)$/.test(args[index - 1] ?? "") &&
          !/^(exec|dlx|x|run)$/.test(word)
        )
          break;
      }
    }
  }

  function visit(node: unknown, depth: number): void {
    if (typeof node !== "object" || node === null) return;
    const { type } = node as { type?: string };
    const [first, reads, truncates] = [found.commands.length, found.reads.length, found.truncates.length];
    if (type === "Command") {
      const { name, args, prefix, redirects } = node as Command;
      for (const part of [...prefix, ...args]) {
        if (part.type === "Assignment" && part.value.type === "Word") variables.set(part.name, expand(part.value));
      }
      const words = [
        ...(name ? expand(name).split(name.text.startsWith("$") ? " " : "\0") : []),
        ...args.map((arg) => (arg.type === "Word" ? expand(arg) : arg.text)),
      ];
      const input = redirects.map((from) =>
        from.type === "HereDoc" ? from.body.text : from.type === "HereString" ? (from.target?.value ?? "") : "",
      );
      const typed = [...prefix.filter((part) => part.type === "Assignment"), ...(name ? [name] : []), ...args];
      if (name) add(words, input, depth, depth === 0 ? typed.map(({ text }) => text).join(" ") : undefined);
    } else if (type === "Redirect") {
      const { operator, target } = node as Redirect;
      const isDescriptor = operator.endsWith("&") && /^(\d+|-)$/.test(target?.value ?? "");
      const paths = target && !isDescriptor ? [pathOf(cwd, expand(target))] : [];
      (operator.includes(">") ? found.writes : found.reads).push(...paths);
      if (/^&?>[|&]?$/.test(operator)) found.truncates.push(...paths);
    }
    const before = cwd;
    // Some fields of the tree are getters, which only `toJSON` lists.
    for (const child of Object.values((node as { toJSON?(): object }).toJSON?.() ?? node)) visit(child, depth);
    const inner = found.commands.slice(first);
    if (type === "Pipeline")
      inner.forEach((one, index) => void one.sources.push(...inner.slice(Math.max(0, index - 20), index)));
    if (type === "Command") inner[0]?.sources.push(...inner.slice(1));
    if ((node as { redirects?: unknown[] }).redirects?.length) {
      for (const { outputs, inputs } of inner) {
        outputs.push(...found.truncates.slice(truncates));
        inputs.push(...found.reads.slice(reads));
      }
    }
    if (type === "Subshell" || type === "CommandExpansion") cwd = before;
  }

  function read(script: string, depth: number): void {
    if (depth <= 6) visit(parse(script), depth);
  }

  read(source, 0);
  return found;
}
