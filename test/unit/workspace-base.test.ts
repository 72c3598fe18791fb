import { spawnSync } from "node:child_process";
import { truncateSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { takeBase, withNewCommits } from "../../src/workspace/base.ts";
import { pruneRepository } from "../../src/workspace/repository.ts";
import { COMMIT, folderAt, isRoot, jobIn, startJob, userFolder } from "./workspace-fixture.ts";

const hasLfs = spawnSync("git", ["lfs", "version"]).status === 0;
const ODD = ['a "b"\n\tc.txt', "-rf", ":(top)*", "caf\u00e9 \\x/[1].txt"];

test("the base is the folder as it stands, and taking it changes nothing of the user's", async () => {
  const user = userFolder(
    { ".gitignore": "lib/\n", "lib/old.js": "old", "test.pem": "tracked", dirty: "1", gone: "1", ".boards/a.md": "" },
    `git init -qb main; git add -f lib; ${COMMIT}; git tag -am one v1
     git init -q ../module; (cd ../module; echo m > m.txt; echo out > .gitignore; ${COMMIT})
     git submodule -q add ../module sub; echo staged > staged; git add staged; git init -q nested
     printf 'exit 1' > run.sh; chmod +x run.sh; ln -s dirty link; echo mine >> .git/info/exclude
     git config --global commit.gpgSign true; git config --global core.autocrlf true`,
  );
  user.write({ dirty: "2\r\n", gone: null, "lib/built.js": "", ".env": "KEY=1", "src/api_key/a.js": "a", mine: "" });
  user.write({ "sub/new": "", "sub/out": "", "nested/n": "", "a/__pycache__/a.pyc": "", "pkg/.boards/b.md": "" });
  user.write({ "py/pyvenv.cfg": "", "py/lib.py": "", ...Object.fromEntries(ODD.map((path) => [path, path])) });
  const before = user.state();

  const { base, filesOf, copy, repository, work } = await startJob(user.root);

  const files = await filesOf(base.commit);
  const expected = ".gitignore .gitmodules dirty lib/old.js link nested/n run.sh src/api_key/a.js staged test.pem";
  expect(Object.keys(files).sort()).toEqual(
    [...ODD, ...expected.split(" "), "sub/.gitignore", "sub/m.txt", "sub/new"].sort(),
  );
  expect(files.dirty).toBe("2\r\n");
  expect(base).toMatchObject({ branch: "refs/heads/main", head: user.sh("git rev-parse HEAD") });
  expect([".env", "lib/built.js", "sub/out", "mine", "py/lib.py"].map(copy.read)).toEqual(["KEY=1", "", "", "", ""]);
  expect([".boards/a.md", "pkg/.boards/b.md"].map(copy.read)).toEqual([null, null]);
  expect(copy.sh("git status --porcelain; git remote; git describe --abbrev=0; test -x run.sh -a -L link")).toBe("v1");
  expect((await work()).after).toBe(base.commit);
  expect(user.state()).toEqual(before);
  const own = new Set(user.inodes());
  expect(
    folderAt(repository.dirs.state)
      .inodes()
      .filter((inode) => own.has(inode)),
  ).toEqual([]);
});

const ORIGIN = `git init -qb main ../origin; cd ../origin; git config uploadpack.allowFilter true; mkdir d
  for n in 1 2; do echo $n > d/a; ${COMMIT}; done; cd ../project`;
const clone = (options: string) => `${ORIGIN}; git clone -q ${options} "file://$PWD/../origin" .`;
const FILE = "mkdir d; echo 2 > d/a";

test.each([
  ["no git", FILE, 1],
  ["no commit", `${FILE}; git init -q`, 1],
  ["sha256", `${FILE}; git init -q --object-format=sha256; ${COMMIT}`, 2],
  ["a shallow clone", clone("--depth 1"), 2],
  ["a clone without blobs", clone("--filter=blob:none"), 3],
  ["a clone without trees", clone("--filter=tree:0"), 2],
  ["borrowed objects", `${ORIGIN}; git clone -q --shared ../origin .`, 3],
  ["a linked worktree", `${ORIGIN}; git -C ../origin worktree add -q ../project`, 3],
])("a job works with %s", async (_, setup, commits) => {
  const user = userFolder({}, setup);
  user.write({ new: "" });
  const before = user.state();
  const { base, copy, work, filesOf, repository } = await startJob(user.root);
  expect(copy.sh("git rev-list --count HEAD; git status --porcelain")).toBe(String(commits));
  expect(await filesOf((await work({ new: null, b: "b" })).after)).toEqual({ "d/a": "2\n", b: "b" });
  expect(user.state()).toEqual(before);

  user.sh(`git init -q; echo 3 > d/a; ${COMMIT}`);
  expect(await filesOf((await takeBase(repository)).commit)).toEqual({ "d/a": "3\n", new: "" });
  if (base.branch) expect((await filesOf((await withNewCommits(repository, base)).commit))["d/a"]).toBe("3\n");
  await pruneRepository(repository.dirs);
});

test("a later base sees each kind of change, also from two jobs at once", async () => {
  const user = userFolder({ same: "1", "folder/a": "", file: "", "moved/b": "b" });
  user.write({ soon: "" });
  const [one, two] = ["one", "two"].map((name) => jobIn(user.root, name));
  await Promise.all([takeBase(one.repository), takeBase(two.repository)]);
  user.write({ same: "2", folder: null, file: null, ".gitignore": "soon" });
  user.write({ folder: "f", "file/a": "a" });
  user.sh("mv moved ../moved; ln -s ../moved moved");
  for (const { commit } of await Promise.all([takeBase(one.repository), takeBase(two.repository)]))
    expect(await one.filesOf(commit)).toEqual({
      same: "2",
      folder: "f",
      "file/a": "a",
      moved: "../moved",
      ".gitignore": "soon",
    });
});

test("the state folder stays out of a project that holds it", async () => {
  const user = userFolder({ a: "a" });
  vi.stubEnv("XDG_STATE_HOME", user.path("state"));
  const { repository, filesOf, copy } = await startJob(user.root);
  expect(await filesOf((await takeBase(repository)).commit)).toEqual({ a: "a" });
  expect(copy.sh("ls")).toBe("a");
});

test("a home folder and a huge tree are refused", async () => {
  const user = userFolder({ huge: "" }, ":");
  truncateSync(user.path("huge"), 5 * 2 ** 30);
  await expect(takeBase(jobIn(user.root).repository)).rejects.toThrow("4 GiB");
  await expect(takeBase(jobIn(process.env.HOME).repository)).rejects.toThrow("home folder");
});

test.skipIf(isRoot)("an unreadable file stops nothing, and keeps its earlier version in a workspace", async () => {
  const user = userFolder({ a: "a", b: "b", locked: "", "closed/c": "" });
  user.sh("chmod 0 locked closed");
  const { copy, work, filesOf } = await startJob(user.root);
  copy.sh("echo new > a; echo new > c; chmod 0 a c");
  expect(await filesOf((await work({ b: "2" })).after)).toEqual({ a: "a", b: "2" });
});

test("new commits join the base in the form that they have on disk, without the user's present work", async () => {
  const user = userFolder(
    { ".gitattributes": "*.txt eol=crlf\n", "a.txt": "1\r\n2\r\n3\r\n", both: "1\n", gone: "" },
    `git init -q ../module; (cd ../module; echo 1 > m; ${COMMIT})
     git init -qb main; git submodule -q add ../module sub; ${COMMIT}`,
  );
  user.write({ "a.txt": "mine\r\n2\r\n3\r\n", both: "mine\n" });
  const { repository, filesOf } = jobIn(user.root);
  const base = await takeBase(repository);
  expect(await withNewCommits(repository, base)).toBeUndefined();
  user.write({ "a.txt": "1\r\n2\r\nthree\r\n", both: "committed\n", gone: null, "sub/m": "2", ".boards/a.md": "" });
  user.sh(`(cd sub; ${COMMIT}); ${COMMIT}; git checkout -qb other HEAD~; echo later > both; touch later`);
  const before = user.state();

  const next = await withNewCommits(repository, base);

  const { ".gitattributes": _, ".gitmodules": __, ...files } = await filesOf(next.commit);
  expect(files).toEqual({ "a.txt": "mine\r\n2\r\nthree\r\n", both: "committed\n", "sub/m": "2" });
  expect(next.head).toBe(user.sh("git rev-parse main"));
  expect(user.state()).toEqual(before);
});

test.skipIf(!hasLfs)("LFS files are there whole, in the base and from new commits", async () => {
  const user = userFolder({ "a.bin": "one" }, `git init -qb main; git lfs install; git lfs track '*.bin'; ${COMMIT}`);
  const { repository, base, copy, filesOf } = await startJob(user.root);
  expect([copy.read("a.bin"), copy.sh("git status --porcelain")]).toEqual(["one", ""]);
  user.sh(`printf two > a.bin; ${COMMIT}; git checkout -q HEAD~`);
  const before = user.state();
  expect((await filesOf((await withNewCommits(repository, base)).commit))["a.bin"]).toBe("two");
  expect(user.state()).toEqual(before);
});

test("a merge follows renames and marks conflicts, or takes them from the preferred side", async () => {
  const long = "1\n2\n3\n4\n5\n6\n7\n8\n";
  const { repository, workspace, base, work, filesOf } = await startJob(userFolder({ a: long, b: "b\n" }).root);
  const ours = (await work({ a: null, moved: long, b: "ours\n" })).after;
  await workspace.reset(base.commit);
  const theirs = (await work({ a: `${long}9\n`, b: "theirs\n" })).after;
  const sides = { base: base.commit, ours, theirs };

  const merged = await repository.merge(sides, "merge");
  expect(merged.conflicts).toEqual(["b"]);
  const marked = expect.stringMatching(/^<{7} .*\nours\n={7}\ntheirs\n>{7} /);
  expect(await filesOf(merged.commit)).toEqual({ moved: `${long}9\n`, b: marked });
  expect(await repository.git(["log", "-1", "--format=%P", merged.commit])).toBe(ours);
  expect((await filesOf((await repository.merge(sides, "merge", "theirs")).commit)).b).toBe("theirs\n");
  expect(await repository.merge({ ...sides, theirs: base.commit }, "merge")).toEqual({ commit: ours, conflicts: [] });
  expect(String(await repository.patch({ before: base.commit, after: ours }))).toContain("rename to moved");
});

test("a very large text is in an exact patch alone", async () => {
  const { repository, work } = await startJob(userFolder({ a: "" }).root);
  const change = await work({ big: "line\n".repeat(2 ** 21) });
  expect((await repository.patch(change)).includes("Binary files")).toBe(true);
  expect((await repository.patch(change, true)).includes("Binary files")).toBe(false);
});

test("pruning drops old passing commits, and keeps a job's", async () => {
  const { repository, workspace, copy, work, filesOf } = await startJob(userFolder({ a: "1" }).root);
  copy.write({ a: "2" });
  const passing = await workspace.peek();
  const { after } = await work({ a: "3" });
  folderAt(repository.path()).sh("find objects -type f -exec touch -t 200001010000 {} +");
  await pruneRepository(repository.dirs);
  expect(await filesOf(after)).toEqual({ a: "3" });
  await expect(filesOf(passing)).rejects.toThrow();
});
