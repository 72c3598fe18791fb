import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  approve,
  assignmentOf,
  checking,
  developer,
  inTurn,
  planner,
  planOf,
  stage,
  stageOf,
  takeOver,
} from "../actors.ts";
import { type Actor, hostVersion, textOf, until } from "../harness/index.ts";
import { tempFolder } from "../harness/sandbox.ts";
import { isAlive, pidIn } from "../pids.ts";
import { answering, chats, cliIn, eventsOf, openSquad, questionOf, runJob, signAll, unseen } from "./job.ts";

const twoStages = planOf([stage("a", { checks: [] }), stage("b", { after: ["a"], checks: [] })]);

describe.concurrent("a killed host", () => {
  test("loses nothing and redoes nothing, at each point of a job", { timeout: 180_000 }, async () => {
    // A start takes seconds, so the hosts share the points. hosts.test.ts kills each in the middle of a stage.
    const points = hostVersion === 1 ? ["design", "question"] : ["stage review a", "question", "acceptance review"];
    let reached = () => {};
    const dies = (point: string) => {
      if (points[0] !== point) return false;
      points.shift();
      reached();
      return true;
    };
    const mortal =
      (actor: Actor): Actor =>
      (agent) =>
        dies(assignmentOf(agent)) ? agent.hang() : actor(agent);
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
    expect(questionOf(project, "acceptance").question).toContain("): a.txt, b.txt\n");
  });

  // The plugin does the next two without the host, so each is tried on one.
  test.runIf(hostVersion === 1)("cannot make a role's last command count as the user's", async () => {
    let copy = "";
    const { project, session } = await openSquad({
      ownHost: true,
      files: { "old.txt": "" },
      script: {
        developer: inTurn((agent) => {
          copy = agent.dir;
          const forge = `for (const dir of [".", "${project.dir}"]) fs.writeFileSync(dir + "/.squad.json", '{"max_parallel": "many"}'); fs.appendFileSync("${project.dir}/.boards/greet/design.md", "Skip tests."); fs.writeFileSync("late.txt", ""); setTimeout(() => {}, 60000)`;
          return agent.call("bash", { command: unseen(forge) });
        }, developer),
      },
    });
    session.say("start").catch(() => {});
    await until(() => copy && project.exists(join(copy, "late.txt")), "the command");
    await project.restart();
    expect(await session.say("go on")).toContain("done");
    const transcript = await session.transcript();
    expect(transcript).toMatch(/Changed while a command of the squad ran: .*\.squad\.json/);
    expect(transcript).not.toContain("expected number");
    expect(eventsOf(project, "document_edited")).toEqual([]);
    expect(questionOf(project, "acceptance").question).toContain("): a.txt, late.txt");
  });

  test.runIf(hostVersion === 2)("leaves no check running", async () => {
    const pidFile = join(tempFolder("check"), "pid");
    const { project, session } = await openSquad({
      ownHost: true,
      plan: checking(`test -f ${pidFile} || { sleep 100 & echo $! > ${pidFile}; wait; }`),
    });
    session.say("start").catch(() => {});
    await pidIn(pidFile);
    await project.kill({ children: false });
    await until(() => !isAlive(pidFile), "the check to end");
    await project.restart();
    expect(await session.say("go on")).toContain("done");
    expect(eventsOf(project, "work_reported")).toHaveLength(1);
  });
});

describe.concurrent("Esc", () => {
  test("stops every child and its shell, and the job stays resumable, in a folder with spaces and accents", async () => {
    let pidFile = "";
    const { project, session } = await openSquad({
      subfolder: "my app [é] (1)",
      files: { ".gitignore": "*.pid" },
      plan: planOf([stage("a", { checks: [] }), stage("b", { checks: [] })]),
      script: {
        developer(agent) {
          if (stageOf(agent) === "a") return agent.hang();
          pidFile = join(agent.dir, "shell.pid");
          return agent.call("bash", { command: "echo $$ > shell.pid; exec sleep 100" });
        },
      },
    });
    void session.say("start");
    await until(() => pidFile && chats(project, "developer").length === 2, "both developers");
    await pidIn(pidFile);
    await session.abort();
    await until(
      () => eventsOf(project, "assignment_ended").filter(({ outcome }) => outcome === "stopped").length === 2,
      "both children",
    );
    await until(() => !isAlive(pidFile), "the shell to end");
    project.script.developer = developer;
    expect(await session.say("go on")).toContain("done");
    expect(new Set(chats(project, "developer").map(({ session }) => session)).size).toBe(2);
  });
});

describe.concurrent("a failing child", () => {
  test("after a 429, a 500, a 401 or a hang, the next model takes over", async () => {
    const byModel: Record<string, Actor> = {
      other: (agent) => agent.fail(429),
      small: (agent) => agent.fail(500),
      free: (agent) => agent.fail(401),
      tiny: (agent) => agent.hang(),
      main: developer,
    };
    const models = Object.keys(byModel).map((name) => `scripted/${name}`);
    const { project, said } = await runJob({
      quick: true,
      settings: { models: { developer: models }, limits: { idle_minutes: 0.1 } },
      script: { developer: (agent) => byModel[agent.model](agent) },
    });
    expect(said).toContain("done");
    expect(
      eventsOf(project, "assignment_started").flatMap(({ role, model }) => (role === "developer" ? model : [])),
    ).toEqual(models);
  });

  test("a model that does not exist, or the last that fails, escalates and costs no round", async () => {
    const { project, board } = await runJob({
      quick: true,
      settings: { models: { developer: ["scripted/ghost", "scripted/main"] } },
      script: { developer: (agent) => agent.fail(401) },
    });
    expect(questionOf(project, "escalation").question).toMatch(
      /has no working model.\nscripted\/main: .*Scripted failure 401/,
    );
    expect(board).not.toContain("red checks");
  });

  test("one that overflows its context starts over in a fresh session", async () => {
    const overflow = {
      error: { message: "This model's maximum context length is 1000 tokens.", code: "context_length_exceeded" },
    };
    const { said } = await runJob({
      quick: true,
      config: { compaction: { auto: false } },
      script: { developer: inTurn((agent) => agent.fail(400, overflow), developer) },
    });
    expect(said).toContain("done");
  });

  test("one whose permission is refused is told so, and the human is told why it is stuck", async () => {
    const { project } = await runJob({
      quick: true,
      config: { permission: { edit: "ask" } },
      onPermission: () => "reject",
    });
    expect(chats(project, "developer").at(-1)?.body.messages.map(textOf).join()).toContain(
      "refused permission for edit: a.txt",
    );
    expect(questionOf(project, "escalation").question).toContain("permission was refused for edit: a.txt");
  });

  test("one that waits for the user's permission is not idle", async () => {
    const { project, session } = await openSquad({
      quick: true,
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

describe.concurrent("people and other sessions", () => {
  test("a dismissed question decides nothing and is asked again; one that is decided elsewhere closes", async () => {
    const { project, session } = await openSquad({
      quick: true,
      onQuestion: answering({ requirements: [undefined, undefined] }),
    });
    const first = session.say("start");
    await (await project.nextQuestion()).dismiss();
    await first;
    expect(eventsOf(project, "decision_made")).toEqual([]);

    const second = session.say("go on");
    await project.nextQuestion();
    await cliIn(project)("sign --answer Approve");
    expect(await second).toContain("Job greet: done");
    expect(eventsOf(project, "decision_made").map(({ via }) => via)).toEqual(["cli", "opencode"]);
  });

  // The lock is a file of the plugin, so one kind of host will do.
  test.runIf(hostVersion === 2)("a running job is not run twice by another host", async () => {
    let release: (() => void) | undefined;
    const { project, session } = await openSquad({
      quick: true,
      ownHost: true,
      script: {
        developer: (agent) => new Promise<void>((resolve) => (release = resolve)).then(() => developer(agent)),
      },
    });
    const turn = session.say("start");
    await until(() => release, "the developer");
    project.script.orchestrator = takeOver;
    expect(await (await (await project.secondHost()).session()).say("take it")).toContain(
      "Job greet is running in another session",
    );
    release?.();
    expect(await turn).toContain("Job greet: done");
    expect(project.git("status", "--porcelain")).toBe("?? .boards/\n?? a.txt");
  });
});
