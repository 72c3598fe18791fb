import assert from "node:assert/strict";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Captures, Said } from "../restore.ts";
import { released } from "./released.ts";

const { keyOf, slugOf } = await released("src/base/text.ts");
const { unlessMissing } = await released("src/base/files.ts");
const { History } = await released("src/changes/history.ts");
const { CHECKOUT, runCli, treeOf } = await released("test/cli.ts");
const { until } = await released("test/harness/until.ts");

/** False stands for a folder. */
type Files = Record<string, string | false>;
export type Capture = { lead: string; project: Files; state: Files; said: Said };

export async function saidIn(cwd: string, env: object, state: string): Promise<Said> {
  const print = async (...args: string[]) => {
    const { code, stdout, text } = await runCli(args, { cwd, env });
    assert.equal(code, 0, text);
    return stdout;
  };
  return {
    status: JSON.parse(await print("status", "--json")),
    diff: await print("diff", "--raw"),
    historyEntries: [...new History({ state }).read()].length,
  };
}

const filesIn = (folder: string, leftOut: RegExp): Files =>
  Object.fromEntries(Object.entries<string | false>(treeOf(folder)).filter(([path]) => !leftOut.test(path)));

/** A watch holds copies of the host's config files, which are the recording machine's own. */
function withinProject(watch: string, dir: string): string {
  const lock = JSON.parse(watch);
  const before = Object.entries(lock.note.before).filter(([path]) => path.startsWith(`${dir}/`));
  return JSON.stringify({ ...lock, note: { ...lock.note, before: Object.fromEntries(before) } });
}

export async function capture({ dir, env }, lead: string): Promise<Capture> {
  const state = join(env.XDG_STATE_HOME, "opencode-squad", `${slugOf(basename(dir))}-${keyOf(dir)}`);
  const read = () =>
    unlessMissing(() => [filesIn(dir, /^(\.git|opencode\.json)(\/|$)/), filesIn(state, /^(git|scanned)(\/|$)/)]);
  // The host goes on writing for a moment after it has called the model.
  const { trees, said } = await until(async () => {
    const trees = read();
    const said = await saidIn(dir, env, state);
    return trees && isDeepStrictEqual(trees, read()) && { trees, said };
  }, "the files to stand still");

  const marks = { state, dir, dirKey: keyOf(dir), lead, leadKey: keyOf(lead) };
  const mark = (text: string) =>
    Object.entries(marks)
      .reduce((rest, [name, value]) => rest.replaceAll(value, `{{${name}}}`), text)
      .replace(/^\{"pid":\d+/, '{"pid":{{pid}}');
  const portable = ([path, content]: [string, string | false]) => {
    if (content === false) return [mark(path), false];
    const marked = mark(path.startsWith("watch/") ? withinProject(content, dir) : content);
    for (const own of [`${tmpdir()}/`, basename(dirname(dir)), CHECKOUT])
      assert(!marked.includes(own), `${path} names ${own}: ${marked}`);
    // The history is addressed by byte, and the other two by hash.
    if (/^history\/|\/objects\/|\/(design|requirements)\.json$/.test(path)) assert.equal(marked, content, path);
    assert(!/\{\{\w+\}\}/.test(content), `${path} holds what reads as a placeholder`);
    return [mark(path), marked];
  };
  const [project, stored] = trees.map((files: Files) => Object.fromEntries(Object.entries(files).map(portable)));
  const status = said.status.map((job) => (job.state === "running" ? { ...job, state: "paused" } : job));
  return { lead, project, state: stored, said: { ...said, status } };
}

export function pack(captures: Record<string, Capture>): Captures {
  const all = Object.values(captures).flatMap(({ project, state }) => [project, state].flatMap(Object.values));
  // Sorted, the versions of one file lie close enough together for gzip.
  const contents = [...new Set(all.filter((content) => content !== false))].sort();
  const indexed = (files: Files) =>
    Object.fromEntries(
      Object.entries(files).map(([path, content]) => [path, content === false ? null : contents.indexOf(content)]),
    );
  const steps = Object.entries(captures).map(([step, one]) => [
    step,
    { ...one, project: indexed(one.project), state: indexed(one.state) },
  ]);
  return { contents, steps: Object.fromEntries(steps) };
}
