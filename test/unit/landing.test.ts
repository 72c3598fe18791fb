import fs, { statSync } from "node:fs";
import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { blobHeader, blobId } from "../../src/edits/version.ts";
import { takeBase } from "../../src/workspace/base.ts";
import { importEdits, importTrail } from "../../src/workspace/import-edits.ts";
import { finishLanding, planLanding, presence, writeLanding } from "../../src/workspace/landing.ts";
import { spyOnFs } from "./spy-on-fs.ts";
import { COMMIT, isRoot, jobIn, killedAt, startJob, userFolder } from "./workspace-fixture.ts";

const text = (words: string) => `${words.replaceAll(" ", "\n")}\n`;
const reversed = ({ before, after }) => ({ before: after, after: before });
const version = (words: string) => {
  const content = Buffer.from(text(words));
  return { id: blobId(content), mode: "100644", content };
};

async function land(repository, work, earlier?) {
  const plan = await planLanding(repository, work, earlier);
  expect(plan.conflicts).toBeUndefined();
  await writeLanding(repository, plan.change);
  return plan.applied;
}

test("work lands around the user's own, and undo takes out the work alone", async () => {
  const user = userFolder({ a: text("1 2 3"), file: "", "folder/deep/x": "", "old/y": "", "run.sh": "", link: "" });
  user.sh("chmod 640 a run.sh");
  const { repository, copy, work } = await startJob(user.root);
  copy.sh("rm -r file folder old link; chmod +x run.sh; ln -s a link");
  const change = await work({
    a: text("one 2 3"),
    "file/in/side": "",
    folder: "",
    'new/"odd"\n': Buffer.from([0, 255]),
  });
  user.write({ a: text("1 two 3"), note: "" });
  const before = user.state();
  await planLanding(repository, change);
  expect(user.state()).toEqual(before);

  const applied = await land(repository, change);

  expect(user.sh("cat link; find file folder; test ! -e old")).toBe("one\ntwo\n3\nfile\nfile/in\nfile/in/side\nfolder");
  expect(["a", "run.sh"].map((path) => statSync(user.path(path)).mode & 0o777)).toEqual([0o640, 0o750]);
  expect(await presence(repository, applied)).toBe("all");
  user.write({ a: text("one two three") });
  expect(await presence(repository, applied)).toBe("all");
  user.write({ a: text("1 two 3") });
  expect(await presence(repository, applied)).toBe("some");
  await land(repository, reversed(applied));
  expect(user.state()).toEqual(before);
  expect(await presence(repository, applied)).toBe("none");
});

test("every conflict is named", async () => {
  const lines = text("1 2 3");
  const user = userFolder({ lines, inserts: lines, twice: lines, deleted: "", edited: "", folder: "", "linked/a": "" });
  const { repository, work } = await startJob(user.root);
  const job = { lines: text("1 job 3"), inserts: text("1 job 2 3"), twice: text("1 2 new 3"), deleted: "job" };
  const change = await work({ ...job, edited: null, folder: "job", "linked/a": "job", ".env": "job", "file/a": "" });
  user.write({ lines: text("1 user 3"), inserts: text("1 user 2 3"), twice: text("1 two new 3"), deleted: null });
  user.write({ edited: "user", folder: null, "folder/a": "", ".env": "KEY=1", file: "" });
  user.sh("mv linked ../linked; ln -s ../linked linked");
  const { conflicts } = await planLanding(repository, change);
  expect(conflicts.map(({ path }) => path).join(" ")).toBe(
    ".env deleted edited file/a folder inserts lines linked/a twice",
  );
  expect(conflicts).toContainEqual({ path: "lines", why: "changed since, near line 2" });
});

test.each([
  ["left it", ":", "uno 2 3 4 five"],
  ["reverted it", "git checkout -q .; git clean -qf", "uno 2 3 4 five"],
  ["committed it", COMMIT, "uno 2 3 4 five"],
  ["changed the next line", "printf 'one\\nmine\\n3\\n4\\n5\\n' > a", "uno mine 3 4 five"],
])("work lands a second time after the user has %s", async (_, line, expected) => {
  const user = userFolder({ a: text("1 2 3 4 5") });
  const { repository, work } = await startJob(user.root);
  const earlier = await land(repository, await work({ a: text("one 2 3 4 5"), kept: "kept", dropped: "" }));
  user.sh(line);
  const more = await work({ a: text("uno 2 3 4 five"), dropped: null });
  // A job that has taken in the user's commit has its own earlier work in its base.
  const before = line === COMMIT ? (await takeBase(repository)).commit : more.before;
  const applied = await land(repository, { ...more, before }, earlier);
  expect(["a", "kept", "dropped"].map(user.read)).toEqual([text(expected), "kept", null]);
  await land(repository, reversed(applied));
  expect([user.read("a"), user.read("kept")]).toEqual([text(expected.replace("uno", "1").replace("five", "5")), null]);
});

test("the user's changes to landed lines stand beside further work", async () => {
  const user = userFolder({ a: text("1 2 3") });
  const { repository, work } = await startJob(user.root);
  const earlier = await land(repository, await work({ a: text("one 2 3") }));
  user.write({ a: text("mine 2 3") });
  await land(repository, await work({ a: text("one 2 three") }), earlier);
  expect(user.read("a")).toBe(text("mine 2 three"));
});

async function plannedLanding() {
  const user = userFolder({ a: "1", "b/gone": "1", "c/c": "1", d: "1", e: "1" });
  const { repository, work } = await startJob(user.root);
  const { change } = await planLanding(repository, await work({ a: "2", b: null, "c/c": "2", d: "2", e: "2" }));
  return { user, repository, change };
}

test.each([
  ["a file has changed since the plan", "echo saved > e", "e has just changed"],
  ...(isRoot ? [] : [["a folder is read-only", "chmod a-w c", "EACCES"]]),
])("nothing lands if %s", async (_, line, message) => {
  const { user, repository, change } = await plannedLanding();
  user.sh(line);
  const before = user.state();
  await expect(writeLanding(repository, change)).rejects.toThrow(message);
  expect(await finishLanding(repository)).toBe(false);
  expect(user.state()).toEqual(before);
});

test("a landing that fails half way is taken back", async () => {
  const { user, repository, change } = await plannedLanding();
  const before = user.state();
  const rename = fs.renameSync;
  spyOnFs("renameSync").mockImplementation((from, to) => {
    if (to === user.path("d")) throw new Error("ENOSPC: no space left on device");
    rename(from, to);
  });
  await expect(writeLanding(repository, change)).rejects.toThrow(/Nothing was written.*ENOSPC/);
  expect(user.state()).toEqual(before);
});

test("a landing that was killed is finished, around what the user has saved since", async () => {
  const { user, repository, change } = await plannedLanding();
  expect(await killedAt(user.root, /c.c$/, `await writeLanding(repository, ${JSON.stringify(change)})`)).toBe(
    "SIGKILL",
  );
  expect(["a", "c/c"].map(user.read)).toEqual(["2", "1"]);
  user.write({ d: "mine" });
  expect(await finishLanding(repository)).toBe(true);
  expect(["a", "c/c", "d", "e"].map(user.read)).toEqual(["2", "2", "mine", "2"]);
  expect(user.sh("git status --porcelain --ignored | cut -c4-").split("\n")).toEqual(["a", "b/gone", "c/c", "d", "e"]);
  expect(await finishLanding(repository)).toBe(false);
});

test("whichever lines the job and the user each change, both land, and undo leaves the user's", async () => {
  const user = userFolder({}, ":");
  const { repository } = jobIn(user.root);
  const line = fc.record({ by: fc.constantFrom("job", "user", "nobody"), lines: fc.nat(2) });
  const files = fc.sample(fc.array(line, { minLength: 2, maxLength: 8 }), { seed: 11, numRuns: 30 });
  const made = (...who: string[]) =>
    files.map((file) =>
      file.map(({ by, lines }, n) => (who.includes(by) ? `${by} ${n}\n`.repeat(lines) : `line ${n}\n`)).join(""),
    );
  const commitWith = async (...who: string[]) => {
    user.write({ ...made(...who) });
    return (await takeBase(repository)).commit;
  };
  const work = { before: await commitWith(), after: await commitWith("job") };
  await commitWith("user");
  const now = () => files.map((_, name) => user.read(String(name)));
  const applied = await land(repository, work);
  expect(now()).toEqual(made("job", "user"));
  await land(repository, reversed(applied));
  expect(now()).toEqual(made("user"));
});

test("imported edits are told from somebody else's between them, and can be taken out of the folder", async () => {
  const user = userFolder({ a: text("one mine three"), new: text("new"), similar: text("x y z"), ".gitignore": "lib" });
  user.write({ lib: text("x y z") });
  const { repository, filesOf } = jobIn(user.root);
  const edits = await importEdits(repository, [
    { path: "a", before: version("1 2 3"), after: version("one 2 3") },
    { path: "new", before: null, after: version("new") },
    { path: "lib", before: null, after: version("x y z") },
    { path: ".env", before: null, after: { id: "5@1", mode: "100644" } },
    { path: "a", before: version("one mine 3"), after: version("one mine three") },
  ]);
  expect(await filesOf(edits.before)).toEqual({ a: text("1 mine 3") });
  const sides = { base: edits.after, ours: (await takeBase(repository)).commit, theirs: edits.before };
  const { commit, conflicts } = await repository.merge(sides, "without");
  expect(conflicts).toEqual([]);
  expect(await filesOf(commit)).toEqual({ a: text("1 mine 3"), similar: text("x y z"), ".gitignore": "lib" });
  await land(repository, reversed(edits));
  expect(["a", "new", "lib"].map(user.read)).toEqual([text("1 mine 3"), null, null]);
});

test("a trail of format 1 is imported", async () => {
  const user = userFolder({}, ":");
  const { repository, filesOf } = jobIn(user.root);
  expect(await importTrail(repository, user.path("../trail"))).toBeUndefined();
  const [before, after] = ["1", "2"].map(version).map(({ content, id, mode }) => {
    const object = deflateSync(Buffer.concat([blobHeader(content), content]));
    user.write({ [`../trail/objects/${id.slice(0, 2)}/${id.slice(2)}`]: object });
    return { id, mode };
  });
  const records = [
    { path: "a", piece: "s1", before, after },
    { path: ".env", piece: "s1", before: null, after: { id: "#5@1", mode: "100644" } },
  ];
  user.write({ "../trail/edits.jsonl": records.map((record) => `\n${JSON.stringify(record)}`).join("") });
  const change = await importTrail(repository, user.path("../trail"));
  expect([await filesOf(change.before), await filesOf(change.after)]).toEqual([{ a: "1\n" }, { a: "2\n" }]);
});
