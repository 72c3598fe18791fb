import { expect, test } from "vitest";
import { hostVersion, until } from "../harness/index.ts";
import { PICTURE } from "../picture.ts";
import { chats, delegate, openSquad } from "./job.ts";

test("a message that is taken back with /undo reaches no role, and one that /redo restores does", async () => {
  const { project, session } = await openSquad({
    config: { model: "scripted/seeing" },
    script: { orchestrator: () => "Noted.", explorer: () => "Found." },
  });
  await session.say("Keep this.", { files: [{ name: "kept.txt", mime: "text/plain", data: btoa("RESTORED") }] });
  await session.undo();
  await session.redo();
  await session.say("Wrong window.", { files: [PICTURE] });
  await session.undo();
  project.script.orchestrator = (agent) => delegate(agent, "explorer");
  await session.say("Look.", { files: [{ name: "new.txt", mime: "text/plain", data: btoa("AFTERWARDS") }] });
  const sent = JSON.stringify(chats(project, "explorer")[0].body);
  expect(sent).toMatch(/RESTORED.*AFTERWARDS/);
  expect(sent).not.toContain(PICTURE.data);
});

test("a task whose model fails after the user has written is still waited for", async () => {
  let hasWritten = false;
  const { project, session } = await openSquad({
    settings: { models: { explorer: ["scripted/other", "scripted/main"] } },
    script: {
      orchestrator: (agent) => (agent.prompt.includes("Hurry") ? "Yes." : delegate(agent, "explorer")),
      async explorer(agent) {
        if (agent.model === "main") return "Found by the fallback.";
        await until(() => hasWritten, "the user's message");
        const error = { code: "insufficient_quota", message: "You exceeded your current quota" };
        // With the usual 10 ms, the host's retry could overtake the squad's stop.
        return agent.fail(429, { error }, 5000);
      },
    },
  });
  const first = session.say("Look.");
  await until(() => chats(project, "explorer")[0], "the task");
  const second = session.say("Hurry.");
  await until(async () => hostVersion === 2 || (await session.transcript()).includes("Hurry."), "the message");
  hasWritten = true;
  await Promise.all([first, second]);
  expect(JSON.stringify(chats(project, "orchestrator")[1].body)).toContain("Found by the fallback.");
  expect(chats(project, "explorer").map(({ model }) => model)).toEqual(["other", "main"]);
});
