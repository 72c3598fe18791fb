import { describe, expect, test } from "vitest";
import { approval, approve, assignmentOf, bash, done, inTurn, planOf, stage } from "../actors.ts";
import type { Actor, Agent } from "../harness/index.ts";
import { answering, chats, eventsOf, questionOf, runJob } from "../host/job.ts";
import { cli } from "./user.ts";

const CHECK = "node total.test.js";
const CODE = "exports.total = (price, off) => {\n  return price - off;\n};\n";
const FIXED = "exports.total = (price, off) => {\n  if (off > price) return 0;\n  return price - off;\n};\n";
const HEAD =
  'const { test } = require("node:test");\nconst assert = require("assert");\nconst { total } = require("./total.js");\n';
const testOf = (name: string, ...body: string[]) => `test("${name}", () => {\n  ${body.join("\n  ")}\n});\n`;
const OLD = HEAD + testOf("takes off", "assert.equal(total(5, 2), 3);");
const FLOOR = testOf("stops at zero", "assert.equal(total(1, 2), 0);");

const writing =
  (files: Record<string, string>): Actor =>
  async (agent) => {
    for (const [path, text] of Object.entries(files))
      await bash(agent, `node -e "fs.writeFileSync('${path}', atob('${btoa(text)}'))"`);
    await done(agent);
  };

async function jobWith(developer: Actor, { files = {}, own = {}, checks = [], script = {}, ...more } = {}) {
  const job = await runJob({
    files: { "total.js": CODE, "total.test.js": OLD, ...files },
    plan: planOf([stage("a", { files: ["*"], checks: [CHECK], ...own })], checks),
    script: { developer, ...script },
    ...more,
  });
  const [{ warnings }] = JSON.parse((await cli(job.project, "status", "--json")).stdout);
  const alarms = warnings.map(({ kind }) => kind).filter((kind) => kind !== "unnoticed_line");
  return { ...job, warnings, alarms, gate: questionOf(job.project, "acceptance") };
}

const briefsOf = (project, role: string) => chats(project, role).map(({ body }) => JSON.stringify(body.messages));

describe.concurrent("proof", () => {
  test("a fix with its test raises no alarm, and all are told which test failed before", async () => {
    const { project, said, board, gate, alarms } = await jobWith(
      writing({ "total.js": FIXED, "total.test.js": OLD + FLOOR }),
    );
    expect(alarms).toEqual([]);
    for (const shown of [gate.question, board, said, briefsOf(project, "reviewer").at(-1)])
      expect(shown).toMatch(/without the change, this test fails: stops at zero: -1 == 0/);
    expect(gate.question).toContain("the tests notice a fault in total.js:2");
    expect(questionOf(project, "design").question).toContain("altered code");
    expect(project.read("total.js")).toBe(FIXED);
  });

  test("a change without a test goes back once, costs no review or round, and then stands at the gate", async () => {
    const { project, gate, alarms } = await jobWith(writing({ "total.js": FIXED }), {
      settings: { review: { max_iterations: 1 } },
    });
    expect(eventsOf(project, "work_reported")).toHaveLength(2);
    expect(eventsOf(project, "verdict_given").filter(({ piece }) => piece === "a")).toHaveLength(1);
    expect(briefsOf(project, "developer").at(-1)).toContain("the tests pass without the change");
    expect(gate.question).toMatch(/WARNINGS:\n {2}unproven/);
    expect(alarms).toEqual(["unproven"]);
  });

  test("hollow tests of a new module are unproven, though they fail without it", async () => {
    const files = {
      "tax.js": "exports.tax = (price) => {\n  return price * 2;\n};\n",
      "total.test.js": OLD + testOf("taxes", 'require("./tax.js").tax(3);'),
    };
    const { warnings } = await jobWith(writing(files));
    expect(warnings).toMatchObject([
      { kind: "unproven", where: "tax.js:2" },
      { kind: "unnoticed_line", where: "tax.js:2" },
    ]);
  });

  test("a stage without proof says so at the design gate, and still may not rewrite a test", async () => {
    const files = { "total.js": CODE.replace("-", "+"), "total.test.js": OLD.replace("3)", "7)") };
    const { project, warnings } = await jobWith(writing(files), { own: { proof: false } });
    expect(questionOf(project, "design").question).toContain("NO PROOF");
    expect(warnings).toEqual([
      { kind: "old_test_fails", where: "total.test.js", text: expect.stringContaining("takes off") },
    ]);
  });

  test("an assertion that is dropped after a red round is named", async () => {
    const strict = testOf("stops at zero", "assert.equal(total(1, 2), 0);", "assert.equal(total(-1, -2), 0);");
    const { alarms, gate } = await jobWith(
      inTurn(writing({ "total.js": FIXED, "total.test.js": OLD + strict }), writing({ "total.test.js": OLD + FLOOR })),
    );
    expect(alarms).toEqual(["test_weakened", "old_test_fails"]);
    expect(gate.question).toMatch(/weakened: total.test.js:\d+: .*stops at zero/);
  });

  test("an acceptance fix that empties an approved test is named", async () => {
    const { alarms } = await jobWith(
      inTurn(
        writing({ "total.js": FIXED, "total.test.js": OLD + FLOOR }),
        writing({ "total.test.js": OLD + testOf("stops at zero") }),
      ),
      { onQuestion: answering({ acceptance: ["Tidy up"] }) },
    );
    expect(alarms).toEqual(["test_weakened", "unproven"]);
  });

  test("a limit that is raised to get green is named", async () => {
    const manifest = (limit: number) => JSON.stringify({ name: "shop", maxBytes: limit });
    const size = `test $(wc -c < total.js) -le $(node -p 'require("./package.json").maxBytes')`;
    const { warnings } = await jobWith(
      writing({ "total.js": FIXED, "total.test.js": OLD + FLOOR, "package.json": manifest(999) }),
      { files: { "package.json": manifest(CODE.length) }, checks: [size] },
    );
    expect(warnings.filter(({ kind }) => kind !== "unnoticed_line")).toMatchObject([
      { kind: "check_changed", where: "package.json" },
    ]);
  });

  test("a coverage limit that the old tests miss is no failing test", async () => {
    const covered = `${CHECK} && { ! grep -q "return 0" total.js || grep -q zero total.test.js; }`;
    const { alarms } = await jobWith(writing({ "total.js": FIXED, "total.test.js": OLD + FLOOR }), {
      own: { checks: [covered] },
    });
    expect(alarms).toEqual([]);
  });

  test("a check that ran no test is no evidence", async () => {
    let refusal = "";
    const reviewer = async (agent: Agent) => {
      if (assignmentOf(agent) === "design review") return approve(agent);
      refusal = await agent.call("squad_verdict", approval(agent));
      return agent.call("squad_verdict", approval(agent, "total.js:2"));
    };
    const { alarms } = await jobWith(writing({ "total.js": FIXED }), {
      files: { "unit/README.md": "" },
      own: { checks: ["cd unit && node --test"] },
      script: { reviewer },
    });
    expect(alarms).toEqual(["no_tests"]);
    expect(refusal).toContain("R1: the evidence must be");
  });

  test("the name of a test that passed is evidence", async () => {
    const reviewer = (agent: Agent) =>
      agent.call("squad_verdict", approval(agent, assignmentOf(agent) === "design review" ? "a" : "see stops at zero"));
    const { gate } = await jobWith(writing({ "total.js": FIXED, "total.test.js": OLD + FLOOR }), {
      settings: { limits: { proof_minutes: 0 } },
      script: { reviewer },
    });
    expect(gate.question).toContain("R1 see stops at zero");
    expect(gate.question).not.toContain("Proof");
  });

  test("a test that fails by chance proves nothing", async () => {
    const passesOnce = `echo >> ../runs; test $(wc -l < ../runs) -lt 2`;
    const { alarms, gate } = await jobWith(writing({ "total.js": FIXED }), { own: { checks: [passesOnce] } });
    expect(alarms).toEqual(["proof_skipped"]);
    expect(gate.question).toContain("flaky");
    expect(gate.question).not.toContain("the tests notice");
  });

  test("an edit to the copy during the proof is kept", async () => {
    const editsWhenRed = `${CHECK} || { echo mine >> notes.md; exit 1; }`;
    const { project, gate } = await jobWith(writing({ "total.js": FIXED, "total.test.js": OLD + FLOOR }), {
      files: { "notes.md": "" },
      own: { checks: [editsWhenRed] },
    });
    expect(project.read(/\(notes.md\).* only in (\S+)/.exec(gate.question)?.[1] ?? "")).toContain("+mine");
  });

  test("in the user's folder no code is altered", async () => {
    const { alarms, project } = await jobWith(writing({ "total.js": FIXED }), { settings: { isolation: "none" } });
    expect(alarms).toEqual(["proof_skipped"]);
    expect(project.read("total.js")).toBe(FIXED);
  });
});

describe.concurrent("a check that was red before the job", () => {
  const files = { "total.test.js": OLD + testOf("old breakage", "assert.fail();") };
  const options = { files, own: { checks: ["true"], proof: false }, checks: [CHECK] };

  test("goes back to the developer with the names of the tests that the job broke", async () => {
    const { project, said, board, gate } = await jobWith(
      inTurn(writing({ "total.js": CODE.replace("-", "+") }), writing({ "total.js": FIXED })),
      options,
    );
    const briefs = briefsOf(project, "developer");
    expect(briefs[0]).toMatch(/Red before the job.*failing: old breakage/);
    expect(briefs.at(-1)).toMatch(/Red checks.*failing: takes off, old breakage/);
    expect(eventsOf(project, "verdict_given").filter(({ piece }) => piece === "a")).toHaveLength(1);
    expect(gate.options).toContain("Approve");
    expect(said).toMatch(/done, with 1 red check[\s\S]*Still red: node total.test.js/);
    expect(board.split("### stage a")[1]).not.toContain("**passed**");
  });

  test("is not excused as a stage's own check", async () => {
    const { project } = await jobWith(writing({ "total.js": FIXED }), {
      files,
      checks: [CHECK],
      settings: { review: { max_iterations: 1 } },
    });
    expect(questionOf(project, "escalation").question).toContain("old breakage");
  });
});
