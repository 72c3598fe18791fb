import fs, { appendFileSync, cpSync, rmSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { keyOf } from "../../src/base/text.ts";
import { checking, developer, inTurn, JOURNAL, lead, planner, planOf, stage, takeOver } from "../actors.ts";
import { type Project, textOf, until } from "../harness/index.ts";
import { tempFolder } from "../harness/sandbox.ts";
import { answering, chats, eventsOf, openSquad, questionOf, runJob, signAll } from "../host/job.ts";
import { isAlive, pidIn } from "../pids.ts";

const parkedAt = (gate: string, options = {}) => runJob({ onQuestion: answering({ [gate]: ["Not now"] }), ...options });

describe.concurrent("a damaged journal", () => {
  const damages: Record<string, (project: Project) => unknown> = {
    "a torn last line": (project) => appendFileSync(join(project.dir, JOURNAL), '{"v":2,"type":"work_rep'),
    "conflict markers": (project) =>
      project.write(JOURNAL, `<<<<<<< HEAD\n${project.read(JOURNAL)}=======\n>>>>>>> other\n`),
    "a cleaned tree": (project) => project.git("clean", "-fdq"),
    "a commit and another branch": (project) =>
      ["checkout -qb side", "add -A", "commit -qm Boards", "checkout -q main"].map((line) =>
        project.git(...line.split(" ")),
      ),
    "another job's broken folder": (project) => project.write(".boards/other/journal.jsonl", "nonsense\n"),
  };

  test("the job stands where it stood after each damage, and then goes on", async () => {
    const { project, session } = await parkedAt("design");
    for (const [name, damage] of Object.entries(damages)) {
      damage(project);
      project.questions.length = 0;
      project.onQuestion = () => "Not now";
      await session.say("go on");
      expect(project.questions, name).toMatchObject([{ header: "Squad: design" }]);
      expect(eventsOf(project, "plan_submitted"), name).toHaveLength(1);
      expect(project.read(".boards/greet/requirements.md"), name).toContain("says hello");
    }
    project.onQuestion = signAll;
    expect(await session.say("go on")).toContain("Job greet: done");
  });

  test("one from a newer version is refused and left alone", async () => {
    const { project, session } = await parkedAt("design");
    const newer = `${project.read(JOURNAL)}{"v":3,"type":"from_the_future"}\n`;
    project.write(JOURNAL, newer);
    expect(await session.say("go on")).toContain("written by a newer opencode-squad");
    expect(project.read(JOURNAL)).toBe(newer);
  });

  test("a full disk stops the job, which goes on once there is room", async ({ onTestFinished }) => {
    let isFull = false;
    const { project, session } = await openSquad();
    const append = fs.appendFileSync;
    const disk = vi.spyOn(fs, "appendFileSync").mockImplementation((file, line, options) => {
      const isOurs = String(file).includes(keyOf(project.root));
      if (isOurs && isFull) throw new Error("ENOSPC: no space left on device");
      append(file, line, options);
      isFull ||= isOurs && String(line).includes("work_reported");
    });
    const mend = () => {
      disk.mockRestore();
      syncBuiltinESMExports();
    };
    onTestFinished(mend);
    syncBuiltinESMExports();
    expect(await session.say("start")).toMatch(/has stopped: .*ENOSPC[\s\S]*Nothing is lost/);
    mend();
    expect(await session.say("go on")).toContain("done");
    expect(eventsOf(project, "work_reported")).toHaveLength(1);
  });
});

describe.concurrent("a failing child", () => {
  test("one that returns nothing is reminded once", async () => {
    const { said, project } = await runJob({ quick: true, script: { developer: inTurn(() => "", developer) } });
    expect(said).toContain("done");
    expect(chats(project, "developer").at(-1)?.body.messages.map(textOf).join()).toContain("Call squad_report now");
  });
});

describe.concurrent("a check", () => {
  test("is stopped by Esc, and run again without the work being redone", async () => {
    const pidFile = join(tempFolder("check"), "pid");
    const { project, session } = await openSquad({
      plan: checking(`test -f ${pidFile} || { echo $$ > ${pidFile}; sleep 100; }`),
    });
    const turn = session.say("start");
    await pidIn(pidFile);
    await session.abort();
    await until(() => !isAlive(pidFile), "the check to end");
    await turn;
    expect(await session.say("go on")).toContain("done");
    expect(eventsOf(project, "work_reported")).toHaveLength(1);
  });

  test("that hangs escalates, and is ended", async () => {
    const pidFile = join(tempFolder("check"), "pid");
    const { project } = await runJob({
      settings: { limits: { check_minutes: 0.01 } },
      plan: checking(`sleep 100 & echo $! > ${pidFile}; wait`),
    });
    expect(questionOf(project, "escalation").question).toContain("the check timed out");
    await until(() => !isAlive(pidFile), "the check to end");
  });

  test("that waits for input, leaves a server, is flaky or prints 1 GB holds nothing up", async () => {
    const marks = tempFolder("marks");
    const checks = [
      "cat",
      `sleep 100 & echo $! > ${marks}/pid`,
      `cd ${marks}; test -f seen && rm seen || ! touch seen`,
      `cd ${marks}; test -f big || { touch big; head -c 1000000000 /dev/zero; }`,
    ];
    const { said, board } = await runJob({
      plan: planOf([stage("a", { checks })]),
    });
    expect(said).toContain("done");
    expect(board).toContain("flaky");
    expect(isAlive(join(marks, "pid"))).toBe(false);
  });
});

describe.concurrent("people and other sessions", () => {
  test("another session takes a waiting job over, and the first lets go", async () => {
    const { project, session } = await parkedAt("design");
    project.script.orchestrator = takeOver;
    expect(await (await project.session()).say("take it")).toContain("done");
    project.script.orchestrator = lead();
    expect(await session.say("go on")).toContain("This session has no job");
  });

  test("in a fresh clone the design is signed again before any check runs", async () => {
    const ran = join(tempFolder("check"), "ran");
    const first = await parkedAt("acceptance", { plan: planOf([stage("a")], [`touch ${ran}`]) });
    rmSync(ran);
    const { project, session } = await openSquad({
      files: { "a.txt": "hello\n" },
      prepare: (dir) => cpSync(join(first.project.dir, ".boards"), join(dir, ".boards"), { recursive: true }),
      onQuestion: answering({ design: ["Not now"] }),
      script: { orchestrator: takeOver },
    });
    await session.say("take it");
    expect(questionOf(project, "design").question).toMatch(/another machine[\s\S]*touch .*ran/);
    expect(project.exists(ran)).toBe(false);
    expect(await session.say("go on")).toContain("done");
    expect(project.exists(ran)).toBe(true);
    expect(chats(project, "developer")).toEqual([]);
  });

  test("an edit by hand to the requirements or the design is a change request, and is kept", async () => {
    let brief = "";
    const { project, session } = await parkedAt("design");
    const edit = (name: string, line: string) =>
      project.write(
        `.boards/greet/${name}.md`,
        `${project.read(`.boards/greet/${name}.md`)}${line}\n`.replaceAll("\n", "\r\n"),
      );
    edit("design", "Use no classes.");
    project.onQuestion = answering({ design: ["Not now"] });
    project.script.architect = (agent) => {
      brief = agent.prompt;
      return planner({ ...planOf([stage("a")]), design: "Functions only." })(agent);
    };
    await session.say("go on");
    expect(brief).toContain("+Use no classes.");
    expect(project.read(".boards/greet/design.edited-1.md")).toContain("Use no classes.");

    edit("requirements", "- R2 It also waves");
    expect(await session.say("go on")).toMatch(/\+- R2 It also waves[\s\S]*squad_start/);
    expect(project.read(".boards/greet/requirements.md")).toContain("It also waves");
    rmSync(join(project.dir, ".boards/greet/board.md"));
    expect(await session.say("start")).toContain("done");
  });
});
