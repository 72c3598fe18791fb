import { join } from "node:path";
import { expect, test } from "vitest";
import { boardOf } from "../board.ts";
import { treeOf } from "../cli.ts";
import { restore } from "../format1/restore.ts";
import { openSquad } from "../host/job.ts";
import { cli, numbered } from "./user.ts";

test("the board shows the work of a format 1 job, and neither its requests nor status change a file", async (context) => {
  const { project, session } = await openSquad({ files: { "shared.txt": numbered() } });
  const stateHome = join(project.env.XDG_STATE_HOME, "opencode-squad");
  restore("acceptance-due", { dir: project.dir, stateHome, session: session.id });
  const { get, call } = await boardOf(project, context);
  const before = [treeOf(stateHome), treeOf(project.dir)];

  const { all } = await get("/api/jobs/greet/review");
  const { path, after } = all.files.find((file) => file.path === "a.txt");
  const { rows } = await get(`/api/jobs/greet/diff?${new URLSearchParams({ path, after })}`);
  expect(rows).toMatchObject([{ kind: "added" }]);
  for (const route of ["jobs", "jobs/greet", "jobs/greet/decision", "board/roster", "file-changes"])
    expect((await call(`/api/${route}`)).status).toBe(200);
  expect((await cli(project, "status")).code).toBe(0);

  expect([treeOf(stateHome), treeOf(project.dir)]).toEqual(before);
});
