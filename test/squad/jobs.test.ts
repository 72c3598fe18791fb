import { describe, expect, test, vi } from "vitest";
import { Repository } from "../../src/workspace/repository.ts";
import {
  approve,
  assignmentOf,
  developer,
  done,
  follow,
  inTurn,
  lead,
  planner,
  planOf,
  REQUEST,
  reject,
  rejectsOnce,
  stage,
  stageOf,
  write,
} from "../actors.ts";
import { textOf, until } from "../harness/index.ts";
import { answering, chats, eventsOf, openSquad, questionOf, runJob } from "../host/job.ts";

describe.concurrent("a job", () => {
  test("rework returns to its author, and each review is fresh and never sees the author's words", async () => {
    const briefs: string[] = [];
    const { project } = await runJob({
      script: {
        developer: async (agent) => {
          briefs.push(agent.prompt);
          await write(agent, "a.txt", `hello ${briefs.length}\n`);
          await done(agent, "Trust me, it is perfect.");
        },
        reviewer: rejectsOnce("stage review a"),
      },
    });
    const reviews = chats(project, "reviewer");
    const last = reviews.at(-1)?.body.messages.map(textOf).join("\n");

    expect(new Set(chats(project, "developer").map(({ session }) => session)).size).toBe(1);
    expect(briefs[1]).toContain("It is rude.");
    // A job of one stage has no separate final review.
    expect(new Set(reviews.map(({ session }) => session)).size).toBe(3);
    expect(last).toMatch(/R1: greet\(\) says hello[\s\S]*\+hello 2[\s\S]*It is rude/);
    expect(last).not.toContain("Trust me");
  });

  test("independent stages write at once, and none is lost when they are approved together", async ({
    onTestFinished,
  }) => {
    const writing = new Set();
    let isMerging = false;
    const { project, session } = await openSquad({
      plan: planOf([stage("a"), stage("b"), stage("c")].map((one) => ({ ...one, checks: [] }))),
      script: {
        developer: async (agent) => {
          writing.add(agent.dir);
          await until(() => writing.size === 3, "all three developers");
          if (stageOf(agent) === "b") await write(agent, "more.txt", "from b\n");
          return developer(agent);
        },
        reviewer: async (agent) => {
          if (/^stage review [ab]/.test(assignmentOf(agent))) await until(() => isMerging, "the merge of c");
          return approve(agent);
        },
      },
    });
    // The last stage's merge lasts until those before it are ready for theirs.
    const { merge } = Repository.prototype;
    const slow = vi.spyOn(Repository.prototype, "merge").mockImplementation(async function (this: Repository, ...args) {
      if (this.dirs.dir === project.dir) {
        isMerging = true;
        await until(() => eventsOf(project, "assignment_ended").length >= 8, "all three reviews to end");
      }
      return merge.apply(this, args);
    });
    onTestFinished(() => slow.mockRestore());
    expect(await session.say("start")).toContain("done");
    expect(["a.txt", "b.txt", "c.txt", "more.txt"].filter((path) => !project.exists(path))).toEqual([]);
    expect(eventsOf(project, "changes_measured").find(({ piece }) => piece === "b").changes.unclaimed).toEqual([
      "more.txt",
    ]);
  });

  test("typed text is a change request at each gate, and a stage can have a gate too", async () => {
    const briefs: string[] = [];
    const noting = (actor) => (agent) => {
      briefs.push(agent.prompt);
      return actor(agent);
    };
    const { project, said } = await runJob({
      settings: { gates: { delivery_stage_approval: true } },
      onQuestion: answering({
        requirements: ["Also in French"],
        design: ["No classes"],
        stage: ["Shorter"],
        acceptance: ["Add a dot"],
      }),
      script: {
        orchestrator: async (agent) => {
          expect(await lead()(agent)).toContain("Also in French");
          return follow(
            agent,
            await agent.call("squad_start", { ...REQUEST, requirements: ["R1: greet() says bonjour"] }),
          );
        },
        architect: noting(planner(planOf([stage("a")]))),
        developer: noting(developer),
      },
    });
    expect(said).toContain("done");
    expect(project.read(".boards/greet/requirements.md")).toContain("**R1** greet() says bonjour");
    expect(briefs.map((brief) => brief.split("\n")[0].slice(12))).toEqual([
      "design",
      "design",
      "stage a",
      "stage a",
      "acceptance fix",
    ]);
    expect(briefs[0]).not.toContain("Also in French");
    expect(briefs[1]).toContain("No classes");
    expect(questionOf(project, "design").question).toContain("UNCHANGED");
    expect(briefs[3]).toContain("Shorter");
    expect(briefs[4]).toContain("Add a dot");
  });

  test("failed rounds escalate, and an overrule is listed at acceptance", async () => {
    const { project, board } = await runJob({
      settings: { review: { max_iterations: 2 } },
      onQuestion: answering({ escalation: ["Keep trying", "Overrule"] }),
      script: { reviewer: (agent) => (assignmentOf(agent) === "design review" ? approve(agent) : reject(agent)) },
    });
    expect(questionOf(project, "escalation").options).toEqual([
      "Not now",
      "Keep trying",
      "Revise plan",
      "Overrule",
      "Cancel job",
    ]);
    expect(eventsOf(project, "work_reported")).toHaveLength(4);
    expect(questionOf(project, "acceptance").question).toMatch(
      /LEFT UNMET:\n {2}R1 greet[\s\S]*Overruled by you:[\s\S]*It is rude/,
    );
    expect(board).toContain("Overruled by the human");
  });

  test("a revised plan keeps the approved stages that it leaves alone", async () => {
    const [a, b] = [stage("a"), stage("b", { after: ["a"] })];
    let revising = "";
    const { project, said } = await runJob({
      onQuestion: answering({ escalation: ["Revise plan"] }),
      script: {
        architect: inTurn(planner(planOf([a, b])), (agent) => {
          revising = agent.prompt;
          return planner(planOf([a, stage("c")]))(agent);
        }),
        developer: (agent) =>
          stageOf(agent) === "b"
            ? agent.call("squad_report", { status: "blocked", summary: "Which database?" })
            : developer(agent),
      },
    });
    expect(questionOf(project, "escalation").question).toContain("Which database?");
    expect(revising).toMatch(/Which database\?[\s\S]*\+hello/);
    expect(questionOf(project, "design").question).toMatch(/NEW c[\s\S]*Stay approved: a\nDropped.*: b/);
    expect(eventsOf(project, "work_reported").map(({ piece }) => piece)).toEqual(["a", "c"]);
    expect(said).toContain("done");
  });

  test("a bad plan is refused with all its faults", async () => {
    let refusal = "";
    await runJob({
      onQuestion: answering({ design: ["Not now"] }),
      script: {
        architect: async (agent) => {
          refusal = await agent.call("squad_plan", planOf([stage("a", { requirements: [], after: ["a"] })]));
          expect(await agent.call("squad_plan", { design: "x" })).toContain("no stage covers R1");
          expect(await agent.call("squad_plan", { design: "x", steps: [stage("a")] })).toMatch(/stages/);
          await planner(planOf([stage("a")]))(agent);
        },
      },
    });
    expect(refusal).toMatch(/no stage covers R1.*cycle/);
  });

  test("a check that was red before the job and names no tests can only be overruled", async () => {
    const { project, said } = await runJob({
      settings: { checks: ["echo old breakage; exit 1"] },
      onQuestion: answering({ acceptance: ["Overrule"] }),
    });
    expect(said).toContain("done, with 1 red check");
    expect(questionOf(project, "acceptance").options).not.toContain("Approve");
    expect(questionOf(project, "acceptance").question).toContain("also red before the job: old breakage");
    expect(JSON.stringify(chats(project, "reviewer").at(-1)?.body)).toContain("before the job");
  });

  test.for([
    [["developer", "reviewer"], "done", "design", "one stage over the whole tree"],
    [["architect", "developer"], "done", "acceptance", "Nothing was reviewed"],
    [["architect", "reviewer"], "ended at the signed design", "design", "the job ends with this signature"],
  ] as const)("with only %j", async ([active_agents, end, gate, text]) => {
    const { project, said } = await runJob({ settings: { active_agents } });
    expect(said).toContain(end);
    expect(questionOf(project, gate).question).toContain(text);
  });

  test("an orchestrator that does not amend the requirements leaves the human a way on", async () => {
    const { project, session } = await runJob({ onQuestion: answering({ requirements: ["cancel", "Cancel job"] }) });
    expect(await session.say("go on")).toContain("cancelled");
    expect(questionOf(project, "requirements").question).toMatch(/UNCHANGED.*\n {2}cancel/);
  });

  test("cancelling leaves the folder alone, and says how to get the work", async () => {
    const { project, said } = await runJob({ quick: true, onQuestion: answering({ acceptance: ["Cancel job"] }) });
    expect(said).toMatch(/cancelled[\s\S]*opencode-squad apply/);
    expect(project.git("status", "--porcelain")).toBe("?? .boards/");
  });
});
