import { describe, expect, test } from "vitest";
import { approve, assignmentOf, inTurn, reject } from "../actors.ts";
import { delegate, eventsOf, questionOf, runJob, tryAs } from "../host/job.ts";

describe.concurrent("roles and settings", () => {
  test("a role that extends the reviewer has a veto", async () => {
    const vetoOnce = inTurn(reject, approve);
    const { project, said } = await runJob({
      files: { ".opencode/squad/security.md": "---\nextends: reviewer\n---\nLook for injection." },
      script: { security: (agent) => (assignmentOf(agent) === "design review" ? approve(agent) : vetoOnce(agent)) },
    });
    expect(eventsOf(project, "work_reported")).toHaveLength(2);
    expect(project.read(".boards/greet/security.md")).toContain("It is rude.");
    expect(said).toContain("done");
  });

  test("the stamp follows active_agents", async () => {
    const { result } = await tryAs("orchestrator", (agent) => delegate(agent, "explorer"), {
      settings: { active_agents: ["developer"] },
    });
    expect(result).toContain("Delegate to one of: developer.");
  });

  test("a reviewer that is misspelt in the settings holds jobs, and one whose file is broken is named at the gates", async () => {
    expect((await runJob({ settings: { active_agents: ["developer", "reviwer"] } })).said).toMatch(
      /\.squad\.json: active_agents names "reviwer"/,
    );
    const { project } = await runJob({
      files: { ".opencode/squad/security.md": "---\nextends: reviewer\nmodel: x\n---" },
    });
    expect(questionOf(project, "acceptance").question).toMatch(/ROLE FILES LEFT OUT.*\n.*security\.md/);
  });

  test("a broken settings file keeps the guards, names its line, and holds jobs until it is mended", async () => {
    const { project, session, said } = await runJob({ settings: '{\n  "checks": [],\n  "max_parallel": "many"\n}' });
    expect(said).toMatch(/\.squad\.json:3: max_parallel: .*expected number/);
    expect(project.exists(".boards")).toBe(false);
    project.write(".squad.json", '\uFEFF{\r\n  // mended\r\n  "max_parallel": 2,\r\n}');
    expect(await session.say("start")).toContain("done");
  });
});
