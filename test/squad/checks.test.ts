import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { assignmentOf, developer, done, inTurn, JOURNAL, planner, planOf, stage, stageOf } from "../actors.ts";
import { chats, eventsOf, openSquad, runJob } from "../host/job.ts";
import { asked, cli, running, sh } from "./user.ts";

const resultsOf = (project, piece: string) =>
  eventsOf(project, "checks_ran")
    .filter((event) => event.piece === piece)
    .map(({ results }) => results.map(({ command, status }) => `${status}: ${command}`));

describe.concurrent("checks in a workspace", () => {
  test("a test is run again on what a fixer has changed, new files are dropped, and undo still works", async () => {
    const [check, fixer] = ["grep -qi hello a.txt", "perl -pi -e 's/helo/bye/; $_ = uc' a.txt; touch report.txt"];
    const strict = "! grep -q BYE a.txt";
    const briefs: string[] = [];
    const { project, said } = await runJob({
      plan: planOf([stage("a", { checks: [check, strict, fixer] })]),
      script: {
        developer: inTurn(
          running({ "stage a": "echo hello helo > a.txt" }),
          running({ "stage a": "echo hello > a.txt" }, briefs),
        ),
      },
    });
    expect(said).toContain("Job greet: done");
    expect(resultsOf(project, "a").map((results) => results[1])).toEqual([`failed: ${strict}`, `passed: ${strict}`]);
    expect(briefs[0]).toContain(`failed: ${strict}`);
    expect([project.read("a.txt"), project.exists("report.txt")]).toEqual(["HELLO\n", false]);
    expect((await cli(project, "undo", "--yes")).text).toContain("Undid job greet in 1 file");
  });

  test("neither a check that never settles nor a log that grows in the user's folder keeps the gate away", async ({
    onTestFinished,
  }) => {
    const { project, session } = await openSquad({
      files: { "count.txt": "0\n", "dev.log": "" },
      plan: planOf([stage("a")], ["echo more >> count.txt"]),
    });
    const growing = setInterval(() => appendFileSync(join(project.dir, "dev.log"), "more\n"), 20);
    onTestFinished(() => clearInterval(growing));

    expect(await session.say("start")).toContain("Job greet: done");
    expect(chats(project, "orchestrator")).toHaveLength(7);
    expect(asked(project, "acceptance")).toEqual([expect.stringContaining("Changed 1 file (+1 -0): a.txt")]);
    expect(project.read("count.txt")).toBe("0\n");
  });

  test("a line with the user's absolute path tests the copy, also from a package of a monorepo", async () => {
    const { project, session } = await openSquad({
      subfolder: "packages/app",
      files: { "t.sh": 'test -f "$(dirname "$0")/packages/app/a.txt"\n' },
    });
    const line = `sh ${project.root}/t.sh`;
    project.script.architect = planner(planOf([stage("a", { checks: [line] })]));

    expect(await session.say("start")).toContain("Job greet: done");
    expect(asked(project, "acceptance")[0]).toContain(`Checks passed: ${line}`);
    expect(project.read(JOURNAL)).not.toContain(project.root);
    expect(project.read("a.txt")).toBe("hello\n");
  });

  test("what two stages install at once is there for the next and at acceptance, and the user is told", async () => {
    const packages = ["x", "y"].flatMap((name) => [
      [`vendor/${name}/package.json`, JSON.stringify({ name, version: "1.0.0" })],
      [`vendor/${name}/index.js`, ""],
    ]);
    const both = `node -e "require('x'); require('y')"`;
    const { project, session } = await openSquad({
      files: {
        ".gitignore": "node_modules\n",
        ".npmrc": "package-lock=false\naudit=false\nfund=false\n",
        "package.json": '{\n  "name": "app"\n}\n',
        ...Object.fromEntries(packages),
      },
      plan: planOf([stage("x"), stage("y"), stage("c", { after: ["x", "y"], checks: [both] })]),
      script: {
        async developer(agent) {
          const id = stageOf(agent);
          if (id === "c") expect(await sh(agent, `${both} && echo found`)).toContain("found\n");
          else if (!agent.prompt.includes("Merge conflicts")) await sh(agent, `npm install ./vendor/${id}`);
          else await sh(agent, `echo '{"name":"app"}' > package.json; npm install ./vendor/x ./vendor/y`);
          await developer(agent);
        },
      },
    });
    const said = await session.say("start");

    expect(asked(project, "design")[0]).toMatch(/where dependencies change: npm install/);
    expect(resultsOf(project, "acceptance").flat()).toContain(`passed: ${both}`);
    expect(Object.keys(JSON.parse(project.read("package.json")).dependencies)).toEqual(["x", "y"]);
    expect(said).toMatch(/done[\s\S]*package\.json changed, so your folder needs an install: npm install/);
    expect(project.exists("node_modules")).toBe(false);
  });

  test("setup runs only when the manifests differ, and a red one goes to the developer", async () => {
    const briefs: string[] = [];
    const { project, session } = await openSquad({
      files: {
        ".gitignore": "node_modules\n",
        "package.json": "{}\n",
        "node_modules/made-from": "{}\n",
        "setup.sh": "if grep bad package.json; then exit 1; fi; cat package.json >> node_modules/made-from\n",
      },
      plan: {
        ...planOf([stage("a"), stage("b", { after: ["a"] }), stage("c", { after: ["b"] })]),
        setup: ["sh setup.sh"],
      },
      script: {
        async developer(agent) {
          briefs.push(agent.prompt);
          const manifest = briefs.length === 2 ? '["bad"]' : '["good"]';
          if (assignmentOf(agent) === "stage b") await sh(agent, `echo '${manifest}' > package.json`);
          if (assignmentOf(agent) === "stage c")
            expect(await sh(agent, "cat node_modules/made-from")).toMatch(/^\{\}\n\["good"\]\n?$/);
          await sh(agent, `touch ${stageOf(agent)}.txt`);
          await done(agent);
        },
      },
    });
    expect(await session.say("start")).toContain("your folder needs an install: sh setup.sh");
    expect(asked(project, "design")[0]).toContain("sh setup.sh");
    expect(briefs[2]).toMatch(/stage b[\s\S]*failed: sh setup\.sh[\s\S]*\["bad"\]/);
    const setups = ["a", "b", "c", "acceptance"].map((piece) =>
      resultsOf(project, piece)
        .flat()
        .filter((result) => result.includes("setup")),
    );
    expect(setups).toEqual([[], ["failed: sh setup.sh", "passed: sh setup.sh"], [], []]);
    expect(project.read("node_modules/made-from")).toBe("{}\n");
  });
});
