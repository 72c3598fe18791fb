import { describe, expect, test } from "vitest";
import { done, follow, lead, planOf, REQUEST, stage, write } from "../actors.ts";
import type { Actor } from "../harness/index.ts";
import { answering, chats, eventsOf, questionOf, runJob } from "../host/job.ts";
import { asked } from "./user.ts";

const QUICK = { ...REQUEST, quick: true, checks: ["grep -q hello a.txt"], context: "It is in a.txt." };
const fixer: Actor = async (agent) => {
  await write(agent, "a.txt", "hello\n");
  await done(agent);
};
const quickJob = (options = {}, orchestrator = lead(QUICK)) =>
  runJob({ files: { "a.txt": "bye\n" }, script: { orchestrator, developer: fixer }, ...options });
const assignments = (project) => eventsOf(project, "assignment_started").map(({ role }) => role);

describe.concurrent("a quick job", () => {
  test("takes one signature, one developer and one review before its acceptance", async () => {
    const { project, said } = await quickJob();
    expect(project.questions.map(({ header }) => header)).toEqual(["Squad: requirements", "Squad: acceptance"]);
    const [first] = project.questions;
    expect(first.options).toEqual(["Not now", "Approve", "Cancel job", "Plan it first"]);
    expect(first.question).toMatch(/run on your machine: grep -q hello a.txt.*altered code.*R1 greet/s);
    expect(assignments(project)).toEqual(["developer", "reviewer"]);
    expect(JSON.stringify(chats(project, "developer")[0].body.messages)).toMatch(/It is in a.txt.*grep -q hello/);
    expect(said).toMatch(/Job greet: done.*a\.txt\), in its developer's words: Wrote it/s);
    expect(project.read("a.txt")).toBe("hello\n");
  });

  test("goes to the architect on Plan it first, and runs no check until that design is signed", async () => {
    const { project } = await quickJob({
      plan: planOf([stage("a")]),
      onQuestion: answering({ requirements: ["Plan it first"], design: ["Not now"] }),
    });
    expect(assignments(project)).toEqual(["architect", "reviewer"]);
    expect(questionOf(project, "design").question).toContain("test -f a.txt");
    expect(eventsOf(project, "baseline_ran")).toEqual([]);
  });

  test("stays quick when it is amended, and refuses checks and requirements that are about git", async () => {
    const refusals: string[] = [];
    const { project } = await quickJob({ onQuestion: answering({ requirements: ["Louder"] }) }, async (agent) => {
      refusals.push(await agent.call("squad_start", { ...QUICK, checks: ["git push"] }));
      refusals.push(await agent.call("squad_start", { ...QUICK, requirements: ["The fix is on a new branch"] }));
      await follow(agent, await agent.call("squad_start", QUICK));
      await follow(agent, await agent.call("squad_start", { ...REQUEST, requirements: ["greet() shouts"] }));
    });
    expect(refusals).toEqual([expect.stringContaining("may not run"), expect.stringContaining("picks a branch")]);
    expect(asked(project, "requirements")[1]).toMatch(/grep -q hello.*shouts/s);
    expect(assignments(project)).toEqual(["developer", "reviewer"]);
  });
});
