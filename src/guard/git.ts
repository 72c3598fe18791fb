import { isInside } from "../base/files.ts";
import { pathOf, type SimpleCommand } from "./shell-parse.ts";
import { pathsIn, replacedBy } from "./shell-targets.ts";

// A list of what is safe, not of what is dangerous, so that an alias or a new subcommand is asked about.
const HARMLESS = new Set([
  ...["status", "diff", "log", "show", "blame", "annotate", "grep", "shortlog", "describe", "whatchanged", "cherry"],
  ...["ls-files", "ls-tree", "ls-remote", "cat-file", "rev-parse", "rev-list", "merge-base", "name-rev", "show-ref"],
  ...[
    "for-each-ref",
    "diff-tree",
    "diff-files",
    "diff-index",
    "range-diff",
    "check-ignore",
    "check-attr",
    "count-objects",
  ],
  ...["archive", "format-patch", "hash-object", "var", "help", "version", "init", "clone"],
]);

const listsOnly = (args: string[]): boolean =>
  !args.some((arg) => /^-(\w*[dDmMcCfu]$|-(delete|move|copy|force|set-|unset-|edit-))/.test(arg)) &&
  (args.every((arg) => arg.startsWith("-")) ||
    args.some((arg) => /^(-l|--list|--(no-)?(contains|merged)|--points-at)$/.test(arg)));

const firstIs =
  (...words: (string | undefined)[]) =>
  ([first]: string[]): boolean =>
    words.includes(first);

const HARMLESS_WHEN: Record<string, (args: string[]) => boolean> = {
  branch: listsOnly,
  tag: listsOnly,
  stash: firstIs("list", "show"),
  remote: firstIs(undefined, "-v", "show", "get-url"),
  worktree: firstIs("list"),
  "symbolic-ref": (args) => args.filter((arg) => !/^(--short|-q|--quiet)$/.test(arg)).length === 1,
  submodule: firstIs(undefined, "status", "summary"),
  reflog: (args) => !["expire", "delete", "drop"].includes(args[0] ?? ""),
  fetch: (args) => !args.some((arg) => arg.includes(":") && !arg.includes("//")),
  config: (args) =>
    args.some((arg) => /^(--get|-l$|--list$|get$|list$)/.test(arg)) ||
    (args.filter((arg) => !/^--(global|local|system|bool|path)$/.test(arg)).length === 1 &&
      !args.some((arg) => /^(-e|--edit|edit)$/.test(arg))),
  apply: (args) =>
    args.includes("--check") || !args.some((arg) => /^(-R|--reverse|--cached|--index|-3|--3way)$/.test(arg)),
  clean: (args) => args.some((arg) => /^(-\w*n\w*|--dry-run)$/.test(arg)),
};

const TAKES_VALUE = ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"];

const subcommandAt = (args: string[]): number =>
  args.findIndex((arg, index) => !arg.startsWith("-") && !TAKES_VALUE.includes(args[index - 1] ?? ""));

const PUBLISHES =
  /^((npm|pnpm|yarn|bun|cargo|poetry|uv) ((?!run |test |-- )\S+ )*?(un)?publish|(npm|pnpm|yarn) version (?!.*--no-git-tag-version)\S+|(docker|gem) push|twine upload|(gh|glab) (pr|mr|release|repo|issue) (?!view|list|diff|status|checks|clone|download)\S+|(jj|hg|svn) (?!st|log|diff|show)\S+)(?= |$)/;

/** Names the operation if it could destroy the user's work, rewrite their repository or publish. */
export function riskOf({ program, args }: SimpleCommand): string | undefined {
  if (program !== "git")
    return args.includes("--dry-run") ? undefined : PUBLISHES.exec([program, ...args].join(" "))?.[0];
  const at = subcommandAt(args);
  const subcommand = args[at];
  if (subcommand === undefined || HARMLESS.has(subcommand)) return undefined;
  return Object.hasOwn(HARMLESS_WHEN, subcommand) && HARMLESS_WHEN[subcommand]?.(args.slice(at + 1))
    ? undefined
    : `git ${subcommand}`;
}

const LOCAL = [
  ...["add", "rm", "mv", "commit", "stash", "reset", "restore", "checkout", "switch", "clean", "apply", "am", "revert"],
  ...["merge", "rebase", "cherry-pick", "bisect", "branch", "tag", "update-index", "gc", "submodule", "fetch", "pull"],
];

/** Whether it is git changing only the repository that it runs in, and that lies in this folder. */
export function staysInRepository({ program, args, cwd }: SimpleCommand, root: string): boolean {
  if (program !== "git") return false;
  const options = args.slice(0, subcommandAt(args));
  const folder = options.reduce((from, arg, index) => (options[index - 1] === "-C" ? pathOf(from, arg) : from), cwd);
  const goesElsewhere = options.some((arg) => /^--(git-dir|work-tree)/.test(arg));
  return (
    !goesElsewhere && !folder.includes("$") && isInside(root, folder) && LOCAL.includes(args[options.length] ?? "")
  );
}

/** The ways round `git checkout` that are made of harmless parts: git's output, put over the files. */
export function revertsByHand(commands: SimpleCommand[], isProjectFile: (path: string) => boolean): boolean {
  const subcommandOf = ({ program, args }: SimpleCommand): string =>
    (program === "git" && args[subcommandAt(args)]) || "";
  /** By file: the git commands whose output is in it. */
  const written = new Map<string, string[]>();
  return commands.some((command) => {
    const fed = [
      ...command.sources.map(subcommandOf),
      ...[command, ...command.sources]
        .flatMap((one) => [...one.inputs, ...pathsIn(one)])
        .flatMap((path) => written.get(path) ?? []),
    ];
    const printed = [subcommandOf(command), ...fed];
    const outputs = [...command.outputs, ...replacedBy(command)];
    for (const path of outputs) written.set(path, printed);
    const has = (list: string[], ...names: string[]): boolean => names.some((name) => list.includes(name));
    const patches =
      command.program === "patch" || (subcommandOf(command) === "apply" && !command.args.includes("--check"));
    return (
      (has(printed, "show", "cat-file") && outputs.some(isProjectFile)) ||
      (patches && has(fed, "diff", "show")) ||
      (command.program === "tar" && has(fed, "archive"))
    );
  });
}
