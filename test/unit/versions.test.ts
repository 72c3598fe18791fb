import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { OLDEST_TESTED, olderHostWarning } from "../../src/hosts/versions.ts";

test.for([
  ["1.17.0", "1.17.19"],
  ["1.17.2", "1.17.19"],
  ["1.3.200", "1.17.19"],
  ["opencode v2.1.2", "2.2.5"],
])("opencode %s is told that it needs %s", ([version, oldest]) => {
  expect(olderHostWarning(version)).toContain(`needs ${oldest} or later`);
});

test("a tested version, a later one and a build from source get no warning", () => {
  const versions = ["1.17.19", "1.17.19-p1", "1.100.0", "2.2.5", "2.10.0", "3.0.0", "0.0.0-dev-2026", "local", ""];
  expect(versions.filter(olderHostWarning)).toEqual([]);
});

const lockOf = (folder: string) => readFileSync(`${folder}/package-lock.json`, "utf8");

test("the oldest versions are those that test:oldest runs", () => {
  const versionsIn = (name: string) => [...new Set(lockOf(`test/pinned/${name}`).match(/\d+\.\d+\.\d+/g))];
  expect(["opencode1-oldest", "opencode2"].flatMap(versionsIn)).toEqual(OLDEST_TESTED);
});

test("npm ci fetches nothing of a host's, and no lockfile names a registry", () => {
  expect(lockOf(".")).not.toMatch(/node_modules\/@?opencode/);
  for (const folder of [".", ...readdirSync("test/pinned").map((name) => `test/pinned/${name}`)])
    expect(lockOf(folder)).not.toContain('"resolved"');
});
