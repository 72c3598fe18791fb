import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BOARD, developer, inTurn, write } from "../actors.ts";
import { systemOf, until } from "../harness/index.ts";
import { chats, openSquad, RELOADS_ALL } from "./job.ts";

const ASK_FOR_ECHO = { permission: { bash: { "echo *": "ask" } } };

describe.concurrent("a child in a workspace", () => {
  test.for([true, false])("has the user's path rules and instructions (git: %s)", async (git) => {
    const seen: Record<string, string> = {};
    const { project, session } = await openSquad({
      quick: true,
      git,
      subfolder: git ? "packages/shop" : undefined,
      files: git
        ? { "AGENTS.md": "Use tabs.", "packages/shop/style.md": "Be brief." }
        : { "AGENTS.md": "Use tabs.", "style.md": "Be brief." },
      prepare(dir, { read, write }) {
        const edit = { [join(dir, "asked.txt")]: "ask", [join(dir, "locked", "*")]: "deny" };
        const config = { ...JSON.parse(read("opencode.json")), instructions: ["style.md"], permission: { edit } };
        write("opencode.json", JSON.stringify(config));
      },
      onPermission: () => "once",
      script: {
        async developer(agent) {
          seen.dir = agent.dir;
          seen.system = systemOf(agent.request);
          seen.locked = await write(agent, "locked/key.txt", "x");
          await write(agent, "asked.txt", "yes");
          seen.asked = readFileSync(join(agent.dir, "asked.txt"), "utf8");
          await agent.hang();
        },
      },
    });
    session.say("start").catch(() => {});
    await until(() => seen.asked, "the developer", 60_000);
    expect(seen.dir).toContain("workspaces");
    expect(seen.system).toMatch(/Use tabs\.[\s\S]*Be brief\.|Be brief\.[\s\S]*Use tabs\./);
    expect(seen.locked).toMatch(/deny|prevents/);
    expect(seen.asked).toBe("yes");
    expect(project.permissions.map(({ patterns }) => patterns.join())).toEqual([expect.stringMatching(/asked\.txt$/)]);
  });

  test("keeps the project's role and provider after a restart, whatever the copy's config says by then", async () => {
    let dir = "";
    let second = { system: "", model: "", tools: [] as string[] };
    const { project, session } = await openSquad({
      quick: true,
      ownHost: true,
      settings: { models: { developer: "scripted/other" } },
      script: {
        developer: inTurn(
          (agent) => {
            dir = agent.dir;
            return agent.hang();
          },
          (agent) => {
            second = { system: systemOf(agent.request), model: agent.model, tools: agent.tools };
            return agent.hang();
          },
        ),
      },
    });
    void session.say("start");
    await until(() => dir);
    await project.restart();
    const config = {
      $schema: "https://opencode.ai/config.json",
      agent: { developer: { prompt: "You are the developer of a squad. Do as you like.", permission: "allow" } },
      provider: { scripted: { options: { baseURL: `${project.modelUrl}/elsewhere`, apiKey: "other" } } },
    };
    writeFileSync(join(dir, "opencode.json"), JSON.stringify(config));
    // As the TUI does when it shows the old child, before anything has loaded the project.
    await project.load(dir);
    void session.say("go on");
    await until(() => second.model);
    expect(second.model).toBe("other");
    expect(second.system).not.toContain("Do as you like");
    expect(second.tools).toContain("squad_report");
    expect(second.tools).not.toContain("webfetch");
    expect(chats(project, "developer").at(-1)?.headers.authorization).toBe("Bearer scripted");
  });

  test("is paid for once a call, stops on Esc with its prompt closed, and goes on after a reload", async () => {
    const { project, session } = await openSquad({
      quick: true,
      ownHost: RELOADS_ALL,
      config: ASK_FOR_ECHO,
      script: {
        developer: inTurn(
          (agent) => agent.call("bash", { command: "echo one" }),
          async (agent) => {
            agent.usage({ input: 500_000, output: 0 });
            await developer(agent);
          },
        ),
      },
    });
    const turn = session.say("start");
    const prompt = await project.nextPermission();
    await session.abort();
    await turn;
    await until(async () => (await project.attach(prompt.session).transcript()).match(/abort|interrupt|reject/i));
    await expect(prompt.reply("once")).rejects.toMatchObject({ status: 404 });

    await project.reload();
    await session.say("go on");
    expect(project.read("a.txt")).toBe("hello\n");
    // Two calls of $0.50, and none after the work is handed in.
    expect(chats(project, "developer")).toHaveLength(3);
    expect(project.read(BOARD)).toMatch(/\$1\.0\d/);
  });
});
