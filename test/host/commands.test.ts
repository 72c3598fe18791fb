import { describe, expect, test } from "vitest";
import { reject, write } from "../actors.ts";
import { openProject, until } from "../harness/index.ts";
import { chats, delegate } from "./job.ts";

const relay = () => "Relayed.";

describe.concurrent("/test", () => {
  test("takes the files that a child last edited, runs the usual test command, records both and starts no fix", async () => {
    let brief = "";
    const attempts: string[] = [];
    const project = await openProject({
      files: { "package.json": '{"scripts": {"test": "echo broken && exit 1"}}' },
      script: {
        orchestrator: (agent) => delegate(agent, "developer"),
        developer: (agent) => write(agent, "src/new.js", "export {};\n"),
        reviewer: (agent) => {
          brief = agent.prompt;
          return "**Nearly**: pass the clock in, src/new.js:1";
        },
      },
    });
    const session = await project.session();
    await session.say("Change it.");
    project.script.orchestrator = async (agent) => {
      attempts.push(
        await delegate(agent, "developer"),
        await agent.call("squad_start", { title: "Fix", requirements: ["Fix"] }),
      );
    };
    await session.command("test");

    expect(brief).toMatch(/^Assignment: test[\s\S]*- src\/new.js[\s\S]*failed: npm test[\s\S]*broken/);
    expect(await session.transcript()).toContain("checks failed; nearly");
    expect(project.read(".boards/README.md")).toMatch(/Latest \/test: checks failed; nearly[\s\S]*pass the clock in/);
    expect(project.read(".boards/verdicts.jsonl")).not.toContain("broken");
    for (const attempt of attempts) expect(attempt).toContain("give a verdict and stop");
    expect(chats(project, "developer")).toHaveLength(2);
  });

  test("shows as busy, and Esc stops it", async () => {
    const project = await openProject({
      settings: { checks: ["touch started; sleep 60"] },
      script: { orchestrator: relay },
    });
    const session = await project.session();
    void session.command("test");
    await until(() => project.exists("started"), "the check");
    expect(await session.busy()).toBe(true);
    await session.abort();
    await until(async () => (await session.transcript()).includes("/test was stopped"), "the end");
    expect(project.exists(".boards")).toBe(false);
  });
});

describe.concurrent("/review", () => {
  test("takes the place of the host's own, with its arguments, also from another agent", async () => {
    let brief = "";
    const project = await openProject({
      files: { "old.txt": "old\n" },
      script: {
        build: relay,
        reviewer(agent) {
          brief = agent.prompt;
          return reject(agent);
        },
      },
    });
    project.write("new file.txt", "untracked\n");
    project.write("old.txt", "edited\n");
    await (await project.session({ agent: "build" })).command("review", "new file.txt");
    expect(brief.match(/^\+\w.*/gm)).toEqual(["+untracked"]);
    expect(project.read(".boards/README.md")).toMatch(/Latest \/review: rejected[\s\S]*It is rude/);
  });
});
