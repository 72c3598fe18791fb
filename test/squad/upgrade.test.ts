import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { developer, planOf, stage, stageOf } from "../actors.ts";
import { restore, SAID, STEPS } from "../format1/restore.ts";
import { answering, changesOf, openSquad, signAll } from "../host/job.ts";
import { asked, cli, numbered } from "./user.ts";

const PLAN = planOf([stage("a"), stage("b"), stage("c", { after: ["a", "b"] })], ["sh check.sh"]);

/** The stages that each capture has yet to write, where that is not all three. */
const TO_WRITE = {
  "checks-running": "c",
  "review-running": "c",
  "b-rejected": "bc",
  "escalation-due": "bc",
  "c-writing": "c",
  "acceptance-checks": "",
  "acceptance-due": "",
  "boards-aside": "aac",
};

/** The second has a check that fails on `.boards/`, which is not hidden from it any more, so stage a goes back twice. */
const ESCALATIONS = { "escalation-due": "Keep trying", "boards-aside": "Overrule" };

/** These go on only to the design gate, from where "design-due" goes to the end. */
const BEFORE_DESIGN = ["requirements-due", "design-writing", "design-review"];

describe.concurrent("what version 0.1.0 has stored", () => {
  test.for(STEPS)("at %s reads as it did, goes on, and what it wrote can be undone", async (step) => {
    const written: string[] = [];
    const { project, session } = await openSquad({
      files: { "shared.txt": numbered() },
      plan: PLAN,
      onQuestion: (question) => (question.header === "Squad: escalation" ? ESCALATIONS[step] : signAll(question)),
      script: {
        developer(agent) {
          written.push(stageOf(agent));
          return developer(agent);
        },
      },
    });
    const stateHome = join(project.env.XDG_STATE_HOME, "opencode-squad");
    restore(step, { dir: project.dir, stateHome, session: session.id });
    const [old] = SAID[step].status;
    const usersLine = project.read("shared.txt").includes("by the user") ? { 19: "line 19 by the user" } : {};

    const [status, diff] = await Promise.all([cli(project, "status", "--json"), cli(project, "diff", "--raw")]);
    // Nothing was written yet at that step, so the job goes on in a copy.
    const standing = step === "baseline-running" ? "copying the project" : old.standing;
    expect(JSON.parse(status.stdout)).toMatchObject([{ ...old, standing, session: session.id }]);
    expect(diff.stdout).toBe(SAID[step].diff);
    expect(changesOf(project)).toHaveLength(SAID[step].historyEntries);

    if (BEFORE_DESIGN.includes(step)) {
      project.onQuestion = answering({ design: ["Not now"] });
      await session.say("go on");
      expect(asked(project, "design")).toEqual([expect.stringContaining("sh check.sh")]);
      expect(written).toEqual([]);
      return;
    }
    if (old.state !== "done" && old.state !== "cancelled") {
      expect(await session.say("go on")).toContain("Job greet: done");
      expect(written.sort().join("")).toBe(TO_WRITE[step] ?? "abc");
      expect(asked(project, "acceptance")).toHaveLength(1);
      expect(["a.txt", "b.txt", "c.txt"].map(project.read)).toEqual(Array(3).fill("hello\n"));
    }
    expect((await cli(project, "undo", "--yes")).text).toContain("Undid job greet");
    expect(["a.txt", "b.txt", "c.txt"].filter(project.exists)).toEqual([]);
    expect(project.read("shared.txt")).toBe(numbered(usersLine));
  });
});
