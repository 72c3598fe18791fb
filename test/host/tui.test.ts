import { describe, expect, test } from "vitest";
import { lead, planOf, squad, stage } from "../actors.ts";
import { hasTmux, hostVersion, openTui } from "../harness/index.ts";

describe.skipIf(!hasTmux)("in the TUI", () => {
  test("the orchestrator is a key away and stays chosen after /squad, and a long gate fits 80 by 24 with its choices", async () => {
    const requirements = Array.from({ length: 20 }, (_, index) => `Behaviour ${index} ${"works well ".repeat(9)}`);
    const stages = requirements.map((_, index) => stage(`part-${index}`, { requirements: [`R${index + 1}`] }));
    const tui = await openTui({
      columns: 80,
      rows: 24,
      script: squad({ orchestrator: lead({ title: "Long", requirements }) }, planOf(stages)),
    });
    tui.keys(...(hostVersion === 1 ? ["Tab"] : ["BTab", "BTab"]));
    await tui.waitFor("Orchestrator");
    await tui.submit("/squad ");
    await tui.waitFor("No jobs here yet");
    await tui.submit("start");

    for (const gate of ["requirements", "design"]) {
      const screen = await tui.waitFor(new RegExp(`Long: sign the ${gate}[\\s\\S]*Type your own answer`));
      expect(screen).toMatch(
        new RegExp(`CUT TO FIT[\\s\\S]*${gate}\\.md[\\s\\S]*Not now[\\s\\S]*Approve[\\s\\S]*Cancel job`),
      );
      tui.keys("2");
    }
    await tui.waitFor(hostVersion === 1 ? /stage part-\d+ \(developer, round 1\)/ : /squad_run[\s\S]*\d subagent/);
  });
});
