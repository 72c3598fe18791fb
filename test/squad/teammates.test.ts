import { describe, expect, test } from "vitest";
import { Roster } from "../../src/agents/roster.ts";
import type { ProjectDirs } from "../../src/base/project-dirs.ts";
import { write } from "../actors.ts";
import { type Actor, type Agent, until } from "../harness/index.ts";
import { chats, stateOf } from "../host/job.ts";
import { count, heard, nameOf, openTeam, reporter, spawn, team } from "../team.ts";

describe.concurrent("teammates", () => {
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

  test("20 teammates edit one file, and no update is lost", async () => {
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
    const intent = () => new Roster({ state: stateOf(project) } as ProjectDirs).rows()[0].intent;
    await turn(async (agent) => {
      expect(await agent.call("update_intent", steps(8))).toContain("at most 7");
      await agent.call("update_intent", steps(7));
      await agent.call("update_intent", steps(2));
      expect(intent()).toEqual(steps(2).steps);
    });
    await until(() => intent() === undefined, "the intent to be cleared");
  });
});
