import type { Args } from "./args.ts";

type Flags = { [Name in keyof Args]?: { help: string; value?: string; short?: string; multiple?: boolean } };

export interface Verb {
  name: string;
  target?: string;
  help: string;
  flags: Flags;
  /** On demand, so that no command pays for the code of another. A fault is thrown. */
  load(): Promise<{ run(args: Args): void | Promise<void> }>;
}

const SCOPE: Flags = {
  global: { help: "For all your projects" },
  project: { help: "For the project in dir, or the one you are in" },
  "dry-run": { help: "Show the diff and change nothing" },
};
const YES: Flags = { yes: { short: "y", help: "Ask nothing" } };
const HOST: Flags = { host: { value: "path", help: "The opencode program, if not the one on the PATH" } };

export const VERBS: Verb[] = [
  {
    name: "install",
    target: "dir",
    help: "Add the squad to opencode, or upgrade it (--global or --project)",
    flags: { ...SCOPE, ...YES, ...HOST },
    load: () => import("./install.ts"),
  },
  {
    name: "uninstall",
    target: "dir",
    help: "Take it out again; boards and settings stay",
    flags: { ...SCOPE, ...YES },
    load: () => import("./uninstall.ts"),
  },
  {
    name: "doctor",
    help: "Ask opencode what it loaded, and say what is wrong",
    flags: HOST,
    load: () => import("./doctor.ts"),
  },
  {
    name: "status",
    help: "Show each job's phase, stages, cost and what it waits for",
    flags: { json: { help: "Print every job as JSON" } },
    load: () => import("./status.ts"),
  },
  {
    name: "sign",
    target: "job",
    help: "Answer the decision that a job waits for",
    flags: {
      answer: { value: "text", help: "An option's label or number, or what should change; may be piped in" },
      hash: { value: "hash", help: "Answer only if the decision is still the one shown with this hash" },
    },
    load: () => import("./sign.ts"),
  },
  {
    name: "diff",
    target: "job",
    help: "Print a job's work so far",
    flags: { raw: { help: "Print the exact patch, for git apply" } },
    load: () => import("./diff.ts"),
  },
  {
    name: "path",
    target: "job",
    help: "Print the folder in which you can try a job's work",
    flags: {},
    load: () => import("./path.ts"),
  },
  {
    name: "apply",
    target: "job",
    help: "Bring a job's work so far into your folder, uncommitted",
    flags: {},
    load: () => import("./apply.ts"),
  },
  {
    name: "branch",
    target: "job",
    help: "Put a job's work so far on a new branch, one commit per stage",
    flags: {},
    load: () => import("./branch.ts"),
  },
  {
    name: "pr",
    target: "job",
    help: "The same, then push it and open a pull request with gh",
    flags: { print: { help: "Only print the pull request's title and text" } },
    load: () => import("./pr.ts"),
  },
  {
    name: "undo",
    target: "job",
    help: "Take a job's work out of your folder again",
    flags: YES,
    load: () => import("./undo.ts"),
  },
  {
    name: "prove",
    target: "commit | a..b",
    help: "Show whether the tests notice the uncommitted changes, a commit or a range",
    flags: {
      check: { value: "line", multiple: true, help: "A test command, in place of the project's; may be repeated" },
      shard: { value: "i/n", help: "Try only the i-th of n parts of the faults" },
      refactoring: { help: "No test has to notice the change; only the changes to tests and checks are tried" },
      json: { help: "Print the warnings as JSON" },
    },
    load: () => import("./prove.ts"),
  },
  {
    name: "web",
    help: "Serve the board for your browser, and print its address",
    flags: { port: { value: "n", help: "The port on 127.0.0.1 (by default any free one)" } },
    load: () => import("./web.ts"),
  },
];
