import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { AGENT_VARIABLE } from "../../src/base/project-dirs.ts";
import { done, lead, REQUEST, write } from "../actors.ts";
import { CLI, run } from "../cli.ts";
import { until } from "../harness/index.ts";
import { cliIn, openSquad, runJob, unseen } from "../host/job.ts";

const refusal = (words: string) => ({ code: 1, text: expect.stringContaining(words) });

describe.concurrent("the command line", () => {
  test("shows the gate's text, and signs nothing for an agent, a stale hash or no answer", async () => {
    const { project } = await runJob({
      onQuestion: () => "Not now",
      script: { orchestrator: lead({ ...REQUEST, title: "Greet\u001b]0;title\u0007" }) },
    });
    const cli = cliIn(project);
    const id = JSON.parse((await cli("status --json")).stdout)[0].id;
    const unanswered = await cli("sign");
    expect(unanswered).toMatchObject(refusal(project.questions[0].question.split("Cost so far")[0]));
    expect(unanswered.text + (await cli("status")).text).not.toContain("\u001b");

    const asAgent = { env: { ...project.env, [AGENT_VARIABLE]: "1" } };
    expect(await cli("sign --answer Approve", asAgent)).toMatchObject(refusal("Only the human"));
    expect(await cli("undo --yes", asAgent)).toMatchObject(refusal("Only the human"));
    expect(await cli("sign --answer Approve --hash 0123456789ab")).toMatchObject(refusal("has changed since"));
    expect(await cli("sign --answer Overrule")).toMatchObject(refusal("not among the choices"));
    expect(project.read(`.boards/${id}/journal.jsonl`)).not.toContain("decision_made");
    expect((await cli("sign", { input: "Say it in French" })).text).toContain("Recorded: Change request");
  });

  test("refuses a role's script that has cleared the variable, and an undo while the job runs", async () => {
    let [fromShell, release] = ["", () => {}];
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    const { project, session } = await openSquad({
      prepare: (dir, { write }) =>
        write(
          "script.sh",
          `unset ${AGENT_VARIABLE}; cd ${dir}; node ${CLI} sign --answer Approve; node ${CLI} undo --yes`,
        ),
      script: {
        developer: async (agent) => {
          await write(agent, "a.txt", "hello\n");
          fromShell = await agent.call("bash", { command: "sh script.sh" });
          await held;
          await done(agent);
        },
      },
    });
    const said = session.say("start");
    await until(() => fromShell);
    const undone = await cliIn(project)("undo --yes");
    release();
    expect(fromShell.match(/an agent's command is running/g)).toHaveLength(2);
    expect(undone).toMatchObject(refusal("Job greet is running"));
    expect(await said).toContain("Job greet: done");
  });

  test("prints and undoes the job's own changes, and stops where the user has changed the same lines", async () => {
    const before = "1\n2\n3\n4\n5\n6\n7\n8\n";
    const after = before.replace("2", "two\u001b[2J");
    const { project } = await runJob({
      files: { "a.txt": before },
      script: {
        developer: async (agent) => {
          await write(agent, "a.txt", after);
          await write(agent, "new.txt", "new\n");
          await done(agent);
        },
      },
    });
    const cli = cliIn(project);
    expect((await cli("diff")).stdout).toContain("-2\n+two\\u001b[2J\n");
    expect((await cli("diff greet --raw")).stdout).toContain("+two\u001b[2J\n");

    project.write("a.txt", before.replace("2", "mine"));
    expect(await cli("undo --yes")).toMatchObject(refusal("a.txt: changed since, near line 2"));
    project.write("a.txt", after.replace("8", "mine"));
    expect(await cli("undo")).toMatchObject(refusal("add --yes"));
    expect(project.exists("new.txt")).toBe(true);

    expect((await cli("undo --yes")).code).toBe(0);
    expect([project.read("a.txt"), project.exists("new.txt")]).toEqual([before.replace("8", "mine"), false]);
  });

  test("gives back what undo took away, also from a subfolder and where a file is not UTF-8 text", async () => {
    const odd = { "logo.png": [0, 1, 255], "latin1.txt": [99, 233, 10] };
    const { project } = await runJob({
      files: { "sub/keep": "" },
      script: {
        developer: async (agent) => {
          await write(agent, "a.txt", "hello\n");
          for (const [name, bytes] of Object.entries(odd))
            await agent.call("bash", { command: unseen(`fs.writeFileSync("${name}", Buffer.from([${bytes}]))`) });
          await done(agent);
        },
      },
    });
    const { stdout } = await cliIn(project, "sub")("undo --yes");
    const restOf = (words: string) => stdout.split(words)[1]?.split("\n")[0] ?? "";
    expect(project.exists("a.txt")).toBe(false);
    await run("sh", ["-c", restOf("To get it back: ")], { cwd: join(project.dir, "sub"), env: project.env });
    expect(project.read("a.txt")).toBe("hello\n");
    for (const [name, bytes] of Object.entries(odd)) expect([...readFileSync(join(project.dir, name))]).toEqual(bytes);
  });
});
