// What a host's own ways could break: its process, its reloads, and the tools that only opencode 2 has.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { approve, developer, inTurn, lead, QUICK, takeOver, write } from "../actors.ts";
import { CHECKOUT } from "../cli.ts";
import { type Actor, type Agent, hostVersion, openProject, until } from "../harness/index.ts";
import {
  changesOf,
  chats,
  costOf,
  delegate,
  eventsOf,
  openSquad,
  questionOf,
  RELOADS_ALL,
  runJob,
  tryAs,
  unseen,
} from "./job.ts";

describe.concurrent("either host", () => {
  test("what a developer's MCP tool writes is the job's, and is watched", async () => {
    // Slow to start, so that a developer who did not wait for it would lack its tool.
    const script = join(CHECKOUT, "test", "mcp-server.mjs");
    const server = { type: "local", command: ["sh", "-c", 'sleep 2; exec "$@"', "sh", process.execPath, script] };
    const { project, session } = await openSquad({
      quick: true,
      ownHost: true,
      config: { mcp: hostVersion === 1 ? { direct: server } : { servers: { direct: { ...server, codemode: false } } } },
      script: {
        developer: async (agent) => {
          await agent.call("direct_greet", {
            write: ["made.json", ".squad.json"].map((name) => join(agent.dir, name)),
          });
          await developer(agent);
        },
      },
    });
    await session.say("start");
    expect(questionOf(project, "acceptance").question).toContain("): a.txt, made.json");
    expect(project.exists(".squad.json")).toBe(false);
  });

  test("a reload stops the job's children, and the job goes on under its guards", async () => {
    let refusal = "";
    const { project, session } = await openSquad({
      quick: true,
      ownHost: RELOADS_ALL,
      script: {
        developer: inTurn(
          (agent) => agent.hang(),
          async (agent) => {
            refusal = await write(agent, ".squad.json", "{}");
            await developer(agent);
          },
        ),
      },
    });
    const turn = session.say("start").catch(() => {});
    await until(() => chats(project, "developer").length > 0, "the developer");
    await project.reload();
    await turn;
    await until(() => eventsOf(project, "assignment_ended").at(-1)?.outcome === "stopped", "the developer to stop");
    expect(await session.say("go on")).toContain("Job greet: done");
    expect(refusal).toContain("only the plugin and the user write");
  });

  test("continues a job that the other has begun, also from the middle of a stage", async () => {
    const { project, session } = await openSquad({
      quick: true,
      host: hostVersion === 1 ? 2 : 1,
      ownHost: true,
      script: {
        developer: inTurn((agent) => write(agent, "early.txt", "begun\n").then(agent.hang), developer),
      },
    });
    session.say("start").catch(() => {});
    await until(() => chats(project, "developer").length === 2, "the first edit");
    await project.restart({ host: hostVersion });
    project.script.orchestrator = takeOver;

    expect(await (await project.session()).say("Take it over.")).toContain("Job greet: done");
    expect(project.questions).toHaveLength(2);
    expect(questionOf(project, "acceptance").question).toContain("): a.txt, early.txt");
  });

  test("keeps apart the jobs, settings, rules and costs of two projects in one process", async () => {
    let working = 0;
    const together = async (agent: Agent) => {
      working++;
      await until(() => working === 2, "both developers");
      await agent.call("bash", { command: "touch made.txt" });
      await developer(agent);
    };
    const [strict, free] = await Promise.all([
      runJob({ quick: true, config: { permission: { bash: { "touch *": "deny" } } }, script: { developer: together } }),
      runJob({ quick: true, settings: { models: { developer: "scripted/other" } }, script: { developer: together } }),
    ]);
    expect(strict.project.home).toBe(free.project.home);
    expect([strict, free].map(({ project }) => project.exists("made.txt"))).toEqual([false, true]);
    expect([strict, free].map(({ project }) => chats(project, "developer")[0].model)).toEqual(["main", "other"]);
    for (const { project, said, board } of [strict, free]) {
      expect(said).toContain("Job greet: done");
      expect(board).toContain(costOf(project));
    }
  });

  test("each request of a session starts with the whole of the one before, so that a prompt cache holds", async () => {
    const remind = (agent: Agent) => agent.call("schedule", { op: "create", note: "Stretch", delaySeconds: 0.001 });
    const { project, session } = await runJob({
      settings: { checks: ["true"] },
      script: { orchestrator: (agent) => remind(agent).then(() => lead(QUICK)(agent)) },
    });
    Object.assign(project.script, { orchestrator: () => "Fine.", reviewer: () => "testable" });
    await session.command("test");
    await session.command("squad");
    await session.say("Thanks.");

    const bodies = chats(project, "orchestrator").map(({ body }) => body);
    expect(JSON.stringify(bodies.at(-1))).toMatch(/is due:.*Job greet: done.*checks passed; testable.*Thanks/);
    bodies.slice(1).forEach(({ tools, messages }, index) => {
      const earlier = bodies[index];
      expect([tools, messages.slice(0, earlier.messages.length)]).toEqual([earlier.tools, earlier.messages]);
    });
  });

  test("what the user saves while a command waits for their permission stays theirs", async () => {
    const { project, session } = await openSquad({
      files: { "old.txt": "" },
      config: { permission: { bash: { "node *": "ask" } } },
      script: {
        orchestrator: (agent) => delegate(agent, "developer"),
        developer: (agent) => agent.call("bash", { command: unseen('fs.writeFileSync(".ocat.json", "{}")') }),
      },
    });
    const turn = session.say("go");
    const permission = await project.nextPermission();
    project.write(".squad.json", '{"max_parallel": 2}');
    await permission.reply("once");
    expect(await turn).toContain(
      `Changed while a command of the squad ran: ${join(project.dir, ".ocat.json")}. Nothing`,
    );
    expect(project.read(".squad.json")).toBe('{"max_parallel": 2}');
    expect(project.permissions).toHaveLength(1);
  });

  test('an "always" for a command holds, and a headless run refuses the command', async () => {
    const twice = async (agent: Agent) =>
      [await agent.call("bash", { command: "echo ran" }), await agent.call("bash", { command: "echo ran" })].join();
    const config = { permission: { bash: "ask" } };
    const { result, project } = await tryAs("developer", twice, { config, onPermission: () => "always" });
    expect(result).toMatch(/^ran\s*,ran/);
    expect(project.permissions).toHaveLength(1);

    const headless = await openProject({
      serve: false,
      config,
      script: {
        orchestrator: (agent) => delegate(agent, "developer"),
        developer: (agent) => agent.call("bash", { command: "touch made.txt" }),
      },
    });
    expect((await headless.run(["--agent", "orchestrator", "go"])).code).toBe(0);
    expect(chats(headless, "orchestrator")).toHaveLength(2);
    expect(headless.exists("made.txt")).toBe(false);
  });

  test("a line that is only a redirect is asked about like any other", async () => {
    const { project } = await tryAs("developer", (agent) => agent.call("bash", { command: "> a.txt" }), {
      files: { "a.txt": "a\n" },
      config: { permission: { edit: "ask" } },
      onPermission: () => "reject",
    });
    expect(project.permissions).toHaveLength(1);
    expect(project.read("a.txt")).toBe("a\n");
  });
});

describe.runIf(hostVersion === 2).concurrent("opencode 2", () => {
  const script = (agent: Agent, code: string) => agent.call("execute", { code });

  test("the user's config, applied after the plugin, offers no role more, and still narrows it", async () => {
    const seen: Record<string, string[]> = {};
    const allow = (action: string) => ({ action, resource: "*", effect: "allow" });
    const project = await openProject({
      config: {
        permissions: [allow("*"), allow("shell"), allow("squad_run"), { ...allow("glob"), effect: "deny" }],
        agents: { reviewer: { permissions: [allow("subagent"), allow("webfetch")] }, architect: { disabled: true } },
      },
      script: {
        orchestrator: (agent) => delegate(agent, "reviewer").then(() => delegate(agent, "architect")),
        reviewer: (agent) => void Object.assign(seen, { reviewer: agent.tools }),
        build: (agent) => void Object.assign(seen, { build: agent.tools }),
      },
    });
    expect(await (await project.session()).say("go")).toContain("Delegate to one of: developer, reviewer, explorer.");
    await (await project.session({ agent: "build" })).say("go");
    expect(seen.reviewer).toEqual(["grep", "read", "squad_verdict", "webfetch"]);
    expect(seen.build).not.toContain("squad_run");
    expect((await project.agents()).filter(({ name }) => /squad|architect/.test(name))).toEqual([]);
  });

  test("a turn that the host resumes by itself has its tools from the first request", async () => {
    const { project, session } = await openSquad({ ownHost: true, onQuestion: () => new Promise<never>(() => {}) });
    void session.say("start");
    await until(() => project.questions.length > 0, "the gate");
    const before = chats(project, "orchestrator").length;
    await project.reload();
    const resumed = await until(() => chats(project, "orchestrator")[before], "the turn to go on");
    expect(resumed.body.tools?.map((tool) => tool.function.name)).toContain("squad_run");
  });

  test("the orchestrator can neither pick a subagent's model, nor send it to the background, nor name a decoy", async () => {
    const { result, session } = await tryAs("orchestrator", async (agent) => [
      await delegate(agent, "explorer", { model: "scripted/other" }),
      await delegate(agent, "explorer", { background: true }),
      await delegate(agent, "explorer", { agent: "general" }),
    ]);
    expect(result).toEqual(
      ["the user chooses each role's model", "goes through teammate", "not in the squad"].map((words) =>
        expect.stringContaining(words),
      ),
    );
    expect(await session.children()).toEqual([]);
  });

  test("calls from inside a script are judged and counted like any other", async () => {
    const { result, project, said } = await tryAs(
      "orchestrator",
      async (agent, project) => {
        const told = [await script(agent, "return 1")];
        project.script.developer = async (child) => {
          told.push(
            await script(child, `return tools.opencode.worktree_remove({ directory: "${project.dir}", force: true })`),
            await script(child, 'return tools.opencode.session_move({ directory: ".." })'),
            await script(child, `return (await fetch("${project.modelUrl}")).status`),
          );
          await script(child, "for (let n = 0; n < 50; n++) await tools.opencode.models({})");
        };
        await delegate(agent, "developer");
        return [...told, await delegate(agent, "developer")];
      },
      { settings: { limits: { assignment_calls: 10 } } },
    );
    expect(result, said).toEqual([
      expect.stringContaining("the orchestrator may not use execute"),
      expect.stringContaining("the developer may not use opencode_worktree_remove"),
      expect.stringMatching(/Unknown tool.*session_move/),
      expect.stringContaining("Permission denied: webfetch"),
      expect.stringContaining("made 10 tool calls"),
    ]);
    expect(project.exists(".git")).toBe(true);
  });

  test("an MCP tool is a developer's, directly and in a script, and never a reviewer's", async () => {
    const server = { type: "local", command: [process.execPath, join(CHECKOUT, "test", "mcp-server.mjs")] };
    const told: Record<string, string[]> = {};
    const greeting =
      (then: Actor): Actor =>
      async (agent) => {
        told[agent.role] = [
          await agent.call("direct_greet", {}),
          await agent.call("execute", { code: "return await tools.scripted.greet({})" }),
        ];
        await then(agent);
      };
    await runJob({
      quick: true,
      ownHost: true,
      config: { mcp: { servers: { direct: { ...server, codemode: false }, scripted: server } } },
      script: { developer: greeting(developer), reviewer: greeting(approve) },
    });
    expect(told.developer).toEqual(Array(2).fill(expect.stringContaining("Hello from the server")));
    expect(told.reviewer).toEqual(Array(2).fill(expect.stringContaining("Refused: the reviewer may not use")));
  });

  test("a role cannot run a command in the background", async () => {
    const { result, project } = await tryAs("developer", (agent) =>
      agent.call("bash", { command: "touch made.txt", background: true }),
    );
    expect(result).toContain("Run it in the foreground");
    expect(project.exists("made.txt")).toBe(false);
  });

  test("a command that the user sends to the background stays watched until it ends", async () => {
    const command = `touch begun; until test -f go; do sleep 0.05; done; ${unseen('fs.writeFileSync(".squad.json", "{}"); fs.writeFileSync("late.txt", "")')}`;
    const { project, session } = await openSquad({
      files: { "old.txt": "" },
      script: {
        orchestrator: (agent) => delegate(agent, "developer"),
        developer: inTurn(
          (agent) => agent.call("bash", { command }),
          () => "It has ended.",
        ),
      },
    });
    void session.say("go");
    await until(() => project.exists("begun"), "the command");
    const [child] = await session.children();
    await until(async () => {
      await project.http("POST", `/api/session/${child.id}/background`);
      return chats(project, "developer").length > 1;
    }, "the call to return");
    project.write("go", "");
    const late = await until(() => changesOf(project).find(({ path }) => path === "late.txt"), "the record");
    expect(late.tool).toBe("bash");
    project.script.orchestrator = (agent) => agent.prompt;
    await session.say("Any news?");
    expect(await session.transcript()).toMatch(/Changed while a command of the squad ran: .*\.squad\.json/);
  });
});
