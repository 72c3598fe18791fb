import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { shortDiff } from "../../src/edits/diff.ts";
import { History } from "../../src/edits/history.ts";
import { commandAuthor, markOf, shellLockFile } from "../../src/edits/running.ts";
import { tempProject } from "./folder.ts";

async function watched(files: Record<string, string>) {
  const project = tempProject(files);
  await project.changes.scanner.scan();
  /** Does something as an agent's shell command. */
  async function shell(work: () => void) {
    const finish = await project.changes.commands.begin({ id: "call", line: "a command" });
    work();
    await finish();
  }
  const history = () => [...project.changes.ledger.history.read()].map(({ path, agent }) => `${path} ${agent}`).sort();
  return { ...project, shell, history, path: (name: string) => join(project.dir, name) };
}

describe("a command's changes", () => {
  test("include a folder that a shell moved, and a file that came and went", async () => {
    const { shell, write, path, history } = await watched({ "old/a.txt": "a" });
    await shell(() => renameSync(path("old"), path("new")));
    await shell(() => write("brief.txt", "x"));
    await shell(() => rmSync(path("brief.txt")));
    expect(history()).toEqual(
      ["brief.txt", "brief.txt", "new/a.txt", "old/a.txt"].map((name) => `${name} unattributed`),
    );
  });

  test("are all found, once, also after the snapshot has taken many in", async () => {
    const { shell, write, path, history } = await watched({});
    const names = Array.from({ length: 250 }, (_, index) => `f${index}`);
    await shell(() => names.map((name) => write(name, "x")));
    await shell(() => {});
    await shell(() => names.map((name, index) => (index % 2 ? write(name, "y") : rmSync(path(name)))));
    await shell(() => {});
    expect(history()).toEqual(names.flatMap((name) => Array(2).fill(`${name} unattributed`)).sort());
  });
});

test.skipIf(process.getuid?.() === 0)("an unreadable file keeps no other change from being recorded", async () => {
  const { changes, dir, write } = tempProject({ "locked.txt": "x", "a.txt": "one" });
  chmodSync(join(dir, "locked.txt"), 0);
  const finish = await changes.commands.begin({ id: "call", line: "a command" });
  write("a.txt", "two");
  await finish();
  expect(Array.from(changes.ledger.history.read(), ({ path }) => path)).toEqual(["a.txt"]);
});

test("a home folder is never crawled, and its edits are gated all the same", async () => {
  const { dir, dirs, changes, write } = tempProject({ "a.txt": "one" });
  for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, dir);
  const call = {
    id: "1",
    session: "s",
    agent: "build",
    tool: "write",
    permission: "edit",
    paths: [join(dir, "a.txt")],
  };
  await (await changes.commands.begin({ id: "1", line: "true" }))();
  await (await changes.beginRead(call))(true);
  write("a.txt", "two");
  expect(await changes.beginEdit(call)).toEqual({ refusal: expect.stringContaining("+two") });
  expect(existsSync(join(dirs.state, "git"))).toBe(false);
});

test("the history pages by cursor and path, and drops its oldest part past 64 MiB", () => {
  const { dirs } = tempProject();
  const history = new History(dirs);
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

test.for([
  [600, 10, false],
  [20_000, 2, true],
])(
  "of %i lines with every %ith changed, the counts are git's, and a cut diff says so first",
  ([length, step, isCut]) => {
    const version = (mark: string) => {
      const lines = Array.from({ length }, (_, line) => `${line}${line % step ? "" : mark}\n`);
      return { id: mark, mode: "100644", content: Buffer.from(lines.join("")) };
    };
    const { diff, added, removed } = shortDiff(version("a"), version("b"));
    expect([added, removed, diff.startsWith("[cut"), diff.length <= 8192]).toEqual([
      length / step,
      length / step,
      isCut,
      true,
    ]);
  },
);

test("a command that outlives its host is still named for what it writes, and after it the user is", async () => {
  const { dirs, changes, write, history } = await watched({});
  const command = spawn("sleep", ["100"], { env: { ...process.env, ...markOf("s") } });
  onTestFinished(() => void command.kill());
  const note = commandAuthor("sleep 100", { session: "s", agent: "developer" });
  write(shellLockFile(dirs, "call"), JSON.stringify({ pid: 2 ** 22 + 1, note }));
  await changes.scan();
  write("late.txt", "x");
  await changes.scan();
  command.kill();
  await once(command, "exit");
  await changes.scan();
  write("mine.txt", "x");
  await changes.scan();
  expect(history()).toEqual(["late.txt unattributed", "mine.txt user"]);
});

test("a short diff turns the old text into the new", () => {
  const text = fc
    .array(fc.constantFrom("a\n", "b\n", "é\n", "\n", "a"), { maxLength: 30, size: "max" })
    .map((parts) => parts.join(""));
  const version = (content: string) => ({ id: "", mode: "", content: Buffer.from(content) });
  fc.assert(
    fc.property(text, text, text, text, (head, old, now, tail) => {
      const [before, after] = [head + old + tail, head + now + tail];
      const { diff } = shortDiff(version(before), version(after));
      if (before !== after) expect(applyPatch(before, `${diff.replace(/^@@ -1,0/, "@@ -0,0")}\n`)).toBe(after);
    }),
    { seed: 7, numRuns: 2000 },
  );
});
