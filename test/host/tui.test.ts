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
    await tui.waitFor(/stage part-\d+ \(developer, round 1\)/);
  });

  test("a larger terminal shows the whole of a gate that 80 by 24 would cut, and Esc takes a toast of progress away", async () => {
    const requirements = Array.from({ length: 20 }, (_, index) => `Behaviour ${index} works well`);
    const tui = await openTui({
      columns: 110,
      rows: 60,
      config: { default_agent: "orchestrator" },
      script: { orchestrator: lead({ title: "Long", requirements }), architect: (agent) => agent.hang() },
    });
    await tui.submit("start");
    const screen = await tui.waitFor(/Long: sign the requirements[\s\S]*Type your own answer/);
    expect(screen).toContain("R20 Behaviour 19");
    expect(screen).not.toContain("CUT TO FIT");

    // Only opencode 2 shows progress in a toast.
    if (hostVersion === 1) return;
    tui.keys("2");
    await tui.waitFor(/design phase[\s\S]*esc interrupt/);
    tui.keys("Escape");
    await tui.waitFor("again to interrupt");
    tui.keys("Escape");
    await tui.waitFor(/^(?![\s\S]*design phase)[\s\S]*interrupted/, 2500);
  });
});
