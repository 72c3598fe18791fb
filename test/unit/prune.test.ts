import { existsSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listFolder } from "../../src/base/files.ts";
import { pruneState } from "../../src/runner/prune.ts";
import { keepDisplaced } from "../../src/store/boards-folder.ts";
import { statePath } from "../../src/store/paths.ts";
import { next } from "../../src/workflow/next.ts";
import { takeBase } from "../../src/workspace/base.ts";
import { JobWork } from "../../src/workspace/job-work.ts";
import { tempProject } from "./folder.ts";
import { eventFor, opening } from "./simulation.ts";

const inDays = (days: number) => Date.now() + days * 24 * 3600_000;

test("the workspace of a long-parked job goes, and can be made again with all that was in it", async () => {
  const project = tempProject({ "a.txt": "old\n" });
  const file = project.jobs.create("Greet");
  const work = new JobWork(file);
  file.append(opening());
  while (next(file.job).steps?.[0].do !== "take_base") file.append(eventFor(file.job, 0));
  const base = await takeBase(work.repository);
  file.append({ type: "base_taken", base, commit: base.commit });
  while (next(file.job).steps[0].do !== "write") file.append(eventFor(file.job, 0));
  const { dir } = await work.openFor(file.job.stages[0]);
  writeFileSync(join(dir, "a.txt"), "half done\n");

  await pruneState(project, inDays(13));
  expect(existsSync(dir)).toBe(true);
  await pruneState(project, inDays(15));
  expect(listFolder(statePath(project.dirs, "workspaces"))).toEqual([]);
  await new JobWork(file).openFor(file.job.stages[0]);
  expect(readFileSync(join(dir, "a.txt"), "utf8")).toBe("half done\n");
});

test("old displaced files and last known versions go, and the gate still sees the next change", async () => {
  const project = tempProject({ "a.txt": "one\n" });
  const { dirs, changes, write } = project;
  await changes.scanner.scan();
  write("a.txt", "two\n");
  await changes.scanner.scan();
  const kept = keepDisplaced(dirs, "x", "x");
  const heads = () => listFolder(statePath(dirs, "heads"));
  for (const name of heads()) utimesSync(statePath(dirs, "heads", name), 0, 0);
  expect(heads()).toHaveLength(1);

  await pruneState(project, inDays(31));
  expect([heads(), existsSync(kept)]).toEqual([[], false]);
  write("a.txt", "three\n");
  await changes.scanner.scan();
  expect(Array.from(changes.ledger.history.read(), ({ diff }) => diff.match(/^[+-]\w+/gm)?.join())).toEqual([
    "-two,+three",
    "-one,+two",
  ]);
});
