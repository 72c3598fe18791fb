import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { approve, assignmentOf, lead, reject } from "../actors.ts";
import { type Agent, openProject } from "../harness/index.ts";
import { tempFolder } from "../harness/sandbox.ts";
import { answering, questionOf, runJob } from "../host/job.ts";

const relay = () => "Relayed.";

describe.concurrent("/review", () => {
  test("takes uncommitted changes, a commit, a branch or paths", async () => {
    const briefs: string[] = [];
    const project = await openProject({
      files: { "old.txt": "old\n" },
      script: { build: relay, reviewer: (agent) => (briefs.push(agent.prompt) ? reject(agent) : undefined) },
    });
    project.git("checkout", "-qb", "topic");
    project.write("committed.txt", "on the branch\n");
    project.git("add", "-A");
    project.git("commit", "-qm", "Add a file");
    project.write("old.txt", "edited\n");
    project.write("new file.txt", "untracked\n");
    project.write(".env", "TOKEN=hunter2\n");
    const session = await project.session({ agent: "build" });
    for (const args of [
      "",
      project.git("rev-parse", "--short", "HEAD"),
      "main",
      "new file.txt",
      "no-such-thing",
      "main with an eye on security",
      "o*.txt",
    ])
      await session.command("review", args);

    expect(briefs).toHaveLength(6);
    expect(briefs[4]).toMatch(/main\.\.\.HEAD[\s\S]*eye on security[\s\S]*\+on the branch/);
    expect(briefs[5].match(/^\+\w.*/gm)).toEqual(["+edited"]);
    expect(briefs[0]).toMatch(/^Assignment: review[\s\S]*\+edited[\s\S]*\+untracked/);
    expect(briefs[0]).not.toMatch(/on the branch|hunter2/);
    for (const brief of briefs.slice(1, 3)) expect(brief.match(/^\+\w.*/gm)).toEqual(["+on the branch"]);
    expect(briefs[3].match(/^\+\w.*/gm)).toEqual(["+untracked"]);
    expect(await session.transcript()).toContain('"no-such-thing" is no commit, branch, pull request or path');
    expect(project.read(".boards/README.md")).toMatch(/Latest \/review: rejected[\s\S]*It is rude/);
    expect(project.git("diff", "--cached")).toBe("");
  });

  test.skipIf(process.platform === "win32")("takes a pull request from gh", async ({ onTestFinished }) => {
    const bin = tempFolder("bin");
    const project = await openProject({
      script: { orchestrator: relay, reviewer: (agent) => reject(agent, /^\+.*/m.exec(agent.prompt)?.[0]) },
    });
    vi.stubEnv("PATH", bin + delimiter + process.env.PATH);
    onTestFinished(() => void vi.unstubAllEnvs());
    const view = JSON.stringify({ title: "A title", body: "", baseRefName: "main", headRefName: "topic" });
    project.write(join(bin, "gh"), `#!/bin/sh\n[ "$2" = diff ] && echo "+scripted diff of $3" || echo '${view}'\n`);
    chmodSync(join(bin, "gh"), 0o755);
    await (await project.session()).command("review", "#42");
    expect(project.read(".boards/README.md")).toMatch(/pull request 42[\s\S]*scripted diff of 42/);
  });

  test("a rejection holds the open job's next gate until a later run passes", async () => {
    const { project, session } = await runJob({
      onQuestion: answering({ acceptance: ["Not now", "Approve", "Not now"] }),
    });
    project.script.orchestrator = (agent: Agent) => (agent.prompt.includes("/review") ? relay() : lead()(agent));
    project.script.reviewer = (agent) => (assignmentOf(agent) === "review" ? reject(agent) : approve(agent));
    await session.command("review");
    expect(await session.say("go on")).toContain("Not decided");
    expect(questionOf(project, "acceptance").options).toEqual(["Not now", "Overrule", "Cancel job"]);
    expect(questionOf(project, "acceptance").question).toMatch(/HELD by \/review.*It is rude/);

    project.script.reviewer = approve;
    project.write("other.txt", "fine\n");
    await session.command("review", "other.txt");
    expect(await session.transcript()).toContain("held, until /review of a.txt passes");
    await session.command("review");
    expect(await session.say("go on")).toContain("done");
  });
});

test("with a job open, /squad shows it without a model call, and /test and a bare /review judge its workspace, not the user's folder", async () => {
  const briefs: string[] = [];
  const { project, session } = await runJob({
    settings: { checks: ["test ! -f mine.txt"] },
    onQuestion: answering({ acceptance: ["Not now"] }),
  });
  const calls = project.requests.length;
  await session.command("squad");
  expect(await session.transcript()).toMatch(/greet: Greet\n.*waits for you: sign the acceptance\n {2}- a: approved/);
  expect(project.requests).toHaveLength(calls);

  project.write("mine.txt", "the user's line\n");
  project.script.orchestrator = relay;
  project.script.reviewer = (agent) => {
    briefs.push(agent.prompt);
    expect(project.read(join(agent.dir, "a.txt"))).toBe("hello\n");
    return assignmentOf(agent) === "test" ? "testable" : approve(agent);
  };
  await session.command("test");
  await session.command("review");
  expect(briefs).toEqual([
    expect.stringMatching(/- a.txt[\s\S]*passed: test ! -f mine.txt/),
    expect.stringContaining("+hello"),
  ]);
  expect(briefs.join()).not.toContain("the user's line");
  expect(project.exists("a.txt")).toBe(false);
});
