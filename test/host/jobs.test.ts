import { describe, expect, test } from "vitest";
import { developer, follow, JOURNAL, planOf, REQUEST, rejectsOnce, stage, stageOf } from "../actors.ts";
import { textOf, until } from "../harness/index.ts";
import { answering, chats, costOf, eventsOf, openSquad, questionOf, runJob } from "./job.ts";

describe.concurrent("a job", () => {
  test("goes through four phases and three signatures in seven calls of the lead", async () => {
    const plan = planOf([stage("a"), stage("b"), stage("c", { after: ["a", "b"] })], ["true"]);
    const { project, said, board, session } = await runJob({
      plan,
      script: { reviewer: rejectsOnce("stage review b") },
    });

    expect(said).toMatch(/Job greet: done[\s\S]*Next: tell the user$/);
    expect(project.questions.map(({ header }) => header)).toEqual([
      "Squad: requirements",
      "Squad: design",
      "Squad: acceptance",
    ]);
    expect(project.questions[0].options).toEqual(["Not now", "Approve", "Cancel job"]);
    expect(questionOf(project, "design").question).toContain("test -f c.txt");
    expect(chats(project, "orchestrator")).toHaveLength(7);
    const course = eventsOf(project).map(({ type, piece }) => `${type} ${piece}`);
    expect(course.filter((event) => /^stage_(started|merged)/.test(event))).toEqual([
      ...["stage_started a", "stage_started b"],
      ...Array(2).fill(expect.stringMatching(/^stage_merged [ab]/)),
      ...["stage_started c", "stage_merged c"],
    ]);
    expect(course.filter((event) => event === "work_reported b")).toHaveLength(2);
    expect(board).toContain("s0 --> s2");
    expect(board).toMatch(/\*\*R1\*\* greet\(\) says hello \| a, b, c \| true \| met \| reviewer/);
    expect(board).toContain("It is rude.");
    expect(board.match(/\| Approve \|/g)).toHaveLength(3);
    expect(project.read(JOURNAL) + board).not.toContain(project.dir);
    expect(project.git("status", "--porcelain").split("\n")).toEqual([
      "?? .boards/",
      "?? a.txt",
      "?? b.txt",
      "?? c.txt",
    ]);
    expect(await session.children()).toHaveLength(10);

    expect(board).toContain(costOf(project));
    await until(
      () => /delegation.*role=developer.*model=scripted\/main.*session=ses_.*outcome=finished/.test(project.log()),
      "the log",
    );

    const requests = project.requests.length;
    await session.command("squad");
    expect(await session.transcript()).toMatch(/^greet: done, \$/m);
    expect(project.requests).toHaveLength(requests);
  });

  test("a message from the user ends the run once the running assignment has ended", async () => {
    const briefs: string[] = [];
    const { session } = await openSquad({
      plan: planOf([stage("a", { checks: [] }), stage("b", { after: ["a"], checks: [] })]),
      script: {
        orchestrator: async (agent) => {
          let result = await agent.call("squad_start", REQUEST);
          while (!result.includes("user has written"))
            result = await agent.call(/Next: call (\w+)/.exec(result)?.[1] ?? "", { questions: [] });
          return follow(agent, await agent.call("squad_run", { note: agent.prompt }));
        },
        developer: async (agent) => {
          briefs.push(agent.prompt);
          if (stageOf(agent) === "b") return agent.hang();
          void session.say("Use capitals");
          await until(async () => (await session.transcript()).includes("Use capitals"), "the message");
          return developer(agent);
        },
      },
    });
    session.say("start").catch(() => {});
    expect(await until(() => briefs[1], "the second stage", 60_000)).toContain("Use capitals");
  });

  test("after a compaction the orchestrator is told its job and its next step", async () => {
    const { project, session } = await runJob({ onQuestion: answering({ requirements: ["Not now"] }) });
    await session.compact();
    project.script.orchestrator = (agent) => agent.request.messages.map(textOf).join("\n");
    expect(await session.say("Where were we?")).toMatch(
      /Job greet: waits for you: sign the requirements.\nNext: call question/,
    );
  });
});
