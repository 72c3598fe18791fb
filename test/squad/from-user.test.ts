import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lead, takeOver } from "../actors.ts";
import type { Project } from "../harness/index.ts";
import { answering, chats, delegate, openSquad, questionOf, tryAs } from "../host/job.ts";
import { PICTURE } from "../picture.ts";

const sent = (project: Project, role: string) => JSON.stringify(chats(project, role).at(-1)?.body.messages);
const seeing = { model: "scripted/seeing" };

describe.concurrent("what the user brings", () => {
  test("outlives a takeover; the words reach the architect, and the attachments every role", async () => {
    const { project, session } = await openSquad({
      config: seeing,
      files: { "spec.md": "Greet in Welsh.\n", ".env": "DB_PASSWORD=hunter2-hunter2\n" },
      onQuestion: answering({ requirements: ["Not now"] }),
    });
    const spec = {
      name: "spec.md",
      mime: "text/plain",
      path: join(project.dir, "spec.md"),
      data: btoa("Greet in Welsh."),
    };
    await session.say("start, and make it cheerful. Log in with hunter2-hunter2", { files: [PICTURE, spec] });
    project.script.orchestrator = takeOver;
    expect(await (await project.session()).say("take it, and keep it short")).toContain("done");
    expect(sent(project, "architect")).toMatch(/requirements outrank them.*make it cheerful.*keep it short/);
    expect(sent(project, "architect")).not.toContain("hunter2");
    for (const role of ["architect", "developer", "reviewer"]) {
      expect(sent(project, role)).toContain(PICTURE.data);
      expect(sent(project, role)).toContain("Greet in Welsh.");
      expect(sent(project, role)).not.toContain("cannot see");
    }
    expect(sent(project, "developer")).not.toContain("cheerful");
    expect(project.git("grep", "--untracked", "-l", "-e", "cheerful", "-e", "Greet in Welsh")).toBe("spec.md");
  });

  test("without an architect the developer has the words, and each job only its own", async () => {
    const { project, session } = await openSquad({
      settings: { active_agents: ["developer", "reviewer"] },
      onQuestion: answering({ requirements: ["Not now"] }),
    });
    await session.say("start the first");
    project.script.orchestrator = lead({ title: "Wave", requirements: ["It waves"], separate: true });
    await session.say("start the second");
    expect(sent(project, "developer")).toContain("start the second");
    expect(sent(project, "developer")).not.toContain("start the first");
  });

  test("a model that cannot see a picture is told so, and so is the user", async () => {
    const { project, session } = await openSquad();
    await session.say("start", { files: [PICTURE] });
    expect(sent(project, "developer")).toContain("Your model cannot see the attached image");
    expect(questionOf(project, "design").question).toContain("The architect's model, scripted/main, cannot see");
  });

  test("a delegated child gets a picture from before the orchestrator asked back, and gets it once", async () => {
    const { project, session } = await openSquad({
      config: seeing,
      script: { orchestrator: () => "Which button?", developer: () => "Done." },
    });
    await session.say("Fix this.", { files: [PICTURE] });
    project.script.orchestrator = async (agent) => {
      await delegate(agent, "developer");
      await delegate(agent, "developer", { task_id: (await session.children())[0].id });
    };
    await session.say("The red one.");
    expect(sent(project, "developer").split(PICTURE.data)).toHaveLength(2);
    expect(sent(project, "developer")).toContain("The red one.");
  });
});

test("a role's slips of form in the host's own tools are taken for what they mean", async () => {
  const { result, project } = await tryAs(
    "orchestrator",
    async (agent) => [
      await delegate(agent, "Explorer"),
      await delegate(agent, "@explorer", { task_id: "task-1" }),
      await delegate(agent, "explorer", { task_id: "ses_madeup" }),
      await delegate(agent, "explorer", { task_id: "", model: "", background: null, command: "", description: null }),
      await agent.call("question", {
        questions: JSON.stringify([{ question: "Which?", options: ["Found", { label: "Lost" }], multiple: null }]),
      }),
    ],
    { script: { explorer: () => "Found." }, onQuestion: () => "Found" },
  );
  expect(result).toEqual(Array(5).fill(expect.stringContaining("Found")));
  expect(project.questions).toMatchObject([{ header: "Which?", options: ["Found", "Lost"] }]);
});
