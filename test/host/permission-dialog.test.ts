import { expect, test } from "vitest";
import { bash } from "../actors.ts";
import { hostVersion } from "../harness/index.ts";
import { delegate, openSquad } from "./job.ts";

test.runIf(hostVersion === 1)(
  "the stored call, which the dialog shows, says who asks and why; its title afterwards does not",
  async () => {
    let shown = "";
    const { project, session } = await openSquad({
      script: { orchestrator: (agent) => delegate(agent, "developer"), developer: (agent) => bash(agent, "git stash") },
      async onPermission() {
        shown = (await storedCall()).input.command;
        return "once";
      },
    });
    async function storedCall() {
      const [child] = await session.children();
      const messages = await project.http("GET", `/session/${child.id}/message`);
      return messages.flatMap(({ parts }) => parts).find(({ tool }) => tool === "bash").state;
    }
    await session.say("Put it aside.");
    expect(shown).toMatch(/May the developer go ahead with git stash\?.*\ngit stash$/);
    expect((await storedCall()).title).toBe("git stash");
  },
);
