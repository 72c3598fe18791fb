import { describe, expect, test } from "vitest";
import { writeJson } from "../../src/base/files.ts";
import { keyOf } from "../../src/base/text.ts";
import { jobsText } from "../../src/present/text.ts";
import { statePath } from "../../src/store/paths.ts";
import { readerOf } from "../../src/tui/read.ts";
import { bash, lead } from "../actors.ts";
import { viewsOf } from "../agent-views.ts";
import { until } from "../harness/index.ts";
import { chats, delegate, runJob } from "../host/job.ts";
import { heard, openTeam, reporter, spawn, team } from "../team.ts";

describe.concurrent("what is shown of the agents", () => {
  test("one that failed says why, and one that Esc ended reads stopped, whoever began its turn", async () => {
    const { project, session, turn } = await openTeam({ script: { developer: (agent) => agent.fail(401, "Bad key") } });
    const { reads } = viewsOf(project);
    const failed = { tone: "bad", reason: expect.stringContaining("Bad key") };
    await turn((agent) => delegate(agent, "developer"));
    const developer = await reads("developer", "failed");
    expect(developer).toMatchObject(failed);
    expect(readerOf(project.dir, session.id)()).toContainEqual(
      expect.objectContaining({ tone: "bad", text: failed.reason }),
    );

    project.script.developer = (agent) => agent.hang();
    const own = project.attach(developer.session);
    const written = own.say("Try again.");
    expect(await reads("developer", "running")).not.toHaveProperty("reason");
    await until(() => chats(project, "developer").length === 2, "its call");
    await own.abort();
    await written;
    await reads("developer", "stopped");

    const delegated = turn((agent) => delegate(agent, "developer"));
    await until(() => chats(project, "developer").length === 3, "its call");
    await session.abort();
    await delegated;
    await reads("developer#2", "stopped");
    await reads("orchestrator", "idle");

    await turn((agent) => agent.fail(401, "Bad key"));
    expect(await reads("orchestrator", "failed")).toMatchObject(failed);
  });

  test("a teammate needs you while its prompt is open, can be stopped again once written to, and its parent hears who did", async () => {
    const { project, session, turn } = await openTeam({
      config: { permission: { bash: "ask" } },
      script: { developer: (agent) => bash(agent, "echo hi").then(agent.hang) },
    });
    const { reads, said, stop } = viewsOf(project);
    await turn((agent) => spawn(agent, "api"));
    const prompt = await project.nextPermission();
    expect(await reads("api", "needs you")).toMatchObject({ tone: "due", state: "running" });
    expect(readerOf(project.dir, session.id)()).toContainEqual({ text: "└ api", note: "needs you ▲", noteTone: "due" });
    expect(await turn((agent) => team(agent, "status"))).toContain("api: needs the user");
    await prompt.reply("once");
    await reads("api", "running");
    await stop("api");
    const own = project.attach((await reads("api", "stopped")).session);
    expect(await turn(heard)).toContain('"api" was stopped by the user');

    project.script.developer = (agent) => agent.hang();
    const written = own.say("Go on.");
    await reads("api", "running");
    await stop("api");
    await written;
    await reads("api", "stopped");

    project.script.developer = () => "All done.";
    await own.say("Finish.");
    expect(await reads("api", "finished")).not.toHaveProperty("reason");
    expect(await turn((agent) => agent.prompt)).toMatch(/stopped by the user[\s\S]*"api" finished.\n\nAll done./);
    expect(await said("api")).toEqual(expect.arrayContaining([expect.stringMatching(/^Brief: Task/), "You: Finish."]));
    const told = await said("orchestrator");
    expect(told).toContain('Teammate "api": Teammate "api" finished.\n\nAll done.');
    expect(new Set(told.filter((entry) => entry.startsWith("You:")))).toEqual(new Set(["You: go"]));
  });

  test("a parent's own stop is not put down to the user", async () => {
    const { project, turn } = await openTeam({ script: { developer: (agent) => agent.hang() } });
    await turn((agent) => spawn(agent, "api").then(() => team(agent, "stop", { name: "api" })));
    expect(await viewsOf(project).reads("api", "stopped")).not.toHaveProperty("reason");
  });

  test("a long conversation keeps its opening and its title, and counts what is left out; an earlier version's copy opens", async () => {
    const { project, session } = await openTeam({ script: { orchestrator: reporter } });
    const { agent, dirs, said } = viewsOf(project);
    const file = statePath(dirs, "conversations", keyOf(session.id));
    // A full copy, of which the host gives nothing any more.
    writeJson(
      file,
      Array.from({ length: 400 }, (_, index) => ({ message: `old ${index}`, from: "user", text: `Message ${index}` })),
    );
    for (let turn = 400; turn < 405; turn++) await session.say(`Message ${turn}`);
    const all = await said("orchestrator");
    expect(all.slice(0, 3)).toEqual([
      "You: Message 0",
      expect.stringMatching(/^Left out: .* 10 steps/),
      "You: Message 11",
    ]);
    expect(all.slice(-2)).toEqual(["You: Message 404", "orchestrator: Result of ."]);
    expect((await agent("orchestrator")).title).toBe("Message 0");

    writeJson(file, [
      { from: "user", text: "[squad] Reminder r-1 is due" },
      { from: "user", text: "/test\n\nchecks passed" },
    ]);
    expect(await said("orchestrator")).toEqual([
      "The squad: Reminder r-1 is due",
      "You: /test",
      "Notice: checks passed",
    ]);
  });

  test("an ended job keeps its title in the status, and the routes take a name in Chinese", async () => {
    const { project } = await runJob({
      script: { orchestrator: lead({ title: "问候用户", requirements: ["greet() says hello"] }) },
    });
    const { get } = viewsOf(project);
    const jobs = await get("/jobs");
    expect(jobs[0].id).toContain("问候");
    expect(jobsText([{ ...jobs[0], id: "other" }], 1)).toMatch(/^other: done, .* · 问候用户$/);
    const path = `/jobs/${encodeURIComponent(jobs[0].id)}`;
    expect(await get(path)).toMatchObject({ title: "问候用户" });
    expect(JSON.stringify(await get(`${path}/review`))).toContain("a.txt");
  });
});
