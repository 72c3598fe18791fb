import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inTurn } from "../actors.ts";
import { type Actor, type Project, textOf, until } from "../harness/index.ts";
import { count, heard, nameOf, openTeam, reporter, spawn, team } from "../team.ts";
import { chats, stateOf } from "./job.ts";

const ended = (project: Project, outcome: string, session: string) =>
  until(() => new RegExp(`${session}.*outcome\\W+${outcome}`).test(project.log()), `the teammate to end as ${outcome}`);

describe.concurrent("teammates", () => {
  test("spawn asks first and returns at once; the teammate has only its brief and its parent's model", async () => {
    const { project, turn } = await openTeam(
      { script: { developer: (agent) => agent.hang() } },
      { model: "main", variant: "high" },
    );
    const said = await turn(async (agent) => {
      const results = [await spawn(agent, "api")];
      for (const name of ["api", "user", "system", "board", "reviewer", "Not A Slug"])
        results.push(await spawn(agent, name));
      results.push(
        await spawn(agent, "x", { role: "build" }),
        await team(agent, "wait", { timeoutSeconds: 0.2 }),
        await team(agent, "status", { name: "api" }),
      );
      return results.join("\n");
    });
    const expected = [
      /Spawned "api".*session ses_\w+\. 1 live agent/,
      /taken/,
      ...Array(4).fill(/reserved/),
      /slug/,
      /not a role/,
      /Still working after 0.2 s: api/,
      /api: running, developer, scripted\/main/,
    ];
    expect(said.split("\n")).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
    expect(project.permissions.map(({ patterns }) => patterns)).toEqual([["api"]]);
    const { body } = await until(() => chats(project, "developer")[0], "its request");
    expect(body.messages.filter(({ role }) => role !== "system").map(textOf)).toEqual([
      expect.stringMatching(/^Task of api/),
    ]);
    expect(body.reasoning_effort).toBe("high");
  });

  test("a spawn that the user rejects starts nothing", async () => {
    const { session, turn } = await openTeam({ onPermission: () => "reject" });
    await turn((agent) => spawn(agent, "api"));
    expect(await session.children()).toEqual([]);
  });

  test("a report arrives exactly once: by wait, in mid-turn, or at the start of the next turn", async () => {
    const go = new Set<string>();
    const { project, session, turn } = await openTeam({
      script: { developer: (agent) => until(() => go.has(nameOf(agent)), "its cue").then(() => reporter(agent)) },
    });
    await turn(async (agent) => {
      for (const name of ["one", "two", "three"]) await spawn(agent, name);
      const waiting = team(agent, "wait");
      go.add("one");
      await waiting;
      go.add("two");
      while (!heard(agent).includes("Result of two")) await agent.call("schedule", { op: "list" });
    });
    const calls = chats(project, "orchestrator").length;
    go.add("three");
    await ended(project, "finished", (await session.children())[2].id);
    expect(await session.busy()).toBe(false);
    expect(chats(project, "orchestrator")).toHaveLength(calls);

    expect(await turn((agent) => agent.prompt.includes("Result of three").toString())).toBe("true");
    const all = await turn(async (agent) => {
      await team(agent, "wait");
      return ["one", "two", "three"].map((name) => count(heard(agent), `Result of ${name}`)).join();
    });
    expect(all).toBe("1,1,1");
  });

  test("across a restart, a report and a reminder arrive once, and a teammate that died is reported as interrupted", async () => {
    const cue = { given: false };
    const { project, session, turn } = await openTeam({
      ownHost: true,
      script: {
        developer: (agent) =>
          nameOf(agent) === "slow" ? agent.hang() : until(() => cue.given, "its cue").then(() => reporter(agent)),
      },
    });
    await turn(async (agent) => {
      await spawn(agent, "quick");
      await spawn(agent, "slow");
      await agent.call("schedule", { op: "create", note: "Water the plants", delaySeconds: 1 });
    });
    cue.given = true;
    await until(
      async () => (await project.attach((await session.children())[0].id).transcript()).includes("Result of quick"),
      "the report",
    );
    await until(() => JSON.stringify(inboxOf(project)).includes("Result of quick"), "the inbox");
    const tally: Actor = (agent) =>
      ["Result of quick", '"slow" was interrupted', "is due:\nWater the plants"]
        .map((part) => count(heard(agent), part))
        .join();
    for (let restarts = 0; restarts < 2; restarts++) {
      await project.restart();
      expect(await turn(tally)).toBe("1,1,1");
    }
  });

  test("a grandchild's question reaches the user with its handle, and stop cancels the whole subtree", async () => {
    const questions = [{ header: "Colour", question: "Which colour?", options: [{ label: "Red", description: "" }] }];
    const { project, session, turn } = await openTeam({
      settings: { teammates: { max_depth: 2 } },
      script: {
        developer: async (agent) => {
          if (nameOf(agent) === "mid") await spawn(agent, "leaf");
          else project.write("answer.txt", await agent.call("question", { questions }));
          return agent.hang();
        },
      },
    });
    await turn((agent) => spawn(agent, "mid"));
    const question = await project.nextQuestion();
    expect(question.question).toBe("[leaf] Which colour?");
    // The TUI shows only the prompts of the root's own children.
    expect((await session.children()).map(({ id }) => id)).toContain(question.session);
    await question.answer("Red");
    await until(() => project.exists("answer.txt"), "the answer");
    expect(
      await turn(async (agent) => (await team(agent, "stop", { name: "mid" })) + (await team(agent, "status"))),
    ).toMatch(/Stopped mid, leaf[\s\S]*mid: stopped.*\nleaf: stopped/);
    expect(project.questions).toHaveLength(1);
  });

  test("one whose question is dismissed is reminded, not taken for stopped", async () => {
    const questions = [{ header: "Colour", question: "Which colour?", options: [{ label: "Red", description: "" }] }];
    const { project, turn } = await openTeam({
      script: { developer: inTurn((agent) => agent.call("question", { questions }), reporter) },
    });
    const said = turn((agent) => spawn(agent, "painter").then(() => team(agent, "wait")));
    await (await project.nextQuestion()).dismiss();
    expect(await said).toContain("Result of painter");
  });

  test("a teammate is asked what its spawner would be, and stop works while that prompt is open", async () => {
    const { project, turn } = await openTeam(
      {
        settings: { teammates: { agents: ["build"] } },
        config: { agent: { build: { permission: { webfetch: "ask" } } } },
        script: { explorer: (agent) => agent.call("webfetch", { url: project.modelUrl, format: "text", timeout: 5 }) },
      },
      { agent: "build" },
    );
    await turn((agent) => spawn(agent, "scout", { role: "explorer" }));
    expect((await project.nextPermission()).permission).toBe("webfetch");
    expect(
      await turn(
        async (agent) =>
          (await team(agent, "wait", { timeoutSeconds: 1 })) + (await team(agent, "stop", { name: "scout" })),
      ),
    ).toMatch(/Still working.*Stopped scout/);
    expect(chats(project, "explorer")).toHaveLength(1);
  });

  test("the build agent spawns build teammates once the settings name it", async () => {
    const { turn } = await openTeam({ settings: { teammates: { agents: ["build"] } } }, { agent: "build" });
    expect(
      await turn(async (agent) =>
        nameOf(agent) ? reporter(agent) : (await spawn(agent, "twin")) + (await team(agent, "wait")),
      ),
    ).toMatch(/"twin" \(build\)[\s\S]*Result of twin/);
  });
});

function inboxOf(project: Project) {
  const folder = join(stateOf(project), "inbox");
  return readdirSync(folder, { recursive: true }).flatMap((path) =>
    String(path).endsWith(".json") ? project.read(join(folder, String(path))) : [],
  );
}
