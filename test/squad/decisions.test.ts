import { describe, expect, test } from "vitest";
import { approve, assignmentOf, bash, follow, inTurn, planOf, REQUEST, stage } from "../actors.ts";
import type { Actor } from "../harness/index.ts";
import { answering, chats, eventsOf, questionOf, runJob } from "../host/job.ts";
import { asked, cli, NO_PROOF, running } from "./user.ts";

const QUESTION = "Show me the diff first. Why did a.txt change?";
const settings = NO_PROOF;

/** Answers typed text with one call of its own, and goes on. */
const leadWho =
  (tool: string, args: object, heard: string[] = []): Actor =>
  async (agent) => {
    heard.push(await follow(agent, await agent.call("squad_start", REQUEST)));
    return follow(agent, await agent.call(tool, args));
  };

describe.concurrent("text typed at a decision", () => {
  test.for([QUESTION, "Looks good, approve"])(
    "as %j goes to the orchestrator with the diff, and costs no round",
    async (typed) => {
      const heard: string[] = [];
      const { project } = await runJob({
        settings,
        onQuestion: answering({ acceptance: [typed] }),
        script: { orchestrator: leadWho("question", { questions: [] }, heard) },
      });
      expect(heard[0]).toMatch(new RegExp(`Nothing is decided.*${typed}.*\\+hello`, "s"));
      expect(asked(project, "acceptance")[1]).toContain("NOTHING WAS CHANGED");
      expect(eventsOf(project, "decision_made").map(({ choice }) => choice)).toEqual(["approve", "approve", "approve"]);
      expect(eventsOf(project, "work_reported")).toHaveLength(1);
    },
  );

  test("is passed on word for word, and the orchestrator's note signs nothing", async () => {
    const briefs: string[] = [];
    const { project } = await runJob({
      settings,
      onQuestion: answering({ acceptance: ["Could it  be louder?", "Not now"] }),
      script: {
        orchestrator: leadWho("squad_run", { note: "Approve" }),
        developer: running(
          { "stage a": "echo a > a.txt; echo b > b.txt", "acceptance fix": "echo A >> a.txt" },
          briefs,
        ),
      },
    });
    expect(briefs[1]).toMatch(/Wrote it.*- test -f a.txt.*On acceptance: Could it {2}be louder\?.*\+\+\+ b\/b.txt/s);
    expect(briefs[1]).not.toContain("Approve");
    expect(asked(project, "acceptance")[1]).toContain(
      "Changed 2 files (+3 -0): a.txt, b.txt\nSince you last looked: 1 file (+1 -0): a.txt",
    );
    expect(project.exists("a.txt")).toBe(false);
  });

  test("never raises the cost limit", async () => {
    const { project, said } = await runJob({
      settings: { limits: { job_usd: 0.001 } },
      onQuestion: answering({ budget: ["Stop, this is too expensive"] }),
    });
    expect(said).toContain("Only Keep trying raises the cost limit");
    expect((await cli(project, "sign", "--answer", "go on")).code).toBe(1);
    expect(eventsOf(project, "decision_made").map(({ kind }) => kind)).toEqual(["requirements"]);
  });
});

test("each role is told what it needs, and the reviewer only the answers meant for it", async () => {
  const briefs: Record<string, string[]> = {};
  const noting =
    (actor: Actor): Actor =>
    (agent) => {
      briefs[assignmentOf(agent)] = [...(briefs[assignmentOf(agent)] ?? []), agent.prompt];
      return actor(agent);
    };
  const reporting =
    (command: string, report: object): Actor =>
    async (agent) => {
      await bash(agent, command);
      await agent.call("squad_report", { status: "done", ...report });
    };
  const finding = { dimension: "user_value", where: "a.txt:1", problem: 'It prints "a  b".' };
  const design = "Greets.\n\n## Names\n\n```ts\ngreet(names: Array<string>): void\n```\nCall `greet<T>()`.";
  const { project, said, board } = await runJob({
    settings,
    config: { permission: { read: { "b.txt": "deny" } } },
    files: { "a.txt": "old a\n", "b.txt": "old b\n", ".env": "COLOR=red\n" },
    plan: { ...planOf([stage("a", { files: ["a.txt", ".env"] }), stage("b", { after: ["a"] })], ["true"]), design },
    script: {
      developer: noting(
        inTurn(
          reporting("echo a >> a.txt", { summary: "A splendid greeting.", howToTry: "cat a.txt" }),
          reporting("true", { summary: "Left as it was.", forReviewer: "Two spaces are required." }),
          reporting("echo c > c.txt", { summary: "Wrote c." }),
        ),
      ),
      reviewer: noting(
        inTurn(approve, (agent) => agent.call("squad_verdict", { verdict: "reject", findings: [finding] }), approve),
      ),
    },
  });
  expect(briefs["stage a"][0]).toMatch(/Checks of the whole project\n- true.*a\.txt\n```\n1: old a\n/s);
  expect(briefs["stage a"][1]).toContain('It prints "a  b".');
  expect(briefs["stage b"][0]).toMatch(/Stage a \(a\.txt\), in its developer's words: A splendid/);
  expect(briefs["stage review a"][1]).toMatch(/author's claims.*\n- Two spaces are required.*1: old a\n2: a/s);
  expect(JSON.stringify(chats(project, "reviewer"))).not.toMatch(/splendid|Left as it was/);
  expect(JSON.stringify(briefs)).not.toMatch(/COLOR|old b/);

  expect(questionOf(project, "design").question).toContain("  ## Names\n  greet(names: Array<string>): void\n");
  expect(project.read(".boards/greet/design.md")).toContain(design);
  expect(questionOf(project, "acceptance").question).toMatch(/a: cat a.txt\n {2}b: Wrote c\./);
  expect(board).toContain(/Cost: (\$[\d.]+\d)/.exec(said)?.[1]);
  expect(project.read(".boards/.ignore")).toBe("*\n");
});
