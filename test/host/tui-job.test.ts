import { expect, test } from "vitest";
import { developer, planOf, squad, stage } from "../actors.ts";
import { listSidebar } from "../board.ts";
import { hasTmux, openTui, until } from "../harness/index.ts";

test.skipIf(!hasTmux)("in the TUI, a job lands although the user edits, commits and switches branch", async () => {
  let userIsDone = false;
  const tui = await openTui({
    files: { "notes.txt": "one\n" },
    config: { default_agent: "orchestrator" },
    prepare: (_, workspace) => listSidebar(workspace),
    script: squad(
      { developer: (agent) => until(() => userIsDone, "the user").then(() => developer(agent)) },
      planOf([stage("a"), stage("b")]),
    ),
  });
  await tui.submit("start");
  for (const gate of ["requirements", "design"]) {
    await tui.waitFor(new RegExp(`sign the ${gate}\\.[\\s\\S]*Type your own answer`));
    tui.keys("2");
  }
  await tui.waitFor(/developer b +running/);
  tui.write("notes.txt", "two\n");
  tui.git("commit", "-qam", "Mine");
  tui.git("switch", "-qc", "side");
  tui.write("notes.txt", "three\n");
  userIsDone = true;

  const gate = await tui.waitFor(/sign the acceptance\.[\s\S]*Type your own answer/);
  expect(gate).toMatch(/Changed 2 files \(\+2 -0\): a.txt, b.txt[\s\S]*Try it in/);
  expect(tui.exists("a.txt")).toBe(false);
  tui.keys("2");
  await tui.waitFor("The work is in the folder");
  expect(tui.git("status", "--short", "--branch")).toBe("## side\n M notes.txt\n?? .boards/\n?? a.txt\n?? b.txt");
  expect(tui.read("notes.txt")).toBe("three\n");
});
