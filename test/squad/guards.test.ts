import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, done, planner, planOf, stage, write } from "../actors.ts";
import { tempFolder } from "../harness/sandbox.ts";
import { answering, chats, questionOf, runJob, unseen } from "../host/job.ts";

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
