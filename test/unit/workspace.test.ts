import { readFileSync, realpathSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { takeBase } from "../../src/workspace/base.ts";
import { InPlace } from "../../src/workspace/in-place.ts";
import { Copy } from "../../src/workspace/workspace.ts";
import { COMMIT, jobIn, killedAt, startJob, userFolder } from "./workspace-fixture.ts";

const PROJECT = { ".gitignore": "lib/\ndist/\n*.local\n", a: "1\n2\n3\n", b: "b\n" };

function project() {
  const user = userFolder({ ...PROJECT, "lib/old.js": "" }, `git init -qb main; git add -f lib; ${COMMIT}`);
  user.write({ ".env": "KEY=1", "dist/app.js": "", "config/my.local": "mine", "node_modules/x/index.js": "" });
  return user;
}

test.each([
  "git add -A; git commit -qm mine; git checkout -qb other",
  "git stash -uq; git stash pop -q; git remote add origin ../nowhere; touch .git/index.lock",
  "git add -A; git clean -qfdx",
  "rm -rf .git",
])("the work is the same after an agent's `%s`, and the checkout is mended", async (line) => {
  const { workspace, copy, base, changed } = await startJob(project().root);
  copy.sh(`git mv b c; echo new > new; ${line}`);
  const commit = await workspace.commit("work");
  expect(await changed(base.commit, commit)).toEqual(["b", "c", "new"]);
  await workspace.open(commit);
  expect(copy.sh("git status --porcelain; git remote; git rev-parse HEAD; cat .env")).toBe(`${commit}\nKEY=1`);
});

test("copies of ignored files and caches stay out of a commit, whatever becomes of the ignore rules", async () => {
  const { workspace, copy, base, work, changed } = await startJob(project().root);
  copy.sh("git init -q inner; git init -q inner/most");
  copy.write({ "inner/most/a": "", "inner/x.local": "", "lib/old.js": "2", "lib/built.js": "", ".env": "KEY=2" });
  copy.write({ "lib/new.js": "", "dist/new.js": "", "config/app.js": "", "lib/id_rsa": "", ".boards/a": "" });
  workspace.include(["lib/new.js", "dist/new.js", "dist/app.js", "config/my.local", ".env", "lib/id_rsa", ".boards/a"]);
  const first = (await work()).after;
  expect(await changed(base.commit, first)).toEqual([
    "config/app.js",
    "dist/new.js",
    "inner/most/a",
    "lib/built.js",
    "lib/new.js",
    "lib/old.js",
  ]);
  expect(await changed(first, (await work({ ".gitignore": "lib/\ninner/\n", "a.pyc": "" })).after)).toEqual([
    ".gitignore",
  ]);
  expect(await workspace.changedIgnored()).toEqual([".env", "inner/x.local", "lib/id_rsa"]);

  await workspace.remove();
  expect(workspace.exists()).toBe(false);
  await workspace.open(first);
  expect(copy.sh("ls dist")).toBe("app.js\nnew.js");
});

test("a commit that was cut short loses nothing, whether or not it had been saved", async () => {
  const { workspace, copy, base } = await startJob(project().root);
  copy.write({ a: "work", b: null, new: "" });
  let saved = "";
  const cutShort = (commit: string) => {
    saved = commit;
    throw new Error("cut short");
  };
  await expect(workspace.commit("work", cutShort)).rejects.toThrow("cut short");
  await workspace.open(base.commit);
  expect(copy.read("a")).toBe("work");
  expect(await workspace.open(saved)).toEqual({ leftOut: [] });
  expect(await workspace.commit("work")).toBe(saved);
});

test("a peek gives what a commit would, and moves nothing", async () => {
  const { repository, workspace, copy, base, filesOf, changed } = await startJob(project().root);
  expect(await workspace.peek()).toBe(base.commit);
  for (const text of ["x\n", "y\n"]) {
    copy.write({ b: text });
    expect((await filesOf(await workspace.peek())).b).toBe(text);
  }
  expect(copy.sh("git status --porcelain")).toBe("M b");
  const [peeked, commit] = await Promise.all([new Copy(repository, 0).peek(), workspace.commit("work")]);
  expect(await changed(peeked, commit)).toEqual([]);
});

test("a switch carries uncommitted changes over, and saves those that conflict", async () => {
  const { workspace, copy, base, work, changed } = await startJob(project().root);
  const { after } = await work({ a: "one\n2\n3\n", b: "other\n", ".gitignore": `${PROJECT[".gitignore"]}out\n` });
  copy.write({ a: "one\n2\nthree\n", b: "by hand\n", new: "", out: "built" });
  expect(await workspace.open(after)).toEqual({ leftOut: [] });
  const written = statSync(copy.path("b")).mtimeMs;

  const { keptPatch } = await workspace.open(base.commit);

  expect(["a", "b", "new", "out"].map(copy.read)).toEqual(["1\n2\nthree\n", "b\n", "", null]);
  expect(readFileSync(keptPatch, "utf8")).toContain("+by hand");
  expect(statSync(copy.path("b")).mtimeMs).toBeGreaterThan(written);
  expect(await changed(base.commit, await workspace.commit("carried"))).toEqual(["a", "new"]);
});

test("a check's changes to files are committed, and its new files dropped, also after a kill", async () => {
  const { repository, workspace, copy, base, changed } = await startJob(project().root);
  workspace.beginChecks();
  copy.write({ a: "formatted", b: null, "report/index.html": "", "dist/built.js": "" });
  copy.write({ "report/.gitignore": "*.html" });
  workspace.include(["a"]);
  const { commit, dropped } = await workspace.commitCheckChanges("checks");
  expect([await changed(base.commit, commit), dropped]).toEqual([
    ["a", "b"],
    ["report/.gitignore", "report/index.html"],
  ]);

  workspace.beginChecks();
  copy.write({ a: "half", junk: "" });
  await new Copy(repository, 0).open(commit);
  expect(["a", "junk", "report", "dist/built.js"].map(copy.read)).toEqual(["formatted", null, null, ""]);
  copy.write({ a: "an agent's" });
  await workspace.open(commit);
  expect(copy.read("a")).toBe("an agent's");
});

test("a link into the user's folder leads into the copy, and is no change", async () => {
  const user = userFolder({ a: "1" }, `ln -s "$PWD/a" link; git init -q; ${COMMIT}`);
  const { workspace, copy, base, work, changed } = await startJob(user.root);
  expect(await changed(base.commit, (await work({ a: "2" })).after)).toEqual(["a"]);
  await workspace.reset(base.commit);
  expect([realpathSync(copy.path("link")), copy.sh("git status --porcelain")]).toEqual([copy.path("a"), ""]);
  expect(await workspace.peek()).toBe(base.commit);
});

test("a package of a monorepo gets the whole worktree, and its own folder even if that is empty", async () => {
  const user = userFolder({ a: "a", "packages/new/.boards/a.md": "" });
  const { workspace, copy } = await startJob(user.path("packages/new"));
  expect(workspace.dir).toBe(copy.path("packages/new"));
  expect(copy.sh("cat a; ls -A packages/new")).toBe("a");
});

test("an abort, and a kill in mid-copy or mid-switch, are harmless", async () => {
  const user = project();
  const { repository, workspace, copy, changed } = jobIn(user.root);
  const { commit } = await takeBase(repository);
  const killOpening = async (target: string) =>
    expect(
      await killedAt(user.root, new RegExp(`index.${target}`), `await new Copy(repository, 0).open("${target}")`),
    ).toBe("SIGKILL");
  await expect(workspace.open(commit, AbortSignal.abort())).rejects.toThrow("abort");
  await killOpening(commit);
  expect(workspace.exists()).toBe(false);
  await workspace.open(commit);
  copy.write({ b: "2", c: "" });
  const next = await workspace.commit("work");
  expect(await changed(commit, next)).toEqual(["b", "c"]);

  copy.write({ a: "by hand" });
  await killOpening(commit);
  copy.write({ b: "" });
  await workspace.open(next);
  expect(["a", "b", "c", ".env"].map(copy.read)).toEqual(["by hand", "2", "", "KEY=1"]);
});

test("in place, only what changes during an assignment is the job's, and nothing is written", async () => {
  const user = project();
  const { repository, changed } = jobIn(user.root);
  const base = (await takeBase(repository)).commit;
  const workspace = new InPlace(repository, base);
  user.write({ note: "before" });
  await workspace.open(base);
  user.write({ a: "job", "lib/new.js": "", "config/my.local": "edited", ".gitignore": "lib/\n" });
  workspace.include(["lib/new.js", "config/my.local"]);
  await new InPlace(repository, base).open(base);
  const first = await workspace.commit("work");
  expect(await changed(base, first)).toEqual([".gitignore", "a", "lib/new.js"]);

  workspace.beginChecks();
  user.write({ a: "formatted", b: "formatted", junk: "" });
  const { commit } = await workspace.commitCheckChanges("checks");
  expect(await changed(first, commit)).toEqual(["a"]);

  await workspace.open(commit);
  user.write({ note: "during a review" });
  workspace.close();
  await workspace.open(commit);
  user.write({ "lib/new.js": "2" });
  expect(await changed(commit, await workspace.peek())).toEqual(["lib/new.js"]);
  await workspace.reset(base);
  expect(["a", "junk"].map(user.read)).toEqual(["formatted", ""]);
});
