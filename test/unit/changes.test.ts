import { chmodSync, existsSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { shortDiff } from "../../src/edits/diff.ts";
import { History } from "../../src/edits/history.ts";
import { applyUndo, netEdits, planUndo } from "../../src/edits/reverse.ts";
import { FILE_CLOCK_LAG_MS } from "../../src/edits/running.ts";
import { Trail } from "../../src/edits/trail.ts";
import { until } from "../harness/until.ts";
import { tempProject } from "./folder.ts";

const numbered = (changes: Record<number, string> = {}) =>
  Array.from({ length: 20 }, (_, line) => `${changes[line] ?? line}\n`).join("");

async function withJob(files: Record<string, string>) {
  const project = tempProject(files);
  const trail = new Trail(project.place, join(project.place.state, "trail"));
  await project.changes.scanner.scan();
  /** Does something as a job's shell command. */
  async function shell(work: () => void) {
    const calledAt = Date.now();
    await until(() => Date.now() > calledAt + 2 * FILE_CLOCK_LAG_MS, "the file clock to move on");
    const finish = await project.changes.beginShell("call", "a command", { trail: trail.folder, piece: "a" });
    work();
    await finish(true);
  }
  const history = () => [...project.changes.ledger.history.read()].map(({ path, agent }) => `${path} ${agent}`).sort();
  return { ...project, trail, shell, history, path: (name: string) => join(project.dir, name) };
}

describe("a job's changes", () => {
  test("are told from the user's in the same file, and undone without them", async () => {
    const { place, trail, shell, write, read, path } = await withJob({
      "a.txt": numbered(),
      "run.sh": "x",
      "gone.txt": "x",
    });
    await shell(() => {
      write("a.txt", numbered({ 1: "job" }));
      write("new/deep.txt", "x");
      chmodSync(path("run.sh"), 0o755);
      rmSync(path("gone.txt"));
    });
    write("a.txt", numbered({ 1: "job", 10: "user" }));
    await shell(() => write("other.txt", "x"));
    await shell(() => write("a.txt", numbered({ 1: "job", 10: "user", 18: "job" })));
    expect(await trail.patch(await netEdits(trail))).not.toContain("+user");

    applyUndo(place, trail, await planUndo(place, trail));
    expect(read("a.txt")).toBe(numbered({ 10: "user" }));
    expect(readdirSync(place.dir).sort()).toEqual(["a.txt", "gone.txt", "run.sh"]);
    expect(statSync(path("run.sh")).mode & 0o100).toBe(0);
    expect(await planUndo(place, trail)).toEqual({ edits: [], conflicts: [], skipped: [] });
  });

  test("are a conflict where the user has since changed the same lines", async () => {
    const { place, trail, shell, write } = await withJob({ "a.txt": numbered() });
    await shell(() => write("a.txt", numbered({ 5: "job" })));
    write("a.txt", numbered({ 5: "user" }));
    expect((await planUndo(place, trail)).conflicts).toEqual([{ path: "a.txt", why: "changed since, near line 6" }]);
  });

  test("include a folder that a shell moved, and a file that came and went", async () => {
    const { shell, write, path, history } = await withJob({ "old/a.txt": "a" });
    await shell(() => renameSync(path("old"), path("new")));
    await shell(() => write("brief.txt", "x"));
    await shell(() => rmSync(path("brief.txt")));
    expect(history()).toEqual(
      ["brief.txt", "brief.txt", "new/a.txt", "old/a.txt"].map((name) => `${name} unattributed`),
    );
  });

  test("are all found, once, also after the snapshot has taken many in", async () => {
    const { shell, write, path, history } = await withJob({});
    const names = Array.from({ length: 250 }, (_, index) => `f${index}`);
    await shell(() => names.map((name) => write(name, "x")));
    await shell(() => {});
    await shell(() => names.map((name, index) => (index % 2 ? write(name, "y") : rmSync(path(name)))));
    await shell(() => {});
    expect(history()).toEqual(names.flatMap((name) => Array(2).fill(`${name} unattributed`)).sort());
  });
});

test("a home folder is never crawled, and its edits are gated all the same", async () => {
  const { dir, place, changes, write } = tempProject({ "a.txt": "one" });
  for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, dir);
  const call = {
    id: "1",
    session: "s",
    agent: "build",
    tool: "write",
    permission: "edit",
    paths: [join(dir, "a.txt")],
  };
  await (await changes.beginShell("1", "true"))(true);
  await (await changes.beginRead(call))(true);
  write("a.txt", "two");
  expect(await changes.beginEdit(call)).toEqual({ refusal: expect.stringContaining("+two") });
  expect(existsSync(join(place.state, "git"))).toBe(false);
});

test("the history pages by cursor and path, and drops its oldest part past 64 MiB", () => {
  const { place } = tempProject();
  const history = new History(place);
  const add = (path: string, diff = "") =>
    history.append({ path, rev: 1, session: null, agent: "user", tool: "", note: "", at: "", diff });
  const ids = ["src/a.ts", "src/a.tsx", "b.ts", "src/a.ts"].map((path) => add(path, ',"path":"src/a.ts'));
  const found = (query: object) => Array.from(history.read(query), ({ id }) => id);
  expect([found({ path: "src/a.ts" }), found({ path: "src", before: ids[3] }), found({ after: ids[2] })]).toEqual([
    [ids[3], ids[0]],
    [ids[1], ids[0]],
    [ids[3]],
  ]);
  for (let index = 0; index < 70; index++) add("big", "x".repeat(2 ** 20));
  expect(found({ path: "src" })).toEqual([]);
  expect(found({})).toHaveLength(64);
});

test("a short diff turns the old text into the new", () => {
  const text = fc
    .array(fc.constantFrom("a\n", "b\n", "é\n", "\n", "a"), { maxLength: 30, size: "max" })
    .map((parts) => parts.join(""));
  const version = (content: string) => ({ id: "", mode: "", content: Buffer.from(content) });
  fc.assert(
    fc.property(text, text, text, text, (head, old, now, tail) => {
      const [before, after] = [head + old + tail, head + now + tail];
      const diff = shortDiff(version(before), version(after));
      if (before !== after) expect(applyPatch(before, `${diff.replace(/^@@ -1,0/, "@@ -0,0")}\n`)).toBe(after);
    }),
    { seed: 7, numRuns: 2000 },
  );
});
