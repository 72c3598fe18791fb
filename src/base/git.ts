import { execFile, spawnSync } from "node:child_process";
import { codeOf } from "./files.ts";

const MAX_FILES = 300_000;
const MAX_BYTES = 4 * 2 ** 30;

export interface ProgramOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: string | Buffer;
  signal?: AbortSignal;
  /** Exit codes beside 0 that are an answer and not a failure. */
  accept?: number[];
}

/** Inherited, as inside a git hook, these would point git at another repository or change what it prints. */
const NOT_INHERITED =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|DIFF_OPTS|\w+_PATHSPECS)$/;

/** Reads take no locks. */
export function gitEnvironment(extra?: Record<string, string>): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
  return { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: "0", GIT_LITERAL_PATHSPECS: "1", ...extra };
}

/** For git's work on the plugin's own files, where the user's config would run their hooks and could hide changes. */
export const WITHOUT_USER_CONFIG = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: "0",
  GIT_CONFIG_PARAMETERS: "'core.attributesFile=/dev/null' 'core.longpaths=true'",
  GIT_ATTR_NOSYSTEM: "1",
};

/** Even a read of the user's index would start their file monitor, which is a hook or a daemon. */
const ALWAYS = ["-c", "core.fsmonitor=false"];

export function runProgram(program: string, args: string[], options: ProgramOptions): Promise<Buffer> {
  const { cwd, env, input, signal, accept } = options;
  return new Promise((resolve, reject) => {
    const child = execFile(
      program,
      args,
      { cwd, signal, env: gitEnvironment(env), encoding: "buffer", maxBuffer: 2 ** 30, windowsHide: true },
      (error, stdout, stderr) => {
        if (!error || accept?.includes(Number(error.code))) resolve(stdout);
        else if (codeOf(error) === "ENOENT") reject(new Error(`${program} is not installed, or not on the PATH.`));
        else reject(new Error(`${program} failed: ${stderr.toString().trim() || error.message}`, { cause: error }));
      },
    );
    // A program that exits early closes the pipe; its exit code tells the story.
    child.stdin?.on("error", () => {}).end(input);
  });
}

export const gitBytes = (args: string[], options: ProgramOptions): Promise<Buffer> =>
  runProgram("git", [...ALWAYS, "-c", "core.quotePath=false", ...args], options);

export const git = async (args: string[], options: ProgramOptions): Promise<string> =>
  (await gitBytes(args, options)).toString();

/** One short answer, or nothing where git has none. */
export function askGit(cwd: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync("git", [...ALWAYS, ...args], {
    cwd,
    env: gitEnvironment(),
    encoding: "utf8",
    windowsHide: true,
  });
  return status === 0 ? stdout.trim() || undefined : undefined;
}

/** What is wrong with the git that printed this version, if it is too old for a job. */
export function oldGitFault(version: string): string | undefined {
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  return major * 1000 + minor < 2038 ? `A job needs git 2.38 or newer, and this is ${version}.` : undefined;
}

export const splitNul = (output: string): string[] => output.split("\0").filter(Boolean);

/** Blobs by id, in one call. Those that the repository lacks are left out. */
export async function readBlobs(
  ids: string[],
  run: (args: string[], options: { input: string }) => Promise<Buffer>,
): Promise<Map<string, Buffer>> {
  const found = new Map<string, Buffer>();
  if (ids.length === 0) return found;
  const output = await run(["cat-file", "--batch"], { input: `${[...new Set(ids)].join("\n")}\n` });
  for (let offset = 0; offset < output.length; ) {
    const start = output.indexOf("\n", offset) + 1;
    const [id = "", , size] = output.toString("latin1", offset, start - 1).split(" ");
    if (size) found.set(id, output.subarray(start, start + Number(size)));
    offset = size ? start + Number(size) + 1 : start;
  }
  return found;
}

/** The folders above a path as git spells it, outermost first: `a` and `a/b` for `a/b/c`. */
export const ancestorPaths = (path: string): string[] =>
  [...path.matchAll(/\/(?!$)/g)].map(({ index }) => path.slice(0, index));

/** A patch as git prints it by default, whatever the user has configured. */
export const PLAIN_DIFF = ["--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"];

/** Brings the index in line with the files whose paths come on stdin, be they new, changed or gone. */
export const UPDATE_INDEX = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];

/** Files keep their bytes, whatever the project's attributes say. */
export const ATTRIBUTES = "* -text -filter -ident -working-tree-encoding\n";

/** Since 2.37, git streams "big" files into one pack, three times as fast as an object file for each. It is not pruned. */
export const INTO_ONE_PACK = ["-c", "core.bigFileThreshold=1"];

/** How many paths one update of an index gets, since git searches such a pack linearly. */
export const INDEX_BATCH = 10_000;

export function assertTrackable(root: string, files: number, bytes: number): void {
  if (files > MAX_FILES || bytes > MAX_BYTES)
    throw new Error(`${root} has over ${MAX_FILES} files or 4 GiB to track. Add generated folders to .gitignore.`);
}

export const branchName = (ref = ""): string => ref.replace(/^refs\/heads\//, "");
