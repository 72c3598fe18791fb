import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Roster } from "../../src/agents/roster.ts";
import type { Place } from "../../src/base/place.ts";
import { inTurn, write } from "../actors.ts";
import {
  type Actor,
  type Agent,
  openProject,
  type Project,
  type ProjectOptions,
  textOf,
  until,
} from "../harness/index.ts";
import { chats, stateOf } from "./job.ts";

const team = (agent: Agent, op: string, more = {}) => agent.call("teammate", { op, ...more });
const spawn = (agent: Agent, name: string, more = {}) =>
  team(agent, "spawn", { name, prompt: `Task of ${name}.`, ...more });
const nameOf = (agent: Agent) => /teammate "(.*?)"/.exec(agent.prompt)?.[1] ?? "";
const heard = (agent: Agent) => agent.request.messages.map(textOf).join("\n");
const count = (text: string, part: string) => text.split(part).length - 1;
const reporter: Actor = (agent) => `Result of ${nameOf(agent)}.`;

async function openTeam(options: ProjectOptions, speaker = {}) {
  const project = await openProject({
    onPermission: ({ permission }) => (permission === "teammate" ? "always" : undefined),
    ...options,
  });
  const session = await project.session(speaker);
  /** Plays one turn of the lead, and returns what it returned. */
  const turn = (actor: Actor) => {
    project.script[(speaker as { agent?: string }).agent ?? "orchestrator"] = actor;
    return session.say("go");
  };
  return { project, session, turn };
}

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

  test("beyond max_parallel they queue, a waiting parent holds no slot, and costs add up the tree", async () => {
    let [working, most] = [0, 0];
    const { turn } = await openTeam({
      settings: { max_parallel: 1, teammates: { max_depth: 2 } },
      script: {
        developer: async (agent) => {
          if (nameOf(agent) === "mid") {
            for (const name of ["leaf-a", "leaf-b"]) await spawn(agent, name);
            for (const name of ["leaf-a", "leaf-b"]) await team(agent, "wait", { name });
            return "All leaves done.";
          }
          most = Math.max(most, ++working);
          const refusal = await spawn(agent, "too-deep");
          working--;
          expect(refusal).toMatch(/max_depth|teammate/);
          return reporter(agent);
        },
      },
    });
    const said = await turn(async (agent) =>
      [await spawn(agent, "mid"), await team(agent, "wait"), await team(agent, "status")].join("\n"),
    );
    expect(said).toContain("All leaves done.");
    expect(said).not.toContain("too-deep");
    expect(most).toBe(1);
    expect(said).toMatch(/mid: finished.* 9900 tokens, \$0.0108, of which its teammates 4400 tokens/);
    expect(said).toMatch(/You in all: .* of which teammates 9900 tokens/);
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

  test("an explorer is read-only and a leaf, and trees are off by default", async () => {
    const tries: Actor = async (agent) =>
      `${await spawn(agent, "more")} ${agent.role === "explorer" ? await write(agent, "x.txt", "x") : ""}`;
    for (const [role, max_depth] of [
      ["explorer", 3],
      ["developer", 1],
    ] as const) {
      const { turn } = await openTeam({ settings: { teammates: { max_depth } }, script: { [role]: tries } });
      const said = await turn((agent) => spawn(agent, "scout", { role }).then(() => team(agent, "wait")));
      expect(count(said, `the ${role} may not use`)).toBe(role === "explorer" ? 2 : 1);
    }
  });

  test("spawning is no way round the small-change limit or the parent's rules", async () => {
    const { project, turn } = await openTeam({
      settings: { small_change: { max_files: 1 } },
      config: { agent: { orchestrator: { permission: { read: { "secret.txt": "deny" } } } } },
      files: { "secret.txt": "hunter2" },
      script: {
        developer: async (agent) =>
          (await agent.call("read", { filePath: "secret.txt" })) + (await write(agent, `${nameOf(agent)}.txt`, "x")),
      },
    });
    const said = await turn(async (agent) => {
      for (const name of ["one", "two"]) await spawn(agent, name).then(() => team(agent, "wait", { name }));
      return heard(agent);
    });
    expect(said).toMatch(/rules deny[\s\S]*must open a job/);
    expect(project.git("status", "--porcelain")).toBe("?? one.txt");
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

  test("20 teammates edit one file, and no update is lost", { timeout: 180_000 }, async () => {
    const names = Array.from({ length: 20 }, (_, index) => `mate-${index}`);
    const { project, turn } = await openTeam({
      files: { "list.txt": "start\n" },
      settings: { max_parallel: 20 },
      script: {
        developer: async (agent) => {
          const name = nameOf(agent);
          for (;;) {
            const seen = (await agent.call("read", { filePath: "list.txt" })).match(/\b(start|mate-\d+)$/gm) ?? [];
            if (
              !(
                await agent.call("write", { filePath: "list.txt", content: `${[...seen, name].join("\n")}\n` })
              ).includes("Refused")
            )
              return;
          }
        },
      },
    });
    await turn(async (agent) => {
      await agent.calls(names.map((name) => ["teammate", { op: "spawn", name, prompt: "Add your name." }]));
      while ((await team(agent, "wait")).includes("Still working"));
    });
    expect(project.read("list.txt").trim().split("\n").sort()).toEqual([...names, "start"].sort());
    // Some had to go again, or the gate was never put to the test.
    expect(chats(project, "developer").length).toBeGreaterThan(3 * names.length);
  });
});

describe.concurrent("reminders and intent", () => {
  test("a reminder waits for the next turn and starts none; bad times are refused; one can be cancelled", async () => {
    const { project, turn } = await openTeam({});
    const create = (agent: Agent, more: object) => agent.call("schedule", { op: "create", note: "Stretch", ...more });
    let dueAt = 0;
    await turn(async (agent) => {
      const soon = new Date(Date.now() + 60_000).toISOString();
      for (const bad of [
        {},
        { delaySeconds: 5, fireAt: soon },
        { delaySeconds: 4e7 },
        { delaySeconds: -1 },
        { fireAt: "tomorrow" },
        { fireAt: "2001-01-01T00:00:00Z" },
      ]) {
        expect(await create(agent, bad)).toContain("Refused");
      }
      const id = /r-\w+/.exec(await create(agent, { fireAt: soon, note: "Never" }))?.[0];
      expect(await agent.call("schedule", { op: "list" })).toBe(`${id} at ${soon}: Never`);
      await agent.call("schedule", { op: "cancel", id });
      dueAt = Date.parse(/due at (\S+)\./.exec(await create(agent, { delaySeconds: 2 }))?.[1] ?? "");
    });
    const calls = project.requests.filter(({ kind }) => kind === "chat").length;
    await until(() => Date.now() > dueAt + 300, "the reminder's time");
    expect(project.requests.filter(({ kind }) => kind === "chat")).toHaveLength(calls);
    expect(
      await turn(
        async (agent) => `${count(heard(agent), "is due:\nStretch")} ${await agent.call("schedule", { op: "list" })}`,
      ),
    ).toBe("1 No reminders.");
  });

  test("an intent has at most seven steps, is replaced whole, and is cleared when the turn ends", async () => {
    const { project, turn } = await openTeam({});
    const steps = (length: number) => ({
      steps: Array.from({ length }, (_, index) => ({ text: `Step ${index}`, status: "pending" })),
    });
    const intent = () => new Roster({ state: stateOf(project) } as Place).rows()[0].intent;
    await turn(async (agent) => {
      expect(await agent.call("update_intent", steps(8))).toContain("at most 7");
      await agent.call("update_intent", steps(7));
      await agent.call("update_intent", steps(2));
      expect(intent()).toEqual(steps(2).steps);
    });
    await until(() => intent() === undefined, "the intent to be cleared");
  });
});

function inboxOf(project: Project) {
  const folder = join(stateOf(project), "inbox");
  return readdirSync(folder, { recursive: true }).flatMap((path) =>
    String(path).endsWith(".json") ? project.read(join(folder, String(path))) : [],
  );
}
