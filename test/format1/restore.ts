// What version 0.1.0 had on disk at each step of a job, as record.ts captured it.
import { existsSync, mkdirSync, realpathSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { keyOf, slugOf } from "../../src/base/text.ts";
import { load } from "./stored.ts";

/** What 0.1.0 says of a capture once its host is dead, so a job that was running reads as paused. */
export interface Said {
  /** `status --json`, parsed. Its `session` is the recorded lead. */
  status: Record<string, unknown>[];
  /** `diff --raw` */
  diff: string;
  historyEntries: number;
}

/** By path, an index into `contents`, or null for a folder. */
type Tree = Record<string, number | null>;

export interface Captures {
  /** One character per byte. */
  contents: string[];
  steps: Record<string, { lead: string; project: Tree; state: Tree; said: Said }>;
}

const { contents, steps } = load<Captures>("captures");

export const STEPS: string[] = Object.keys(steps);

export const SAID: Record<string, Said> = Object.fromEntries(STEPS.map((step) => [step, steps[step].said]));

// Above the highest process id of Linux and macOS.
const DEAD_PID = 2 ** 22 + 1;
// What changed while a dead lock was last alive is blamed on its holder, and may be put back.
const LONG_AGO = new Date("2000-01-01");

/**
 * `dir` is the top of its worktree, or outside git. `stateHome` is `$XDG_STATE_HOME/opencode-squad`.
 * Returns the state folders that it has filled, and the job's session.
 */
export function restore(step: string, to: { dir: string; stateHome: string; session?: string }) {
  const capture = steps[step];
  if (!capture) throw new Error(`There is no capture "${step}". The steps are ${STEPS.join(", ")}.`);
  mkdirSync(to.dir, { recursive: true });
  const dir = realpathSync(to.dir);
  refuseSubfolder(dir);
  const state = join(to.stateHome, `${slugOf(basename(dir))}-${keyOf(dir)}`);
  const session = to.session ?? capture.lead;
  const values = { dir, dirKey: keyOf(dir), state, lead: session, leadKey: keyOf(session), pid: String(DEAD_PID) };
  // Paths stand only inside JSON strings.
  const fill = (text: string) =>
    text.replace(/\{\{(\w+)\}\}/g, (_, name: keyof typeof values) =>
      Buffer.from(JSON.stringify(values[name]).slice(1, -1)).toString("latin1"),
    );
  const lay = (tree: Tree, folder: string) => {
    for (const [name, index] of Object.entries(tree)) {
      const path = join(folder, fill(name));
      mkdirSync(index === null ? path : dirname(path), { recursive: true });
      if (index === null) continue;
      writeFileSync(path, fill(contents[index]), "latin1");
      if (contents[index].includes("{{pid}}")) utimesSync(path, LONG_AGO, LONG_AGO);
    }
  };
  mkdirSync(state, { recursive: true, mode: 0o700 });
  lay(capture.project, dir);
  lay(capture.state, state);
  return { state, projectState: join(state, "projects", values.dirKey), session };
}

function refuseSubfolder(dir: string): void {
  let folder = dir;
  while (!existsSync(join(folder, ".git"))) {
    if (dirname(folder) === folder) return;
    folder = dirname(folder);
  }
  if (folder !== dir) throw new Error(`${dir} is inside the worktree ${folder}. Restore into the top of a worktree.`);
}
