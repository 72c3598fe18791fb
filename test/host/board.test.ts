import { describe, expect, test } from "vitest";
import { MARKUP, openBoard } from "../board.ts";
import { hostVersion } from "../harness/index.ts";
import { chromiumPath } from "../programs.ts";
import { openSquad } from "./job.ts";

describe.skipIf(!chromiumPath).concurrent("the board in Chromium", () => {
  // The board reads only the state folder, so one host will do.
  test.runIf(hostVersion === 2)(
    "stops a teammate once that is confirmed, opens its conversation, and stays live without a host",
    async (context) => {
      const { project, session } = await openSquad({
        ownHost: true,
        onPermission: () => "always",
        script: {
          async orchestrator(agent) {
            for (const name of ["api", "docs"])
              await agent.call("teammate", { op: "spawn", name, prompt: `Write the ${name}. ${MARKUP}` });
          },
          developer: (agent) => agent.hang(),
        },
      });
      const { page, see, faults, stop } = await openBoard(project, context);
      await page.getByRole("link", { name: "Agents" }).click();
      await see("No agent has worked here yet");
      await session.say("go");
      const stateIs = (name: string, state: string) =>
        page
          .locator(".agent", { hasText: `Write the ${name}` })
          .getByText(state, { exact: true })
          .waitFor();

      await page.getByRole("button", { name: "Stop docs" }).press("Enter");
      await page.keyboard.press("Enter");
      await page.getByRole("button", { name: "Stop api" }).click();
      await page.getByRole("button", { name: "Stop teammate" }).click();
      await stateIs("api", "stopped");
      await stateIs("docs", "running");
      expect(await page.evaluate("document.activeElement.textContent")).toMatch(/^api/);

      await project.kill();
      await stateIs("docs", "interrupted");
      await page.getByRole("link", { name: /^api/ }).click();
      await see('You are the teammate "api"');
      expect(await page.locator("img").count()).toBe(0);
      stop();
      await page.getByRole("alert").getByText("opencode-squad web").waitFor();
      expect(faults).toEqual([]);
    },
  );
});
