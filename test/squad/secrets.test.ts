import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { REDACTED } from "../../src/base/project-dirs.ts";
import { approval, bash, checking, done, inTurn, planner, planOf, stage, write } from "../actors.ts";
import { boardOf } from "../board.ts";
import { answering, chats, cliIn, eventsOf, questionOf, runJob, stateOf } from "../host/job.ts";

const [IN_ENV, IN_COMMAND, IN_URL] = ["hunter2x", "abc12345", "s3cr3t-pw"];
const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const ANY = new RegExp([IN_ENV, IN_COMMAND, IN_URL, TOKEN].join("|"));
const files = { ".gitignore": ".env\n", ".env": `PORT=3000\nDB_PASSWORD=${IN_ENV}\n`, "old.txt": `${TOKEN}\n` };

const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true })
    .map(String)
    .filter((path) => !/(^|\/)(repository|workspaces|git)\//.test(path))
    .map((path) => join(folder, path))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());

describe.concurrent("secrets", () => {
  test("none is stored or shown, and the gate opens with those that the work adds", async (context) => {
    const briefs: string[] = [];
    const { project } = await runJob({
      files,
      plan: planOf([stage("a", { checks: ["cat env.backup a.txt"] })]),
      onQuestion: answering({ acceptance: ["Not now"] }),
      script: {
        async developer(agent) {
          await bash(agent, `echo API_KEY=${IN_COMMAND} >> .env; cp .env env.backup; echo more >> old.txt`);
          await write(agent, "a.txt", `hello\npostgres://app:${IN_URL}@db/app\n`);
          await write(agent, "src/api_key/index.js", "export const plainSource = 3000;\n");
          await done(agent, `Log in with ${IN_ENV}, ${IN_COMMAND} or ${TOKEN} on port 3000.`);
        },
        async reviewer(agent) {
          briefs.push(agent.prompt);
          const findings = [{ dimension: "user_value", where: "a.txt:1", problem: `${IN_ENV} is weak` }];
          await agent.call("squad_verdict", { ...approval(agent), findings });
        },
      },
    });
    const gate = questionOf(project, "acceptance").question;
    expect(gate.split("\n").slice(1, 5)).toEqual([
      expect.stringMatching(/^ADDS A SECRET/),
      "  a.txt:2",
      "  env.backup:2",
      "  env.backup:3",
    ]);
    expect(gate).not.toContain("old.txt:");
    expect(gate).toContain(`Log in with ${REDACTED}, ${REDACTED} or ${REDACTED} on port 3000.`);
    expect(briefs.at(-1)).toMatch(/looks like a secret.*\n- a\.txt:2\n.*\+export const plainSource = 3000/s);

    const { get } = await boardOf(project, context);
    const roster = await get("/api/board/roster");
    const { log } = eventsOf(project, "checks_ran")[0].results[0];
    const routes = ["jobs", "jobs/greet", "jobs/greet/decision", `jobs/greet/output/${log}`, "file-changes"];
    for (const { session } of eventsOf(project, "assignment_started")) routes.push(`agents/${session}`);
    const answers = await Promise.all(routes.map((route) => get(`/api/${route}`)));
    const cli = cliIn(project);
    const printed = await Promise.all(["diff", "status --json"].map((line) => cli(line)));
    expect(printed[0].stdout).toContain(`+DB_PASSWORD=${REDACTED}`);
    expect(JSON.stringify([gate, briefs, roster, answers, printed])).not.toMatch(ANY);
    expect((await cli("diff --raw")).stdout).toContain(`+DB_PASSWORD=${IN_ENV}`);

    const stored = [join(project.dir, ".boards"), stateOf(project)].flatMap(filesUnder);
    expect(stored.length).toBeGreaterThan(10);
    expect(stored.filter((path) => ANY.test(readFileSync(path, "utf8")))).toEqual([]);
  });

  test("a check with a password runs as typed, also after the architect has revised its plan", async () => {
    const check = (password: string) => `PASSWORD=${password} sh -c 'test $PASSWORD = "abc123""45"'`;
    const { project, board } = await runJob({
      onQuestion: answering({ design: ["Say more."] }),
      script: { architect: inTurn(planner(checking(check(IN_COMMAND))), planner(checking(check(REDACTED)))) },
    });
    expect(eventsOf(project, "plan_submitted")).toHaveLength(2);
    expect(eventsOf(project, "checks_ran")[0].results).toMatchObject([{ command: check(REDACTED), status: "passed" }]);
    expect(project.read("a.txt")).toBe("hello\n");
    expect(JSON.stringify([board, project.questions, chats(project, "developer"), eventsOf(project)])).not.toMatch(ANY);
  });

  test("a developer cannot write the placeholder into a file", async () => {
    let refusal = "";
    const { project } = await runJob({
      files,
      plan: planOf([stage("a", { brief: `Connect with ${IN_ENV}` })]),
      script: {
        async developer(agent) {
          refusal = await write(agent, "a.txt", /Connect with (.*)/.exec(agent.prompt)?.[1] ?? "");
          await write(agent, "a.txt", "hello\n");
          await done(agent);
        },
      },
    });
    expect(refusal).toContain(`${REDACTED} stands for`);
    expect(questionOf(project, "acceptance").question).not.toContain("ADDS A SECRET");
  });
});
