import { statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  type Actor,
  type Agent,
  hostVersion,
  openProject,
  type Project,
  type Session,
  until,
} from "../harness/index.ts";
import { changesOf, stateOf, tryAs } from "./job.ts";

const read = (agent: Agent, filePath = "a.txt") => agent.call("read", { filePath });
const put = (agent: Agent, content: string, filePath = "a.txt") => agent.call("write", { filePath, content });
const files = { "a.txt": "one\n" };

function play(project: Project, session: Session, actor: Actor) {
  project.script.build = actor;
  return session.say("go");
}

describe.concurrent("the file change gate", () => {
  test("records each change by write, edit and shell, also for the host's own agent and without git", async () => {
    const { project, session } = await tryAs(
      "build",
      async (agent) => {
        await put(agent, "two\n");
        await agent.call("edit", { filePath: "a.txt", oldString: "two", newString: "three" });
        await agent.call("bash", { command: "echo four >> a.txt; seq 9000 > big.txt; rm old.txt" });
      },
      { files: { ...files, "old.txt": "old\n" }, git: false },
    );
    const changes = changesOf(project);
    expect(changes.map(({ path, rev, agent, tool }) => `${path} ${rev} ${agent} ${tool}`).sort()).toEqual([
      ...[
        "a.txt 1 build write",
        "a.txt 2 build edit",
        "a.txt 3 unattributed bash",
        "big.txt 1 unattributed bash",
        "old.txt 1 unattributed bash",
      ],
    ]);
    expect(changes[1]).toMatchObject({
      session: session.id,
      note: "Edited a.txt",
      diff: "@@ -1,1 +1,1 @@\n-two\n+three",
    });
    expect(changes.find(({ path }) => path === "old.txt")).toMatchObject({
      session: session.id,
      note: expect.stringContaining("echo four"),
      diff: expect.stringContaining("-old"),
    });
    expect(Math.max(...changes.map(({ diff }) => Buffer.byteLength(diff)))).toBe(8192);
    if (process.platform !== "win32") expect(statSync(stateOf(project)).mode & 0o777).toBe(0o700);
  });

  test("records a patch, with its move", async () => {
    const project = await openProject({ files });
    const patchText = "*** Begin Patch\n*** Update File: a.txt\n*** Move to: b.txt\n@@\n-one\n+two\n*** End Patch";
    await play(project, await project.session({ agent: "build", model: "gpt-5" }), (agent) =>
      agent.call("apply_patch", { patchText }),
    );
    expect(changesOf(project).map(({ note }) => note)).toEqual(["Deleted a.txt", "Created b.txt"]);
  });

  test("refuses a write over the user's unseen edit with its diff, until the file is read again", async () => {
    const { result, project } = await tryAs(
      "build",
      async (agent, project) => {
        await read(agent);
        project.write("a.txt", "mine\n");
        const refusal = await put(agent, "lost\n");
        const kept = project.read("a.txt");
        await read(agent);
        await agent.call("edit", { filePath: "a.txt", oldString: "absent", newString: "x" });
        await agent.calls(["x\n", "x\n"].map((content) => ["write", { filePath: "a.txt", content }]));
        await put(agent, "last\n");
        return { refusal, kept };
      },
      { files },
    );
    expect(result.refusal).toMatch(/you have not seen[\s\S]*by user[\s\S]*-one(\n|\\n)\+mine/);
    expect(result.kept).toBe("mine\n");
    expect(project.read("a.txt")).toBe("last\n");
  });

  test("what the user saves while the edit's permission prompt is open is not overwritten", async () => {
    const project = await openProject({ files, config: { permission: { edit: "ask" } } });
    const turn = play(project, await project.session({ agent: "build" }), (agent) => put(agent, "lost\n"));
    await project.nextPermission();
    project.write("a.txt", "mine\n");
    expect(await turn).toContain("changed while the user was being asked");
    expect(project.read("a.txt")).toBe("mine\n");
  });

  // Bookmarks and locks are files of the plugin, so one host will do.
  test.runIf(hostVersion === 2)("bookmarks survive a restart, and of two hosts' racing writes one passes", async () => {
    const project = await openProject({ files, ownHost: true });
    const first = await project.session({ agent: "build" });
    project.write("a.txt", "two\n");
    await play(project, first, (agent) => read(agent).then(() => put(agent, "three\n")));
    await project.restart();
    const second = await (await project.secondHost()).session({ agent: "build" });
    await play(project, second, (agent) => read(agent));

    let ready = 0;
    project.script.build = async (agent) => {
      ready++;
      await until(() => ready === 2, "both hosts");
      return put(agent, `${agent.session}\n`);
    };
    const results = await Promise.all([first.say("go"), second.say("go")]);
    expect(results.filter((result) => result.includes("Refused"))).toHaveLength(1);
    expect(project.read("a.txt")).toBe(
      `${[first, second][results.findIndex((result) => !result.includes("Refused"))].id}\n`,
    );
  });
});

test.concurrent("build's command is asked about an ignored file, refused over an unseen save, and passes once that is shown", async () => {
  const { result, project } = await tryAs(
    "build",
    async (agent, project) => {
      const run = (command: string) => agent.call("bash", { command });
      await run("cp a.txt .env");
      project.write("a.txt", "mine\n");
      return [await run("echo new > a.txt"), await run("echo new > a.txt")];
    },
    { files: { ".gitignore": ".env", ".env": "A=1", "a.txt": "old\n" }, onPermission: () => "once" },
  );
  expect(project.permissions.map(({ patterns }) => patterns.join())).toEqual([
    expect.stringMatching(/cp a.txt .env|changing-env/),
  ]);
  expect([result[0], project.read("a.txt")]).toEqual([expect.stringMatching(/have not seen[\s\S]*\+mine/), "new\n"]);
});
