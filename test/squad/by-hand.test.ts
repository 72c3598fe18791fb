// What the user does in a workspace, or with the command line, at awkward moments.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openProject } from "../../src/runner/project.ts";
import { JobWork } from "../../src/workspace/job-work.ts";
import { planLanding, writeLanding } from "../../src/workspace/landing.ts";
import { developer, lead, planOf, REQUEST, stage, stageOf, write } from "../actors.ts";
import { until } from "../harness/index.ts";
import { answering, eventsOf, runJob, signAll } from "../host/job.ts";
import { asked, cli, commit, running, triedIn } from "./user.ts";

const parked = (options = {}) => runJob({ onQuestion: answering({ acceptance: ["Not now"] }), ...options });
const twoVersions = () => running({ "stage a": "echo v1 > a.txt", "acceptance fix": "echo v2 > a.txt" });
const blocked = (agent) => agent.call("squad_report", { status: "blocked", summary: "How?" });

describe.concurrent("work that was applied early", () => {
  test("by an `apply` that was killed, does not pass for what is signed later", async () => {
    const { project, session } = await parked({ script: { developer: twoVersions() } });
    const work = new JobWork(openProject(project.dir).jobs.find("greet"));
    const { change, applied } = await planLanding(work.repository, (await work.soFar()).change);
    await writeLanding(work.repository, change);
    project.onQuestion = answering({ acceptance: ["Again", "Not now"] });
    await session.say("go on");
    work.file.append({ type: "landing_begun", applied });
    expect((await cli(project, "sign", "--answer", "Approve")).code).toBe(0);
    expect(project.read("a.txt")).toBe("v2\n");
  });

  test("and committed, does not conflict with the job's next version", async () => {
    const { project, session } = await parked({ script: { developer: twoVersions() } });
    await cli(project, "apply");
    commit(project, { "a.txt": project.read("a.txt") });
    project.onQuestion = answering({ acceptance: ["Again"] });
    expect(await session.say("go on")).toContain("done");
    expect([project.read("a.txt"), eventsOf(project, "work_reported").length]).toEqual(["v2\n", 2]);
  });
});

describe.concurrent("an edit by hand", () => {
  test("after Esc has stopped a check is kept, and so is one to an ignored file", async () => {
    const { project, session } = await parked({
      files: { ".gitignore": ".env\n*.pid\n", ".env": "A=1\n" },
      plan: planOf([stage("a")], ["! grep -qs wait a.txt || { touch check.pid; sleep 100; }"]),
    });
    const inCopy = (name: string) => join(triedIn(asked(project, "acceptance")[0]), name);
    writeFileSync(inCopy("a.txt"), "wait\n");
    const turn = session.say("go on");
    await until(() => existsSync(inCopy("check.pid")), "the check");
    await session.abort();
    await turn;
    writeFileSync(inCopy("a.txt"), "mine\n");
    project.onQuestion = (question) => {
      writeFileSync(inCopy(".env"), "A=2\n");
      return signAll(question);
    };
    const kept = /version is only in (\S+)/.exec(await session.say("go on"))?.[1] ?? "";
    expect([project.read("a.txt"), project.read(".env"), readFileSync(kept, "utf8")]).toEqual([
      "mine\n",
      "A=1\n",
      "A=2\n",
    ]);
  });

  test("to a stuck stage is what an overrule lets through", async () => {
    const { project, session } = await runJob({
      plan: planOf([stage("a"), stage("b")]),
      script: {
        developer: (agent) =>
          stageOf(agent) === "a" ? developer(agent) : write(agent, "b.txt", "half\n").then(() => blocked(agent)),
      },
    });
    writeFileSync(join((await cli(project, "path")).stdout.trim(), "b.txt"), "mine\n");
    await cli(project, "sign", "--answer", "Overrule");
    expect(await session.say("go on")).toContain("done");
    expect(project.read("b.txt")).toBe("mine\n");
  });
});

test.concurrent("a file that a command makes under an ignored folder lands beside its kind, or is named", async () => {
  const { project } = await runJob({
    files: { "lib/old.js": "old\n" },
    prepare: (_, workspace) => workspace.write(".gitignore", "lib/\ngenerated/\ndist/\n"),
    script: {
      developer: running({
        "stage a": "touch a.txt; git mv lib/old.js lib/new.js; mkdir generated dist; touch generated/x dist/y",
      }),
    },
  });
  expect(project.read("lib/new.js")).toBe("old\n");
  expect(asked(project, "acceptance")[0]).toContain("since git ignores them: generated/\n");
});

test.concurrent("an Approve that cannot land fails, and a job cancelled in that conflict can still be applied", async () => {
  const { project, session } = await parked();
  project.write("a.txt", "mine\n");
  project.git("switch", "-qc", "other");
  expect(await cli(project, "sign", "--answer", "Approve")).toMatchObject({
    code: 1,
    text: expect.stringMatching(/CHECKED ON main, but your folder is now on other[\s\S]*Not landed/),
  });
  project.script.developer = blocked;
  project.onQuestion = () => "Cancel job";
  await session.say("go on");
  project.git("clean", "-fq", "a.txt");
  await cli(project, "apply");
  expect(project.read("a.txt")).toBe("hello\n");
});

test.concurrent("diff, sign and undo mean the same job, though a newer one was cancelled", async () => {
  const { project } = await parked();
  project.script.orchestrator = lead({ ...REQUEST, title: "Second" });
  project.onQuestion = () => "Cancel job";
  await (await project.session()).say("start");
  expect((await cli(project, "diff")).text).toMatch(/\+hello[\s\S]*Job greet:/);
  await cli(project, "sign", "--answer", "Approve");
  expect((await cli(project, "undo", "--yes")).stdout).toContain("Undid job greet");
});
