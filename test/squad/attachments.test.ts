import { expect, test } from "vitest";
import { answering, chats, openSquad, questionOf } from "../host/job.ts";

test("the user is told of an attached text that is cut, and of no other", async () => {
  const { project, session } = await openSquad({ onQuestion: answering({ design: ["Not now"] }) });
  const attach = (name: string, text: string) => ({
    name,
    mime: "text/plain",
    data: Buffer.from(text).toString("base64"),
  });
  await session.say("start", { files: [attach("long.md", "a line\n".repeat(2000)), attach("short.md", "And so on…")] });
  const { question } = questionOf(project, "design");
  expect(question).toContain("first 12,000 characters of the attached long.md");
  expect(question).not.toContain("short.md");
  expect(JSON.stringify(chats(project, "architect")[0].body).match(/only its start/g)).toHaveLength(1);
});
