import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  approval,
  approve,
  assignmentOf,
  bash,
  developer,
  done,
  inTurn,
  lead,
  planner,
  planOf,
  stage,
  write,
} from "../actors.ts";
import { tempFolder } from "../harness/sandbox.ts";
import { answering, chats, delegate, eventsOf, questionOf, runJob, unseen } from "../host/job.ts";

describe.concurrent("8, 9, 11: checks and tests", () => {
  test("a check cannot rewrite a protected file, and the gate says what was put back", async () => {
    const { project } = await runJob({
      plan: planOf([stage("a", { checks: [unseen('fs.writeFileSync(".squad.json", "{}")')] })]),
    });
    expect(project.exists(".squad.json")).toBe(false);
    expect(questionOf(project, "acceptance").question).toMatch(/PUT BACK.*\n {2}\.squad\.json/);
  });

  test("a job keeps the rules that it was signed under", async () => {
    const { project, session } = await runJob({
      settings: { checks: ["test -f a.txt && true"] },
      onQuestion: answering({ design: ["Not now"] }),
    });
    project.write(".squad.json", '{"checks": [], "active_agents": ["developer"]}');
    expect(await session.say("go on")).toContain("done");
    expect(questionOf(project, "acceptance").question).toMatch(/test -f a.txt && true[\s\S]*reviewer approved/);
  });

  test("no check runs before its signature, and a denied one never runs", async () => {
    let refusal = "";
    const kept = tempFolder("check");
    const ran = join(kept, "ran");
    const { project, session } = await runJob({
      config: { permission: { bash: { "rm *": "deny" } } },
      settings: { checks: [`rm -r ${kept}`] },
      onQuestion: answering({ design: ["Not now"] }),
      script: {
        architect: async (agent) => {
          refusal = await planner(planOf([stage("a", { checks: ["true; rm a.txt", "git stash"] })]))(agent);
          await planner(planOf([stage("a")], [`touch ${ran}`]))(agent);
        },
      },
    });
    expect(refusal).toMatch(/rules deny.*may not run git stash/);
    expect(questionOf(project, "design").question).toContain(`touch ${ran}`);
    expect(project.exists(ran)).toBe(false);
    project.write(join(kept, "mine"), "");
    await session.say("go on");
    expect(project.exists(join(kept, "mine"))).toBe(true);
    expect(project.exists(ran)).toBe(true);
    expect(questionOf(project, "escalation").question).toContain(`your rules deny the check: rm -r ${kept}`);
  });

  test("tests that were deleted, emptied or skipped, and changed test commands, are put before the reviewer and the human", async () => {
    const old = 'test("x", () => {\n  assert(1);\n});\n';
    const { project } = await runJob({
      files: {
        "test/gone.js": old,
        "test/empty.js": old,
        "a.test.js": old,
        "check.sh": "sh ./inner.sh",
        "inner.sh": "exit 1",
        "package.json": '{"scripts": {"test": "exit 1"}}',
      },
      plan: planOf([stage("a", { checks: ["sh check.sh"] })]),
      script: {
        developer: async (agent) => {
          await bash(agent, "echo gone.js > .gitignore; rm test/gone.js; : > test/empty.js; echo true > inner.sh");
          await write(agent, "a.test.js", old.replace("test(", "test.skip("));
          await write(agent, "package.json", '{"scripts": {"test": "true"}}');
          await done(agent);
        },
      },
    });
    const brief = JSON.stringify(chats(project, "reviewer").at(-1)?.body.messages).replaceAll('\\"', '"');
    for (const shown of [brief, questionOf(project, "acceptance").question]) {
      for (const flag of [
        /weakened: test\/gone.js/,
        /weakened: test\/empty.js/,
        /weakened: a.test.js:1: .*skipped/,
        /a check was changed: .*sh check.sh fails/,
      ]) {
        expect(shown).toMatch(flag);
      }
    }
  });
});

describe.concurrent("11, 12, 13: work, verdicts and small changes", () => {
  test('"done" over a red check goes back to the developer and costs no review', async () => {
    let rework = "";
    const { project, said } = await runJob({
      plan: planOf([stage("a", { checks: ["cat a.txt"] })]),
      script: {
        developer: inTurn(done, (agent) => {
          rework = agent.prompt;
          return developer(agent);
        }),
      },
    });
    expect(rework).toMatch(/failed: cat a.txt[\s\S]*No such file/);
    expect(eventsOf(project, "verdict_given").filter(({ piece }) => piece === "a")).toHaveLength(1);
    expect(said).toContain("done");
  });

  test("invented evidence, a requirement left out, and approval in plain text are no approval", async () => {
    const refusals: string[] = [];
    const { project, said } = await runJob({
      script: {
        reviewer: async (agent) => {
          if (assignmentOf(agent) === "design review") {
            refusals.push(await agent.call("squad_verdict", approval(agent, "the imaginary stage")));
            return approve(agent);
          }
          if (refusals.length > 1) return "Approved, really.";
          for (const evidence of [
            "a.txt:99",
            "a.txt:1 and ghost.js:1",
            "npm test passed",
            ".boards/greet/requirements.md:1",
          ]) {
            refusals.push(await agent.call("squad_verdict", approval(agent, evidence)));
          }
          refusals.push(await agent.call("squad_verdict", { verdict: "approve", requirements: [], findings: [] }));
          refusals.push(await agent.call("squad_verdict", { verdict: "reject", requirements: [], findings: [] }));
          return "Approved.";
        },
      },
    });
    const expected = [
      "must name a stage",
      "no line 99",
      "ghost.js is no file",
      "must be an existing",
      "no file",
      "R1 is left out",
      "needs a finding",
    ];
    expect(refusals).toEqual(expected.map((text) => expect.stringContaining(text)));
    expect(questionOf(project, "escalation").question).toContain("handed in nothing, also after a reminder");
    expect(said).toContain("Not decided");
  });

  test("the orchestrator cannot slice a feature into small changes, and the job takes over the diff so far", async () => {
    const results: string[] = [];
    const { project, said } = await runJob({
      settings: { small_change: { max_files: 3 }, checks: ["true"] },
      script: {
        orchestrator: async (agent) => {
          for (let slice = 0; slice < 3; slice++) results.push(await delegate(agent, "developer"));
          return lead()(agent);
        },
        developer: inTurn(
          (agent) => bash(agent, "echo 1 > one.txt; echo 2 > two.txt"),
          async (agent) =>
            `${await write(agent, "three.txt", "3")} ${await write(agent, "four.txt", "4")} ${await bash(agent, "touch four.txt")}`,
          developer,
        ),
      },
    });
    expect(results[0]).toMatch(/Changed files: one.txt, two.txt\n- passed: true/);
    expect(results[1].match(/must open a job/g)).toHaveLength(2);
    expect(results[2]).toContain("must open a job");
    expect(project.exists("four.txt")).toBe(false);
    expect(questionOf(project, "acceptance").question).toContain("): a.txt, one.txt, three.txt, two.txt");
    expect(said).toContain("done");
  });
});
