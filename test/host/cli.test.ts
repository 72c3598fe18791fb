import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BOARD, bash, developer, lead, QUICK, squad } from "../actors.ts";
import { hostVersion, openProject } from "../harness/index.ts";
import { cliIn, eventsOf } from "./job.ts";

test("a headless job is signed on the command line; --auto answers a child's prompt, and never a gate", async () => {
  let mark = "";
  const project = await openProject({
    serve: false,
    files: { "sub/keep": "" },
    config: { permission: { bash: { "echo *": "ask" } } },
    script: squad({
      orchestrator: lead(QUICK),
      async developer(agent) {
        mark = join(agent.dir, "ran.txt");
        await bash(agent, "echo ran > ran.txt");
        if (existsSync(mark)) await developer(agent);
        else await agent.call("squad_report", { status: "blocked", summary: "Tried." });
      },
    }),
  });
  const cli = cliIn(project, "sub");
  /** Returns the arguments with which the job is said to go on. */
  async function sign(line: string, input?: string) {
    const { code, text } = await cli(line, { input });
    expect(code, text).toBe(0);
    return [...(/To continue: opencode run (.*) "go on"/.exec(text)?.[1].split(" ") ?? []), "go on"];
  }

  expect((await project.run(["--agent", "orchestrator", "--auto", "start"])).stdout).toContain("opencode-squad sign");
  expect(eventsOf(project, "decision_made")).toEqual([]);
  expect(JSON.parse((await cli("status --json")).stdout)).toMatchObject([{ id: "greet", state: "waiting" }]);
  const hash = /Hash: (\w+)/.exec((await cli("sign")).stdout)?.[1];

  await project.run(await sign(`sign --answer Approve --hash ${hash}`));
  expect(existsSync(mark)).toBe(false);
  // Only opencode 1 ends the turn at a refusal.
  expect(project.read(BOARD)).toContain(hostVersion === 2 ? "Tried." : "permission was refused");

  await project.run(["--auto", ...(await sign("sign", "keep trying\n"))]);
  await sign("sign greet --answer 2");
  expect((await cli("status")).stdout).toMatch(/^greet: done/);
  expect(["a.txt", "ran.txt"].map(project.read)).toEqual(["hello\n", "ran\n"]);
  expect(eventsOf(project, "decision_made").map(({ via }) => via)).toEqual(["cli", "cli", "cli"]);
  expect(await cli("sign --answer Approve")).toMatchObject({
    code: 1,
    text: expect.stringContaining("No decision is due"),
  });
});
