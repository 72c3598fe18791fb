import fs, { appendFileSync, existsSync, readFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { listFolder, writeJson } from "../../src/base/files.ts";
import { landSigned } from "../../src/runner/decide.ts";
import { holdJob } from "../../src/runner/hold.ts";
import { openProject } from "../../src/runner/project.ts";
import type { JobFile } from "../../src/store/job-file.ts";
import { JobWork } from "../../src/workspace/job-work.ts";
import { planLanding } from "../../src/workspace/landing.ts";
import { developer, inTurn, planOf, stage, stageOf } from "../actors.ts";
import { startBoard } from "../board.ts";
import { type Project, until } from "../harness/index.ts";
import { answering, chats, eventsOf, openSquad, runJob, signAll, stateOf } from "../host/job.ts";
import { asked, cli, commit, gitFolderOf, NO_PROOF, numbered, running, triedIn, workspacesOf } from "./user.ts";

const WRITE = "echo hello > a.txt; perl -pi -e 's/^line 2$/job/' shared.txt";

/** A job that has written a.txt and line 2 of shared.txt, with its acceptance open in opencode. */
async function atTheGate({ write = WRITE, fix = "true", ...options } = {}) {
  const briefs: string[] = [];
  const { project, session } = await openSquad({
    settings: NO_PROOF,
    files: { "shared.txt": numbered(), ".gitignore": "local.txt\n" },
    onQuestion: answering({ acceptance: [undefined] }),
    script: { developer: running({ "stage a": write, "acceptance fix": fix }, briefs) },
    ...options,
  });
  const turn = session.say("start");
  const gate = await project.nextQuestion();
  return { project, session, turn, gate, briefs, workspace: triedIn(gate.question) };
}

/** The same job, put off at its acceptance. */
async function parked(options = {}) {
  const job = await atTheGate(options);
  await job.gate.answer("Not now");
  await job.turn;
  return job;
}

/** Records the signature and no more, as a process does that is killed right after it. */
function signOnly(project: Project) {
  const opened = openProject(project.dir);
  const file = opened.jobs.find("greet") as JobFile;
  const signature = { kind: "acceptance", piece: "acceptance", choice: "approve", via: "cli" } as const;
  expect(
    file.append({ type: "decision_made", ...signature, commit: file.job.acceptance.commit, hash: "", by: "Test" }),
  ).toBe(true);
  return { opened, file };
}

const goneSoon = (project: Project) => until(() => workspacesOf(project).length === 0, "the workspaces to go");

describe.concurrent("Approve", () => {
  test("lands beside what the user has edited, committed and switched to, whose commits were checked", async () => {
    let git = "";
    const { project, session } = await openSquad({
      files: { "shared.txt": numbered() },
      plan: planOf([stage("a")], ["ls"]),
      script: {
        async developer(agent) {
          commit(project, { "committed.txt": "mine\n" });
          project.git("switch", "--quiet", "-c", "other");
          commit(project, { "other.txt": "mine\n" });
          project.write("shared.txt", numbered({ 19: "mine" }));
          git = gitFolderOf(project);
          await running({ "stage a": WRITE })(agent);
        },
      },
      onQuestion(question) {
        project.write("saved-at-the-gate.txt", question.header);
        return signAll(question);
      },
    });
    expect(await session.say("start")).toContain("The work is in the folder, uncommitted");
    expect(asked(project, "acceptance")).toEqual([
      expect.stringContaining("Changed 2 files (+2 -1): a.txt, shared.txt"),
    ]);
    const { log } = eventsOf(project, "checks_ran").at(-1).results[0];
    expect(project.read(join(stateOf(project), "output", `${log}.log`))).toMatch(/^a\.txt\ncommitted\.txt$/m);
    expect(JSON.stringify(chats(project, "reviewer"))).not.toMatch(/[+-]mine/);
    expect(gitFolderOf(project)).toBe(git);
    expect(project.read("shared.txt")).toBe(numbered({ 2: "job", 19: "mine" }));
    await goneSoon(project);
  });

  test("writes nothing on a conflict, has it resolved against the user's version, and asks again", async () => {
    const fix = "grep -q '^mine$' shared.txt && perl -ni -e 'print unless /^[<=>]{7}/' shared.txt";
    const { project, turn, gate, briefs } = await atTheGate({ fix });
    project.write("shared.txt", numbered({ 2: "mine" }));
    project.onQuestion = () => undefined;
    await gate.answer("Approve");
    const again = await project.nextQuestion();

    expect([project.exists("a.txt"), project.read("shared.txt")]).toEqual([false, numbered({ 2: "mine" })]);
    expect(briefs[1]).toMatch(/^Assignment: acceptance fix[\s\S]*- shared\.txt/);
    expect(again.question).toMatch(/Nothing was written.*shared\.txt/);
    await again.answer("Approve");
    expect(await turn).toContain("Job greet: done");
    expect(project.read("shared.txt")).toBe(numbered({ 2: "mine\njob" }));
    await cli(project, "undo", "--yes");
    expect(project.read("shared.txt")).toBe(numbered({ 2: "mine" }));
  });

  test("never overwrites an ignored file of the user's, and tells the developer what is in the way", async () => {
    const { project, session, briefs } = await parked({
      write: "echo hello > a.txt; : > .gitignore; echo job > local.txt",
      fix: "mv local.txt shared-local.txt",
    });
    project.write("local.txt", "mine\n");
    const { text } = await cli(project, "sign", "--answer", "Approve");
    expect(text).toMatch(/Not landed[\s\S]*Nothing was written.*local\.txt[\s\S]*To continue/);
    expect(project.exists("a.txt")).toBe(false);

    expect(await session.say("go on")).toContain("Job greet: done");
    expect(briefs[1]).toMatch(/- local\.txt: .*a different file of this name exists/);
    expect(["local.txt", "shared-local.txt"].map(project.read)).toEqual(["mine\n", "job\n"]);
  });

  test("that has waited for another process does not land what that one has reworked since", async () => {
    const { project } = await parked();
    const { opened, file } = signOnly(project);
    const held = await holdJob(file);
    const landing = landSigned(opened, file);
    const { base, acceptance } = file.job;
    file.append({ type: "base_moved", base, commit: acceptance.commit, conflicts: [] });
    held.release();
    await landing;
    expect(project.exists("a.txt")).toBe(false);
  });

  test.for(["sign", "apply", "a message"])("that a kill has cut short is completed by %s", async (how) => {
    const { project, session } = await parked();
    const { file } = signOnly(project);
    const work = new JobWork(file);
    const { change, applied } = await planLanding(work.repository, work.changeOf(file.job.acceptance));
    file.append({ type: "landing_begun", applied });
    writeJson(work.repository.notePath("landing"), change);
    project.write("a.txt", "hello\n");

    project.script.orchestrator = () => "Hello.";
    if (how === "a message") await session.say("hello");
    else expect((await cli(project, how)).text).toContain("Job greet: done");
    await goneSoon(project);
    expect(file.job.outcome).toBe("done");
    expect(project.read("shared.txt")).toBe(numbered({ 2: "job" }));
    await cli(project, "undo", "--yes");
    expect(project.git("status", "--porcelain")).toBe("?? .boards/");
  });

  test("that meets a full disk halfway writes nothing, and keeps the signature", async () => {
    const { project, turn, gate } = await atTheGate();
    const rename = fs.renameSync;
    const full = vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
      if (to === join(project.dir, "shared.txt")) throw new Error("ENOSPC: no space left on device");
      rename(from, to);
    });
    syncBuiltinESMExports();
    await gate.answer("Approve");
    const said = await turn.finally(() => {
      full.mockRestore();
      syncBuiltinESMExports();
    });

    expect(said).toMatch(/Nothing was written.*no space left[\s\S]*signature stands/);
    expect(project.git("status", "--porcelain")).toBe("?? .boards/");
    expect((await cli(project, "sign")).text).toContain("Job greet: done");
    expect(project.read("shared.txt")).toBe(numbered({ 2: "job" }));
  });
});

describe.concurrent("edits by hand in the workspace", () => {
  test.for(["opencode", "the CLI", "the web board"])("are checked and shown before a yes in %s counts", async (way) => {
    const { project, turn, gate, workspace } = await atTheGate();
    const board = way === "the web board" && (await startBoard(project));
    const approveIn = {
      opencode: (question) => question.answer("Approve"),
      "the CLI": async () => (await cli(project, "sign", "--answer", "Approve")).text,
      async "the web board"() {
        const { origin, searchParams } = new URL(board.address);
        const [url, headers] = [
          `${origin}/api/jobs/greet/decision`,
          { authorization: `Bearer ${searchParams.get("token")}` },
        ];
        const { hash } = await (await fetch(url, { headers })).json();
        return (
          await fetch(url, { method: "POST", headers, body: JSON.stringify({ hash, answer: "Approve" }) })
        ).text();
      },
    }[way];
    try {
      project.onQuestion = () => undefined;
      project.write(join(workspace, "a.txt"), "by hand\n");
      const told = await approveIn(gate);
      const again = await project.nextQuestion();
      if (told) expect(told).toContain("Not signed yet: files were edited in the job's workspace");
      expect(again.question).toContain("Changed since the review, and only checked: a.txt");
      expect(project.exists("a.txt")).toBe(false);

      await approveIn(again);
      expect(await turn).toContain("Job greet: done");
      expect(project.read("a.txt")).toBe("by hand\n");
      await goneSoon(project);
    } finally {
      if (board) board.stop();
    }
  });

  test("a file that never stops growing neither blocks Approve nor is dropped in silence", async () => {
    const { project, turn, gate, workspace } = await atTheGate();
    const grow = () => existsSync(join(workspace, "a.txt")) && appendFileSync(join(workspace, "out.txt"), "more\n");
    const growing = setInterval(grow, 10);
    grow();
    await gate.answer("Approve");
    const said = await turn.finally(() => clearInterval(growing));

    expect(said).toContain("Job greet: done");
    expect(asked(project, "acceptance").length).toBeLessThanOrEqual(3);
    const kept = /\(out\.txt\) were not signed, and are only in (.*)/.exec(said)?.[1] ?? "";
    expect(readFileSync(kept, "utf8")).toContain("+more");
  });
});

describe.concurrent("path, diff, apply and undo", () => {
  test("show and bring the work so far, twice, and Approve adds the rest", async () => {
    const { project, session } = await runJob({
      files: { "shared.txt": numbered() },
      settings: { gates: { delivery_stage_approval: true } },
      plan: planOf([stage("a"), stage("b", { after: ["a"] })]),
      onQuestion: answering({ stage: ["Not now"] }),
      script: { developer: (agent) => (stageOf(agent) === "a" ? running({ "stage a": WRITE }) : developer)(agent) },
    });
    const path = (await cli(project, "path")).stdout.trim();
    expect(path).toBe(triedIn(asked(project, "stage")[0]));
    expect((await cli(project, "diff")).stdout).toContain("-line 2\n+job");
    expect((await cli(project, "undo", "--yes")).text).toContain("has put nothing into your folder");

    project.write("shared.txt", numbered({ 2: "mine" }));
    expect(await cli(project, "apply")).toMatchObject({
      code: 1,
      text: expect.stringMatching(/Nothing was applied[\s\S]*shared\.txt/),
    });
    expect(project.exists("a.txt")).toBe(false);
    project.write("shared.txt", numbered({ 19: "mine" }));
    expect((await cli(project, "apply")).text).toMatch(/Applied job greet to 2 files[\s\S]*not been accepted/);
    expect((await cli(project, "apply")).text).toContain("already has all");

    expect(await session.say("go on")).toContain("Job greet: done");
    expect([project.read("shared.txt"), project.read("b.txt")]).toEqual([
      numbered({ 2: "job", 19: "mine" }),
      "hello\n",
    ]);
    expect((await cli(project, "undo", "--yes")).text).toContain("in 3 files");
    expect(project.read("shared.txt")).toBe(numbered({ 19: "mine" }));
    expect((await cli(project, "apply")).text).toContain("to 3 files");
  });

  test("applied work that the user has committed or rewritten is not doubled, lost or undone with theirs", async () => {
    const fix = "perl -ni -e 'print unless /^[<=>]{7}/' a.txt shared.txt";
    const { project, session } = await parked({
      onQuestion: answering({ acceptance: [undefined, "Add b"] }),
      script: {
        developer: inTurn(
          running({ "stage a": WRITE }),
          running({ "acceptance fix": "echo more >> a.txt; perl -pi -e 's/^line 10$/later/' shared.txt" }),
          running({ "acceptance fix": fix }),
        ),
      },
    });
    await cli(project, "apply");
    commit(project, { "a.txt": "hello\n" });
    project.write("shared.txt", numbered({ 2: "job", 10: "mine" }));

    expect(await session.say("go on")).toContain("Job greet: done");
    expect(project.read("a.txt")).toBe("hello\nmore\n");
    expect(project.read("shared.txt")).toBe(numbered({ 2: "job", 10: "mine\nlater" }));
    await cli(project, "undo", "--yes");
    expect(project.read("shared.txt")).toBe(numbered({ 10: "mine" }));
  });

  test("a cancelled job leaves the folder alone, and apply brings its work with the edits made by hand", async () => {
    const { project, workspace } = await parked();
    project.write(join(workspace, "by-hand.txt"), "mine\n");
    expect((await cli(project, "sign", "--answer", "Cancel job")).text).toMatch(
      /untouched; `opencode-squad apply greet`/,
    );
    expect([workspacesOf(project), project.git("status", "--porcelain")]).toEqual([[], "?? .boards/"]);
    await until(() => listFolder(join(stateOf(project), "trash")).length === 0);

    expect((await cli(project, "apply")).text).toContain("to 3 files");
    expect(project.read("by-hand.txt")).toBe("mine\n");
    expect(eventsOf(project, "work_applied")).toHaveLength(1);
    await cli(project, "undo", "--yes");
    expect(project.git("status", "--porcelain")).toBe("?? .boards/");
  });
});
