import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { approve, assignmentOf, bash, done, planOf, stage } from "../actors.ts";
import { CLI, runCli, treeOf } from "../cli.ts";
import { openProject } from "../harness/index.ts";
import { tempFolder } from "../harness/sandbox.ts";
import { until } from "../harness/until.ts";
import { answering, runJob, stateOf } from "../host/job.ts";
import { cli, commit, workspacesOf } from "./user.ts";

const CHECK = "node total.test.js";
const codeWith = (body = "") => `exports.total = (price, off) => {\n${body}  return price - off;\n};\n`;
const FIXED = codeWith("  if (off > price) return 0;\n  if (price > 900) return 900;\n");
const OLD = 'const { equal } = require("assert");\nconst { total } = require("./total.js");\nequal(total(5, 2), 3);\n';
const TESTED = `${OLD}equal(total(1, 2), 0);\n`;
const FILES = { "total.js": codeWith(), "total.test.js": OLD };

const open = (more = {}) => openProject({ files: FILES, settings: { checks: [CHECK] }, ...more });

async function warningsOf(project, ...args: string[]) {
  const { code, stdout } = await cli(project, "prove", "--json", ...args);
  const { warnings, ...rest } = JSON.parse(stdout);
  expect(rest).toEqual({});
  return [code, ...warnings.map(({ kind, where }) => `${kind} ${where}`)];
}

describe.concurrent("prove", () => {
  test("proves uncommitted changes, shares the faults among shards, and leaves nothing behind", async () => {
    const project = await open();
    project.write("total.js", FIXED);
    project.write("total.test.js", TESTED);
    const before = treeOf(project.root);
    const shard = (part) => cli(project, "prove", "--shard", part, "--check", `touch made; ${CHECK}`);
    const shards = await Promise.all(["1/2", "2/2"].map(shard));
    expect(shards.map(({ code }) => code)).toEqual([0, 0]);
    expect(shards.flatMap(({ text }) => text.match(/(unnoticed:|notice a fault in) total.js:\d/g)).sort()).toEqual([
      "notice a fault in total.js:2",
      "notice a fault in total.js:2",
      "unnoticed: total.js:3",
    ]);
    expect(treeOf(project.root)).toEqual(before);
    expect(workspacesOf(project)).toEqual([]);
  });

  test("names hollow tests in any shard, and puts no fault into built files", async () => {
    const project = await open();
    project.write("tax.js", "exports.tax = (price) => {\n  return price * 2;\n};\n");
    project.write("dist/all.js", FIXED);
    project.write("total.test.js", `${OLD}require("./tax.js").tax(3);\n`);
    expect(await warningsOf(project, "--shard", "2/2")).toEqual([1, "unproven tax.js:2"]);
  });

  test("calls it not known where no fault can be tried, and asks no test of a comment", async () => {
    const project = await open();
    project.write("total.js", `// Sums.\n${codeWith()}`);
    expect(await warningsOf(project)).toEqual([0]);
    project.write("tax.sh", "tax() { echo 2; }\n");
    project.write("tests/run.sh", ". ./tax.sh && tax\n");
    expect(await warningsOf(project, "--check", "sh tests/run.sh")).toEqual([1, "proof_skipped tax.sh"]);
  });

  test("takes a test that fails on the old behaviour over a single missed fault", async () => {
    const project = await open();
    project.write("total.js", `${codeWith()}exports.rate = 2;\n`);
    project.write("total.test.js", `${OLD}equal("rate" in require("./total.js"), true);\n`);
    expect(await warningsOf(project)).toEqual([0, "unnoticed_line total.js:4"]);
  });

  test("takes a commit against its parent, and a range from its merge base", async () => {
    const project = await open();
    project.git("branch", "other");
    commit(project, { "total.js": FIXED });
    commit(project, { "total.test.js": TESTED });
    project.git("branch", "fix");
    project.git("checkout", "--quiet", "other");
    commit(project, { "README.md": "Totals\n", "more.test.js": OLD });
    expect(await warningsOf(project, "fix~")).toEqual([1, `unproven ${CHECK}`]);
    expect(await warningsOf(project, "other..fix")).toEqual([0, "unnoticed_line total.js:3"]);

    const clone = join(tempFolder("clone"), "shallow");
    project.git("clone", "--quiet", "--depth=1", `file://${project.root}`, clone);
    const shallow = await runCli(["prove", "HEAD"], { cwd: clone, env: project.env });
    expect(shallow).toMatchObject({ code: 1, text: expect.stringContaining("fetch-depth: 0") });
  });

  test("says when there is nothing to prove or to run, and a red check is never fine", async () => {
    const project = await open({ settings: {} });
    const said = (code, text) => ({ code, text: expect.stringContaining(text) });
    expect(await cli(project, "prove")).toMatchObject(said(0, "no uncommitted changes"));
    expect(await cli(project, "prove", "--shard", "3/2")).toMatchObject(said(2, "--shard takes"));
    project.write("README.md", "Totals\n");
    expect(await cli(project, "prove")).toMatchObject(said(1, "Give one with --check"));
    expect(await cli(project, "prove", "--check", CHECK)).toMatchObject(said(0, "no code or test has changed"));
    expect(await warningsOf(project, "--check", "exit 1", "--check", CHECK)).toEqual([1, "proof_skipped exit 1"]);
  });

  test("judges a red check test by test, and sees that fewer tests ran", async () => {
    const tap = (name, body) => `require("node:test")("${name}", () => require("assert").ok(${body}));\n`;
    const files = {
      ...FILES,
      "total.test.js": tap("old", false) + tap("off", 'require("./total.js").total(5, 2) === 3'),
    };
    const project = await open({ files });
    project.write("README.md", "Totals\n");
    expect(await cli(project, "prove")).toMatchObject({
      code: 0,
      text: expect.stringContaining(`${CHECK} still fails`),
    });
    project.write("total.js", codeWith("  return 1;\n"));
    expect(await cli(project, "prove")).toMatchObject({ code: 1, text: expect.stringMatching(/newly failing: off$/m) });

    commit(project, { "total.test.js": tap("one", "process") + tap("two", "global"), "only.txt": "one|two" });
    project.write("only.txt", "one");
    const filtered = 'node --test-name-pattern "$(cat only.txt)" total.test.js';
    expect((await cli(project, "prove", "--check", filtered)).text).toContain("it ran 2 tests before, and 1 now");
  });

  test("runs a check that the change takes out of the settings, and asks no test of a refactoring", async () => {
    const project = await open();
    project.write("total.js", codeWith("  off += 0;\n"));
    expect(await warningsOf(project, "--refactoring")).toEqual([0]);
    project.write("total.js", codeWith("  off += 1;\n"));
    project.write(".squad.json", '{"checks": ["true"]}');
    expect(await warningsOf(project, "--refactoring")).toEqual([1, "check_changed .squad.json"]);
  });

  test("runs setup where the copy has no dependencies", async () => {
    const settings = { setup: ["mkdir node_modules && touch node_modules/dep.js"], checks: ["node -r dep -e 0"] };
    const project = await open({ files: { ...FILES, ".gitignore": "node_modules\n" }, settings });
    project.write("README.md", "Totals\n");
    expect(await warningsOf(project)).toEqual([0]);
  });

  test("removes its copy when it is stopped, and one that a killed run left", async () => {
    const project = await open();
    project.write("total.js", FIXED);
    const started = join(tempFolder("prove"), "started");
    const args = [CLI, "prove", "--check", `touch ${started}; sleep 60`];
    const left = join(stateOf(project), "workspaces", "proof.killed");
    mkdirSync(left, { recursive: true });
    utimesSync(left, 0, 0);
    // As an agent's command it takes no turn, which would hold up the checks of other tests.
    const env = { ...project.env, OPENCODE_SQUAD_AGENT: "1" };
    const child = spawn(process.execPath, args, { cwd: project.dir, env });
    await until(() => existsSync(started), "the check");
    child.kill("SIGTERM");
    expect(await once(child, "exit")).toEqual([143, null]);
    expect(workspacesOf(project)).toEqual([]);
  });
});

describe.concurrent("/test", () => {
  test("includes the proof of the uncommitted changes", async () => {
    const briefs: string[] = [];
    const reviewer = ({ prompt }) => (briefs.push(prompt) ? "testable" : "");
    const project = await open({ script: { orchestrator: () => "Relayed.", reviewer } });
    project.write("total.js", FIXED);
    await (await project.session()).command("test");
    for (const shown of [briefs[0], project.read(".boards/README.md")])
      expect(shown).toContain("the tests pass without the change");
    expect(workspacesOf(project)).toEqual([]);
  });

  test.each([true, false])(
    "includes the proof of an open job's work (proof: %s), which holds no gate",
    async (proof) => {
      const { project, session } = await runJob({
        files: FILES,
        plan: planOf([stage("a", { files: ["*"], checks: [CHECK], proof })]),
        onQuestion: answering({ acceptance: ["Not now"] }),
        script: {
          developer: (agent) =>
            bash(agent, "grep -q tax total.js || echo 'exports.tax = 2;' >> total.js").then(() => done(agent)),
        },
      });
      project.script.orchestrator = () => "Relayed.";
      project.script.reviewer = (agent) => (assignmentOf(agent) === "test" ? "testable" : approve(agent));
      await session.command("test");
      const transcript = await session.transcript();
      expect(transcript).toContain("checks passed; testable");
      expect(/checks passed; testable[\s\S]*the tests pass without the change/.test(transcript)).toBe(proof);
      expect(transcript).not.toContain("is held");
    },
  );
});
