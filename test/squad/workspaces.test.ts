import { cpSync, existsSync, readFileSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agentViews } from "../../src/present/agents.ts";
import { openProject } from "../../src/runner/project.ts";
import {
  approve,
  developer,
  done,
  follow,
  inTurn,
  lead,
  planner,
  planOf,
  REQUEST,
  stage,
  stageOf,
  write,
} from "../actors.ts";
import { type Actor, until } from "../harness/index.ts";
import { answering, changesOf, chats, delegate, eventsOf, openSquad, runJob, signAll } from "../host/job.ts";
import { asked, cli, commit, gitFolderOf, numbered, running, sh, workspacesOf } from "./user.ts";

const OTHER = { title: "Part", requirements: ["part() says goodbye"] };

/** Opens the other job when told "other". */
const twoJobs = {
  orchestrator: ((agent) => (agent.prompt.includes("other") ? lead(OTHER) : lead())(agent)) as Actor,
  architect: ((agent) => planner(planOf([stage(agent.prompt.includes("Job: Part") ? "p" : "a")]))(agent)) as Actor,
};

const noting =
  (briefs: string[], actor: Actor): Actor =>
  (agent) => {
    briefs.push(agent.prompt);
    return actor(agent);
  };

describe.concurrent("a job in its own copy", () => {
  test("what the user pulls and saves during a command, or during a pause, is never the job's", async () => {
    const pulled = Object.fromEntries([1, 2, 3, 4, 5].map((number) => [`src/pulled${number}.txt`, "pulled\n"]));
    let workspace = "";
    const { project, session } = await openSquad({
      files: { "src/old.txt": "old\n" },
      script: {
        developer: inTurn(
          async (agent) => {
            workspace = agent.dir;
            await sh(agent, "echo hello > a.txt; touch begun; until [ -f go ]; do sleep 0.02; done; rm begun go");
            void session.abort();
            await agent.hang();
          },
          running({ "stage a": "perl -pi -e '$_ = uc' src/*" }),
        ),
      },
    });
    const turn = session.say("start");
    await until(() => workspace && existsSync(join(workspace, "begun")));
    commit(project, pulled);
    project.write("note.txt", "mine\n");
    project.write(join(workspace, "go"), "");
    await turn;
    project.write("src/paused.txt", "mine\n");

    expect(await session.say("go on")).toContain("Job greet: done");
    expect((await cli(project, "diff")).stdout.match(/(?<=^\+\+\+ b\/).*/gm)).toEqual(["a.txt", "src/old.txt"]);
    expect((await cli(project, "undo", "--yes")).text).toContain("Undid job greet in 2 files");
    expect(project.git("status", "--porcelain")).toBe("?? .boards/\n?? note.txt\n?? src/paused.txt");
    expect(project.read("src/paused.txt")).toBe("mine\n");
  });

  test("a developer's commands reach neither the user's ignored files nor their .git, and git needs no yes", async () => {
    const [briefs, seen]: string[][] = [[], []];
    let git = "";
    const { project, session } = await openSquad({
      files: { ".gitignore": ".env\nlib/\n", ".env.example": "KEY=\n", "old.txt": "1\n", "gone.txt": "2\n" },
      plan: planOf([stage("a"), stage("b", { after: ["a"], proof: false })]),
      onQuestion(question) {
        expect([gitFolderOf(project), project.exists("a.txt")]).toEqual([git, false]);
        return signAll(question);
      },
      script: {
        reviewer: noting(briefs, approve),
        async developer(agent) {
          seen.push(readFileSync(join(agent.dir, ".env"), "utf8"));
          if (stageOf(agent) === "a") await sh(agent, "git clean -fdx; git mv old.txt new.txt; git rm -q gone.txt");
          else await sh(agent, "cp .env.example .env; echo job | tee lib/kept.js src/api_key/load.js");
          await developer(agent);
        },
      },
    });
    project.write("lib/kept.js", "mine\n");
    project.git("add", "--force", "lib/kept.js");
    commit(project, { "src/api_key/load.js": "mine\n" });
    project.write(".env", "KEY=mine\n");
    project.write("unreadable.txt", "mine\n");
    await chmod(join(project.dir, "unreadable.txt"), 0);
    git = gitFolderOf(project);

    expect(await session.say("start")).toContain("Job greet: done");
    expect(gitFolderOf(project)).toBe(git);
    expect(project.permissions).toEqual([]);
    expect([...seen, project.read(".env")]).toEqual(Array(3).fill("KEY=mine\n"));
    expect(["old.txt", "gone.txt", "new.txt", "unreadable.txt"].map(project.exists)).toEqual([
      false,
      false,
      true,
      true,
    ]);
    expect(asked(project, "acceptance")[0]).toMatch(/NOT PART OF THE WORK.*: \.env/);
    const both = /b\/lib\/kept\.js\n.*\n-mine\n\+job[\s\S]*b\/src\/api_key\/load\.js\n.*\n-mine\n\+job/;
    expect(briefs.at(-1)).toMatch(both);
    expect((await cli(project, "diff")).stdout).toMatch(both);

    const history = changesOf(project);
    expect(history).toContainEqual(expect.objectContaining({ path: "a.txt", agent: "developer", tool: "write" }));
    expect(history).toContainEqual(expect.objectContaining({ path: "lib/kept.js", tool: "bash" }));
    expect(history).toContainEqual(expect.objectContaining({ path: "a.txt", note: "Applied job greet" }));
    expect(agentViews(openProject(project.dir))).toContainEqual(
      expect.objectContaining({ role: "developer", title: "stage a", state: "finished" }),
    );

    await cli(project, "undo", "--yes");
    expect(project.git("status", "--porcelain")).toBe("?? .boards/\n?? unreadable.txt");
    await until(() => workspacesOf(project).length === 0);
  });

  test("a stage starts once its `after` is merged, in a used workspace, and never sees a slow one's half", async () => {
    const dirs: Record<string, string> = {};
    const { project, session } = await openSquad({
      settings: { checks: ["test ! -f broken.txt"] },
      plan: planOf([stage("slow"), stage("a"), stage("b", { after: ["a"], checks: ["cat a.txt b.txt"] })]),
      script: {
        async developer(agent) {
          dirs[stageOf(agent)] = agent.dir;
          if (stageOf(agent) === "slow") {
            await write(agent, "broken.txt", "half\n");
            await until(() => eventsOf(project, "stage_merged").length === 2, "the two others");
            await sh(agent, "rm broken.txt");
          } else await until(() => dirs.slow && existsSync(join(dirs.slow, "broken.txt")));
          await developer(agent);
        },
      },
    });
    expect(await session.say("start")).toContain("Job greet: done");
    expect(eventsOf(project, "work_reported").map(({ piece }) => piece)).toEqual(["a", "b", "slow"]);
    expect(dirs.b).toBe(dirs.a);
    expect(dirs.slow).not.toBe(dirs.a);
  });

  test("a merge conflict goes to that stage's developer, and the result is checked and reviewed", async () => {
    let [brief, refusal] = ["", ""];
    const { project, session } = await openSquad({
      files: { "shared.txt": numbered() },
      plan: planOf([stage("a"), stage("b")]),
      script: {
        async developer(agent) {
          const id = stageOf(agent);
          if (agent.prompt.includes("Merge conflicts")) {
            [brief, refusal] = [agent.prompt, await done(agent)];
            await write(agent, "shared.txt", numbered({ 2: "a and b" }));
          } else await write(agent, "shared.txt", numbered({ 2: id }));
          if (id === "b") await until(() => eventsOf(project, "stage_merged").length > 0);
          await developer(agent);
        },
      },
    });
    expect(await session.say("start")).toContain("Job greet: done");
    expect(brief).toMatch(/^Assignment: stage b[\s\S]*- shared\.txt/);
    expect(refusal).toContain("conflict markers are left in shared.txt");
    const ofB = eventsOf(project).filter(
      ({ piece, type }) => piece === "b" && /^(checks|verdict|merge|stage_m)/.test(type),
    );
    expect(ofB.map(({ type }) => type).join(" ")).toBe(
      "checks_ran verdict_given merge_conflicted checks_ran verdict_given stage_merged",
    );
    expect(project.read("shared.txt")).toBe(numbered({ 2: "a and b" }));
  });

  test("a small change that grows into a job is part of it, and of its undo", async () => {
    const { project, session } = await openSquad({
      files: { "shared.txt": numbered() },
      script: {
        async orchestrator(agent) {
          await delegate(agent, "developer");
          project.write("shared.txt", numbered({ 2: "small", 19: "mine" }));
          return lead()(agent);
        },
        developer: inTurn((agent) => write(agent, "shared.txt", numbered({ 2: "small" })), developer),
      },
    });
    expect(await session.say("start")).toContain("Job greet: done");
    expect(asked(project, "acceptance")[0]).toContain("Changed 2 files (+2 -1): a.txt, shared.txt");
    expect(project.read("shared.txt")).toBe(numbered({ 2: "small", 19: "mine" }));
    await cli(project, "undo", "--yes");
    expect([project.read("shared.txt"), project.exists("a.txt")]).toEqual([numbered({ 19: "mine" }), false]);
  });

  test("a takeover in a fresh clone keeps the stages whose work is there, and does the others again", async () => {
    const plan = planOf([stage("a"), stage("b")]);
    const first = await runJob({ plan, onQuestion: answering({ acceptance: ["Not now"] }) });
    const { project, session } = await openSquad({
      plan,
      files: { "a.txt": "hello\n" },
      script: { orchestrator: async (agent) => follow(agent, await agent.call("squad_run", { job: "greet" })) },
    });
    cpSync(join(first.project.dir, ".boards"), join(project.dir, ".boards"), { recursive: true });

    expect(await session.say("take it over")).toContain("Job greet: done");
    expect(asked(project, "design")[0]).toMatch(
      /another machine[\s\S]*In this folder already, and not done again: a\n/,
    );
    expect(eventsOf(project, "work_reported").slice(2)).toMatchObject([{ piece: "b" }]);
    expect(project.read("b.txt")).toBe("hello\n");
  });
});

describe.concurrent("several jobs", () => {
  test("two run at once and both land, also when one is signed while the other's developer runs commands", async () => {
    let commands = 0;
    const { project, session } = await openSquad({
      script: {
        ...twoJobs,
        async developer(agent) {
          for (; stageOf(agent) === "p" && !project.exists("a.txt"); commands++) await sh(agent, "sleep 0.1");
          await developer(agent);
        },
      },
    });
    const other = (await project.session()).say("start the other");
    await until(() => commands > 0);
    expect(await session.say("start")).toContain("Job greet: done");
    expect(await other).toContain("Job part: done");
    expect(["a.txt", "p.txt"].map(project.read)).toEqual(["hello\n", "hello\n"]);
    expect(project.questions.length).toBeLessThanOrEqual(12);
  });

  test("max_parallel counts across them", async () => {
    const [open, counts] = [new Set(), [] as number[]];
    const { project, session } = await openSquad({
      settings: { max_parallel: 1, active_agents: ["developer"] },
      script: {
        ...twoJobs,
        async developer(agent) {
          const file = agent.prompt.includes("Job: Part") ? "p.txt" : "a.txt";
          counts.push(open.add(file).size);
          const hasStarted = (job: string) =>
            project.exists(`.boards/${job}/journal.jsonl`) &&
            project.read(`.boards/${job}/journal.jsonl`).includes("stage_started");
          await until(() => ["greet", "part"].every(hasStarted));
          for (let line = 0; line < 20; line++) await write(agent, file, `${line}\n`);
          open.delete(file);
          await done(agent);
        },
      },
    });
    const said = await Promise.all([session.say("start"), (await project.session()).say("start the other")]);
    expect(said.join()).toMatch(/greet: done[\s\S]*part: done/);
    expect(counts).toEqual([1, 1]);
  });

  test("another title needs `amend` or `separate`, and a parked job can be gone back to", async () => {
    const { project, session } = await runJob({
      script: twoJobs,
      onQuestion: answering({ acceptance: ["Not now"] }),
    });
    project.script.orchestrator = async (agent) => {
      expect(await agent.call("squad_start", OTHER)).toMatch(/^Refused: job greet .*amend: true.*separate: true/);
      const opened = await agent.call("squad_start", { ...OTHER, separate: true });
      expect(opened).toContain('Job greet is parked; squad_run with job "greet" goes back to it.');
      expect(await follow(agent, opened)).toContain("Job part: done");
      expect(await agent.call("squad_run", { job: "greet" })).toContain("sign the acceptance");
      return follow(agent, await agent.call("squad_start", { ...REQUEST, title: "Welcome", amend: true }));
    };
    project.script.architect = inTurn(planner(planOf([stage("p")])), planner(planOf([stage("a")])));
    expect(await session.say("something else")).toContain("Job greet: done");
    expect(asked(project, "acceptance").at(-1)).toMatch(/^Welcome: /);
    expect(eventsOf(project, "work_reported")).toHaveLength(1);
    expect(["a.txt", "p.txt"].map(project.exists)).toEqual([true, true]);
  });

  test("an orchestrator that goes in circles is stopped past the cost limit", async () => {
    const { project } = await runJob({
      settings: { limits: { job_usd: 0.01 } },
      script: {
        async orchestrator(agent) {
          for (let calls = 0; calls < 100; calls++) await agent.call("squad_start", REQUEST);
        },
      },
    });
    // Nine calls reach the limit.
    expect(chats(project, "orchestrator").length).toBeLessThan(20);
    expect(project.log()).toContain("Job greet is past its cost limit");
  });
});

describe.concurrent("a job in place", () => {
  test("works one stage and one job at a time, and leaves what is saved between assignments to the user", async () => {
    const dirs: string[] = [];
    let refused = "";
    const { project, session } = await openSquad({
      settings: { isolation: "none", gates: { delivery_stage_approval: true } },
      files: { "shared.txt": numbered() },
      onQuestion(question) {
        if (question.header === "Squad: stage" && !project.exists("note.txt")) {
          expect(project.exists("b.txt")).toBe(false);
          project.write("note.txt", "mine\n");
          project.write("shared.txt", numbered({ 2: "a", 19: "mine" }));
        }
        return signAll(question);
      },
      script: {
        ...twoJobs,
        architect: planner(planOf([stage("a"), stage("b")])),
        async developer(agent) {
          dirs.push(agent.dir);
          refused ||= await (await project.session()).say("start the other");
          // A command may not write over a save that its author has not seen.
          await agent.call("read", { filePath: "shared.txt" });
          await sh(agent, `perl -pi -e 's/^line ${dirs.length * 2}$/${stageOf(agent)}/' shared.txt`);
          await developer(agent);
        },
      },
    });
    expect(await session.say("start")).toContain("Job greet: done");
    expect(refused).toContain("another job is running");
    expect(dirs).toEqual([project.dir, project.dir]);
    expect(asked(project, "design")[0]).toContain("whatever is saved there during an assignment counts as the job's");
    expect(asked(project, "acceptance")[0]).toContain("Changed 3 files (+4 -2): a.txt, b.txt, shared.txt");
    expect(project.read("shared.txt")).toBe(numbered({ 2: "a", 4: "b", 19: "mine" }));
    expect((await cli(project, "path", "greet")).stdout).toBe(`${project.dir}\n`);
    await cli(project, "undo", "greet", "--yes");
    expect(project.read("shared.txt")).toBe(numbered({ 19: "mine" }));
    expect(["a.txt", "b.txt", "note.txt"].filter(project.exists)).toEqual(["note.txt"]);
    await until(() => workspacesOf(project).length === 0);
  });

  test("is offered, before anything is written, where a check is red in the copy and green in the folder", async () => {
    const { project, session } = await openSquad({
      plan: planOf([stage("a")], ["sh at-home.sh"]),
      onQuestion(question) {
        if (question.header !== "Squad: escalation") return signAll(question);
        expect(chats(project, "developer")).toEqual([]);
        return "Work in my folder";
      },
    });
    commit(project, { "at-home.sh": `test "$(pwd)" = "${project.dir}"\n` });

    expect(await session.say("start")).toContain("Job greet: done");
    expect(asked(project, "escalation")).toEqual([expect.stringContaining("green in your folder: sh at-home.sh")]);
    expect(asked(project, "acceptance")[0]).toMatch(/Checks passed: sh at-home\.sh[\s\S]*built in your folder/);
    expect(project.read("a.txt")).toBe("hello\n");
    await until(() => workspacesOf(project).length === 0);
  });
});
