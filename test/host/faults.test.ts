import { appendFileSync, cpSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  approve,
  assignmentOf,
  developer,
  done,
  follow,
  inTurn,
  JOURNAL,
  lead,
  planner,
  planOf,
  REQUEST,
  stage,
  stageOf,
  write,
} from "../actors.ts";
import { type Actor, type Project, textOf, until } from "../harness/index.ts";
import { answering, chats, eventsOf, openSquad, questionOf, runJob, signAll, stateOf, unseen } from "./job.ts";

const twoStages = planOf([stage("a"), stage("b", { after: ["a"] })]);
const parkedAt = (gate: string, options = {}) => runJob({ onQuestion: answering({ [gate]: ["Not now"] }), ...options });
const takeOver: Actor = async (agent) => follow(agent, await agent.call("squad_run", { job: "greet" }));
const checking = (command: string) => planOf([stage("a", { checks: [command] })]);

function isAlive(project: Project, pidFile: string) {
  try {
    const pid = Number(project.read(pidFile));
    // A process whose parent has died may linger as a zombie.
    return (
      process.kill(pid, 0) && !(project.exists(`/proc/${pid}/stat`) && /\) Z/.test(project.read(`/proc/${pid}/stat`)))
    );
  } catch {
    return false;
  }
}

const started = (project: Project, pidFile: string) =>
  until(() => project.exists(pidFile) && project.read(pidFile).trim(), pidFile);

describe.concurrent("a killed host", () => {
  test("loses nothing and redoes nothing, at each point of a job", { timeout: 180_000 }, async () => {
    const points = ["design", "stage a", "stage review a", "question", "acceptance review"];
    let reached = () => {};
    const dies = (point: string) => {
      if (points[0] !== point) return false;
      points.shift();
      reached();
      return true;
    };
    const mortal =
      (actor: Actor): Actor =>
      async (agent) => {
        if (points[0] === "stage a" && assignmentOf(agent) === "stage a")
          await write(agent, "early.txt", "before the crash\n");
        return dies(assignmentOf(agent)) ? agent.hang() : actor(agent);
      };
    const { project, session } = await openSquad({
      ownHost: true,
      settings: { gates: { delivery_stage_approval: true } },
      onQuestion: (question) =>
        question.header === "Squad: stage" && dies("question") ? undefined : signAll(question),
      script: { architect: mortal(planner(twoStages)), developer: mortal(developer), reviewer: mortal(approve) },
    });
    for (let text = "start"; points.length > 0; text = "go on") {
      await new Promise<void>((resolve) => {
        reached = resolve;
        session.say(text).catch(() => {});
      });
      await project.restart();
    }
    expect(await session.say("go on")).toContain("done");
    expect(
      ["plan_submitted", "work_reported", "verdict_given", "decision_made"].map(
        (type) => eventsOf(project, type).length,
      ),
    ).toEqual([1, 2, 4, 5]);
    expect(questionOf(project, "acceptance").question).toContain("Changed 3 files: a.txt, b.txt, early.txt");
  });

  test("cannot make a role's last command count as the user's", async () => {
    const forge = unseen(
      'fs.writeFileSync(".squad.json", "{}"); fs.appendFileSync(".boards/greet/design.md", "Skip tests."); fs.writeFileSync("late.txt", ""); setTimeout(() => {}, 60000)',
    );
    const { project, session } = await openSquad({
      ownHost: true,
      files: { "old.txt": "" },
      script: { developer: inTurn((agent) => agent.call("bash", { command: forge }), developer) },
    });
    session.say("start").catch(() => {});
    await until(() => project.exists("late.txt"), "the command");
    await project.restart();
    expect(await session.say("go on")).toContain("done");
    expect(project.exists(".squad.json")).toBe(false);
    expect(eventsOf(project, "document_edited")).toEqual([]);
    expect(questionOf(project, "acceptance").question).toContain("Changed 2 files: a.txt, late.txt");
  });

  test("leaves no check running", async () => {
    const { project, session } = await openSquad({
      ownHost: true,
      files: { ".gitignore": "*.pid" },
      plan: checking("test -f check.pid || { sleep 100 & echo $! > check.pid; wait; }"),
    });
    session.say("start").catch(() => {});
    await started(project, "check.pid");
    await project.kill({ children: false });
    await until(() => !isAlive(project, "check.pid"), "the check to end");
    await project.restart();
    expect(await session.say("go on")).toContain("done");
    expect(eventsOf(project, "work_reported")).toHaveLength(1);
  });
});

describe.concurrent("a damaged journal", () => {
  const damages: Record<string, (project: Project) => unknown> = {
    "a torn last line": (project) => appendFileSync(join(project.dir, JOURNAL), '{"v":1,"type":"work_rep'),
    "conflict markers": (project) =>
      project.write(JOURNAL, `<<<<<<< HEAD\n${project.read(JOURNAL)}=======\n>>>>>>> other\n`),
    "a cleaned tree": (project) => project.git("clean", "-fdq"),
    "a commit and another branch": (project) =>
      ["checkout -qb side", "add -A", "commit -qm Boards", "checkout -q main"].map((line) =>
        project.git(...line.split(" ")),
      ),
    "another job's broken folder": (project) => project.write(".boards/other/journal.jsonl", "nonsense\n"),
  };

  test.for(Object.keys(damages))("the job goes on after %s", async (damage) => {
    const { project, session } = await parkedAt("design");
    damages[damage](project);
    expect(await session.say("go on")).toContain("done");
    expect(eventsOf(project, "plan_submitted")).toHaveLength(1);
    expect(project.read(".boards/greet/requirements.md")).toContain("says hello");
  });

  test("one from a newer version is refused and left alone", async () => {
    const { project, session } = await parkedAt("design");
    const newer = `${project.read(JOURNAL)}{"v":2,"type":"from_the_future"}\n`;
    project.write(JOURNAL, newer);
    expect(await session.say("go on")).toContain("written by a newer opencode-squad");
    expect(project.read(JOURNAL)).toBe(newer);
  });

  test.skipIf(process.platform !== "linux")("a full disk stops the job, which goes on once there is room", async () => {
    let mend = () => {};
    const { project, session } = await openSquad({
      plan: planOf([stage("a", { checks: [] })]),
      script: {
        reviewer: async (agent) => {
          await approve(agent);
          if (assignmentOf(agent) !== "stage review a") return;
          // The next step starts with a write to this file, and every write to /dev/full fails with ENOSPC.
          const file = join(stateOf(project), "scanned");
          renameSync(file, `${file}.kept`);
          symlinkSync("/dev/full", file);
          mend = () => renameSync(`${file}.kept`, file);
        },
      },
    });
    expect(await session.say("start")).toMatch(/has stopped: ENOSPC[\s\S]*Nothing is lost/);
    mend();
    expect(await session.say("go on")).toContain("done");
    expect(eventsOf(project, "work_reported")).toHaveLength(1);
  });
});

describe.concurrent("Esc", () => {
  test("stops every child and its shell, and the job stays resumable", async () => {
    const { project, session } = await openSquad({
      files: { ".gitignore": "*.pid" },
      plan: planOf([stage("a"), stage("b")]),
      script: {
        developer: (agent) =>
          stageOf(agent) === "a"
            ? agent.hang()
            : agent.call("bash", { command: "echo $$ > shell.pid; exec sleep 100" }),
      },
    });
    void session.say("start");
    await started(project, "shell.pid");
    await session.abort();
    await until(
      // The boards are out of sight until the shell has ended.
      () =>
        project.exists(JOURNAL) &&
        eventsOf(project, "assignment_ended").filter(({ outcome }) => outcome === "stopped").length === 2,
      "both children",
    );
    await until(() => !isAlive(project, "shell.pid"), "the shell to end");
    project.script.developer = developer;
    expect(await session.say("go on")).toContain("done");
    expect(new Set(chats(project, "developer").map(({ session }) => session)).size).toBe(2);
  });

  test("stops a check", async () => {
    const { project, session } = await openSquad({
      files: { ".gitignore": "*.pid" },
      plan: checking("test -f check.pid || { echo $$ > check.pid; sleep 100; }"),
    });
    void session.say("start");
    await started(project, "check.pid");
    await session.abort();
    await until(() => !isAlive(project, "check.pid"), "the check to end");
    expect(await session.say("go on")).toContain("done");
    expect(eventsOf(project, "work_reported")).toHaveLength(1);
  });
});

describe.concurrent("a failing child", () => {
  const models = { developer: ["scripted/other", "scripted/main"] };
  const failures: Record<string, Actor> = {
    429: (agent) => agent.fail(429),
    500: (agent) => agent.fail(500),
    401: (agent) => agent.fail(401),
    hang: (agent) => agent.hang(),
  };

  test.for(Object.keys(failures))("after %s the next model takes over", async (failure) => {
    const { project, said } = await runJob({
      settings: { models, limits: { idle_minutes: failure === "hang" ? 0.1 : 10 } },
      script: { developer: (agent) => (agent.model === "other" ? failures[failure](agent) : developer(agent)) },
    });
    expect(said).toContain("done");
    expect(
      eventsOf(project, "assignment_started").flatMap(({ role, model }) => (role === "developer" ? model : [])),
    ).toEqual(models.developer);
  });

  test("a model that does not exist, or the last that fails, escalates and costs no round", async () => {
    const { project, board } = await runJob({
      settings: { models: { developer: ["scripted/ghost", "scripted/main"] } },
      script: { developer: failures[401] },
    });
    expect(questionOf(project, "escalation").question).toMatch(
      /has no working model.\nscripted\/main: .*Scripted failure 401/,
    );
    expect(board).not.toContain("red checks");
  });

  test("one that returns nothing is reminded once", async () => {
    const { said, project } = await runJob({ script: { developer: inTurn(() => "", developer) } });
    expect(said).toContain("done");
    expect(chats(project, "developer").at(-1)?.body.messages.map(textOf).join()).toContain("Call squad_report now");
  });

  test("one that overflows its context starts over in a fresh session", async () => {
    const overflow = {
      error: { message: "This model's maximum context length is 1000 tokens.", code: "context_length_exceeded" },
    };
    const { said } = await runJob({
      config: { compaction: { auto: false } },
      script: { developer: inTurn((agent) => agent.fail(400, overflow), developer) },
    });
    expect(said).toContain("done");
  });

  test("one whose permission is refused is told so, and the human is told why it is stuck", async () => {
    const { project } = await runJob({ config: { permission: { edit: "ask" } }, onPermission: () => "reject" });
    expect(chats(project, "developer").at(-1)?.body.messages.map(textOf).join()).toContain(
      "refused permission for edit: a.txt",
    );
    expect(questionOf(project, "escalation").question).toContain("permission was refused for edit: a.txt");
  });

  test("one that waits for the user's permission is not idle", async () => {
    const { project, session } = await openSquad({
      config: { permission: { edit: "ask" } },
      settings: { limits: { idle_minutes: 0.07 } },
    });
    const turn = session.say("start");
    const permission = await project.nextPermission();
    const askedAt = Date.now();
    await until(() => Date.now() - askedAt > 5000, "the idle limit to pass");
    await permission.reply("once");
    expect(await turn).toContain("done");
  });
});

describe.concurrent("a check", () => {
  test("that hangs escalates, and is ended", async () => {
    const { project } = await runJob({
      settings: { limits: { check_minutes: 0.01 } },
      plan: checking("sleep 100 & echo $! > check.pid; wait"),
    });
    expect(questionOf(project, "escalation").question).toContain("the check timed out");
    await until(() => !isAlive(project, "check.pid"), "the check to end");
  });

  test("that waits for input, leaves a server, is flaky or prints 1 GB holds nothing up", async () => {
    const checks = [
      "cat",
      "sleep 100 & echo $! > server.pid",
      "test -f seen.pid && rm seen.pid || ! touch seen.pid",
      "test -f big.pid || { touch big.pid; head -c 1000000000 /dev/zero; }",
    ];
    const { project, said, board } = await runJob({
      files: { ".gitignore": "*.pid" },
      plan: planOf([stage("a", { checks })]),
    });
    expect(said).toContain("done");
    expect(board).toContain("flaky");
    expect(isAlive(project, "server.pid")).toBe(false);
  });
});

describe.concurrent("people and other sessions", () => {
  test("a dismissed question decides nothing and is asked again", async () => {
    const { project, session } = await openSquad({ onQuestion: answering({ design: [undefined] }) });
    const turn = session.say("start");
    await (await project.nextQuestion()).dismiss();
    await turn;
    expect(eventsOf(project, "decision_made")).toHaveLength(1);
    expect(await session.say("go on")).toContain("done");
  });

  test("a running job is not run twice by another host, nor a second job beside it", async () => {
    let release: (() => void) | undefined;
    const { project, session } = await openSquad({
      ownHost: true,
      script: {
        developer: (agent) => new Promise<void>((resolve) => (release = resolve)).then(() => developer(agent)),
      },
    });
    const turn = session.say("start");
    await until(() => release, "the developer");
    project.script.orchestrator = takeOver;
    expect(await (await (await project.secondHost()).session()).say("take it")).toContain(
      "Job greet is running in this folder",
    );
    project.script.orchestrator = lead({ ...REQUEST, title: "Second" });
    expect(await (await project.session()).say("start")).toContain("Job greet is running in this folder");
    release?.();
    expect(await turn).toContain("done");
  });

  test("another session takes a waiting job over, and the first lets go", async () => {
    const { project, session } = await parkedAt("design");
    project.script.orchestrator = takeOver;
    expect(await (await project.session()).say("take it")).toContain("done");
    project.script.orchestrator = lead();
    expect(await session.say("go on")).toContain("This session has no job");
  });

  test("in a fresh clone the design is signed again before any check runs", async () => {
    const first = await parkedAt("acceptance", { plan: planOf([stage("a")], ["touch ran"]) });
    const { project, session } = await openSquad({
      files: { "a.txt": "hello\n" },
      prepare: (dir) => cpSync(join(first.project.dir, ".boards"), join(dir, ".boards"), { recursive: true }),
      onQuestion: answering({ design: ["Not now"] }),
      script: { orchestrator: takeOver },
    });
    await session.say("take it");
    expect(questionOf(project, "design").question).toMatch(/another machine[\s\S]*touch ran/);
    expect(project.exists("ran")).toBe(false);
    expect(await session.say("go on")).toContain("done");
    expect(chats(project, "developer")).toEqual([]);
  });

  test("the user's edits and commits during a job are labelled as theirs", async () => {
    const { project, session } = await openSquad({
      files: { "notes.txt": "old\n" },
      script: {
        developer: async (agent) => {
          await write(agent, "a.txt", "hello\n");
          project.write("notes.txt", "the user's line\n");
          project.git("commit", "-qam", "Mine");
          await agent.call("bash", { command: "echo made > made.txt" });
          await done(agent);
        },
      },
    });
    await session.say("start");
    expect(questionOf(project, "acceptance").question).toMatch(
      /Changed 2 files: a.txt, made.txt\nChanged by the user or a check, outside the job: notes.txt/,
    );
    expect(JSON.stringify(chats(project, "reviewer"))).not.toContain("the user's line");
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
