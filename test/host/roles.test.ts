import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { lead, planOf, stage } from "../actors.ts";
import { type Agent, hostVersion, type ModelRequest, openProject, systemOf, until } from "../harness/index.ts";
import { chats, delegate, eventsOf, openSquad, runJob, tryAs } from "./job.ts";

const overhead = ({ body }: ModelRequest) => encode(systemOf(body) + JSON.stringify(body.tools)).length;
const toolsOf = async (agent: Agent) => agent.tools.toSorted();

describe.concurrent("roles", () => {
  test("each has the tools of its row and no others", async () => {
    const seen: Record<string, string[]> = {};
    const note = async (agent: Agent) => {
      seen[agent.role] = await toolsOf(agent);
    };
    const project = await openProject({
      script: {
        orchestrator: async (agent) => {
          await note(agent);
          for (const role of ["architect", "developer", "reviewer", "explorer"]) await delegate(agent, role);
        },
        ...Object.fromEntries(["architect", "developer", "reviewer", "explorer", "build"].map((role) => [role, note])),
      },
    });
    await (await project.session()).say("go");
    await (await project.session({ agent: "build" })).say("go");

    expect(seen.orchestrator).toEqual([
      "question",
      "read",
      "schedule",
      "skill",
      "squad_run",
      "squad_start",
      "task",
      "teammate",
      "update_intent",
    ]);
    expect(seen.architect).toEqual(["glob", "grep", "read", "squad_plan"]);
    expect(seen.reviewer).toEqual(["glob", "grep", "read", "squad_verdict"]);
    expect(seen.explorer.filter((tool) => tool !== "websearch")).toEqual(["glob", "grep", "read", "webfetch"]);
    expect(seen.developer).toEqual(expect.arrayContaining(["bash", "edit", "write", "read", "squad_report"]));
    expect(seen.developer.filter((tool) => /web|task|teammate|squad_(?!report)/.test(tool))).toEqual([]);
    expect(seen.build.filter((tool) => /squad|teammate|schedule|intent/.test(tool))).toEqual([]);
    expect(await project.agents()).toContainEqual(expect.objectContaining({ name: "orchestrator", mode: "primary" }));
    // The TUI reads the config through this route, which validates what the plugin added.
    if (hostVersion === 1) expect(await project.http("GET", "/config")).toHaveProperty("agent.orchestrator");
  });

  test("the lead's first request is within 3,300 tokens, and build pays at most 125 for the plugin", async () => {
    const script = { build: () => "Hi.", orchestrator: () => "Hi." };
    const [bare, project] = await Promise.all([openProject({ plugin: false, script }), openProject({ script })]);
    for (const [where, agent] of [
      [bare, "build"],
      [project, "build"],
      [project, "orchestrator"],
    ] as const) {
      await (await where.session({ agent })).say("Hi.");
    }
    expect(overhead(chats(project, "orchestrator")[0])).toBeLessThanOrEqual(3300);
    expect(overhead(chats(project, "build")[0]) - overhead(chats(bare, "build")[0])).toBeLessThanOrEqual(125);
  });

  test("the orchestrator can load the skill", async () => {
    const { result } = await tryAs("orchestrator", (agent) => agent.call("skill", { name: "squad" }));
    expect(result).toContain("Leading a job");
  });

  test("a role runs on the model that the user gave it, else on the lead's, and the explorer on the small one", async () => {
    const { project } = await openSquad({
      plan: planOf([stage("a", { checks: [] })]),
      settings: { models: { architect: "scripted/other", reviewer: "scripted/other" } },
      config: { small_model: "scripted/small", agent: { reviewer: { model: "scripted/free" } } },
      script: {
        explorer: () => "Found.",
        developer: (agent) => agent.hang(),
        orchestrator: (agent) => delegate(agent, "explorer").then(() => lead()(agent)),
      },
    });
    (await project.session({ model: "main", variant: "high" })).say("start").catch(() => {});
    await until(() => chats(project, "developer").length, "the developer", 60_000);
    const models = ["architect", "reviewer", "explorer", "developer"].map((role) => chats(project, role)[0].model);
    expect(models).toEqual(["other", "free", "small", "main"]);
    expect(chats(project, "developer")[0].body.reasoning_effort).toBe("high");
  });

  test("the user's prompt and permissions for a role win, but never over the stamp", async () => {
    const orchestrator = {
      prompt: "You are the orchestrator of a squad. Mine.",
      permission: { bash: "allow", task: { "*": "allow" } },
    };
    const { result } = await tryAs(
      "orchestrator",
      async (agent) => [
        systemOf(agent.request),
        await agent.call("bash", { command: "echo ran" }),
        await delegate(agent, "general"),
      ],
      { config: { agent: { orchestrator } } },
    );
    expect(result[0]).toContain("Mine.");
    expect(result[0]).not.toContain("Pick the size");
    expect(result[1]).toContain("ran");
    expect(result[2]).toContain("is not in the squad");
  });

  test("a job records which role an agent of the user's has replaced, and what that lets it do", async () => {
    const { project } = await runJob({
      files: {
        "opencode.json": JSON.stringify({ agent: { explorer: { prompt: "Mine.", permission: { bash: "allow" } } } }),
      },
      onQuestion: () => "Not now",
    });
    expect(eventsOf(project)[0].rules.replacedRoles).toEqual([
      expect.stringMatching(/opencode\.json replaces the explorer's prompt and lets it run commands\.$/),
    ]);
  });

  test("the user's role files add to a prompt, define roles, and fail one by one", async () => {
    const files = {
      ".opencode/squad/Explorer.md": "\uFEFFAnswer in haiku.\r\n",
      ".opencode/squad/reader.md": "\uFEFF---\r\nextends: explorer\r\nwithout: [web]\r\n---\r\nStay local.\r\n",
      ".opencode/squad/broken.md": "---\nextends: reviewer\nthinking: high\n---\nNever loaded.",
    };
    const { result, project } = await tryAs(
      "reader",
      async (agent) => ({ tools: await toolsOf(agent), system: systemOf(agent.request) }),
      { files },
    );
    expect(result.tools).toEqual(["glob", "grep", "read"]);
    expect(result.system).toMatch(/You answer one question[\s\S]*Answer in haiku.\n\nStay local./);
    expect(JSON.stringify(chats(project, "orchestrator")[0].body.messages)).toMatch(/broken\.md.*thinking/);
    expect((await project.agents()).map(({ name }) => name)).not.toContain("broken");
  });
});
