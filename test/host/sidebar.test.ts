import { describe, expect, test } from "vitest";
import { developer, planOf, squad, stage } from "../actors.ts";
import { startBoard } from "../board.ts";
import { runCli } from "../cli.ts";
import { hasTmux, openTui, until } from "../harness/index.ts";

describe.skipIf(!hasTmux)("the sidebar", () => {
  test("comes with the install, is empty at first, and follows a job, its teammates and the intent", async (context) => {
    let mayWrite = false;
    const tui = await openTui({
      columns: 150,
      rows: 50,
      plugin: false,
      prepare: (cwd, { env }) => runCli(["install", "--project", "--yes"], { cwd, env }),
      config: { default_agent: "orchestrator", permission: { teammate: "allow" } },
      settings: { teammates: { max_depth: 2 } },
      script: { orchestrator: () => "Nothing to do." },
    });
    await tui.submit("hello");
    expect(await tui.waitFor(/Context[\s\S]*Nothing to do|Nothing to do[\s\S]*tokens/)).not.toMatch(/Squad|Agents/);

    tui.script = squad(
      {
        async developer(agent) {
          await until(() => mayWrite);
          await developer(agent);
        },
      },
      planOf([stage("a"), stage("a-name-too-long-for-its-row-b", { after: ["a"] })]),
    );
    await tui.submit("start");
    for (const gate of ["requirements", "design"]) {
      await tui.waitFor(new RegExp(`▲ Needs you: sign the ${gate}[\\s\\S]*Type your own answer`));
      await tui.waitFor(`Greet: sign the ${gate}`);
      tui.keys("2");
    }
    const working = await tui.waitFor(/a +round 1, writing[\s\S]*└ developer a +running/);
    expect(working).toMatch(/stages phase +running[\s\S]*b +round 1, waiting[\s\S]*\$[\d.]+ of it by children/);
    expect(working).not.toContain("Needs you");
    expect(working.match(/Squad job/g)).toHaveLength(1);
    mayWrite = true;
    await tui.waitFor(/Needs you: sign the acceptance[\s\S]*b +round 1, approved[\s\S]*Type your own answer/);
    await tui.waitFor(/Greet: sign the acceptance[\s\S]*Changed 2 files \(\+2 -0\): .*a\.txt[\s\S]*Try it in/);
    expect(tui.exists("a.txt")).toBe(false);
    // Signed on the board, so that the open question has to close by itself.
    const board = await startBoard(tui);
    context.onTestFinished(board.stop);
    const decision = board.address.replace("/?", "/api/jobs/greet/decision?");
    const { hash } = (await (await fetch(decision)).json()) as { hash: string };
    await fetch(decision, { method: "POST", body: JSON.stringify({ hash, answer: "Approve" }) });
    // opencode 2 is idle for a moment before it goes on with the decision, so the lead's last words come first.
    await tui.waitFor("Next: tell the user");
    await tui.waitFor(/Greet +done[\s\S]*orchestrator +idle/);
    expect(tui.read("a.txt")).toBe("hello\n");

    tui.script = {
      async orchestrator(agent) {
        await agent.call("update_intent", { steps: [{ text: "Ask around", status: "active" }] });
        await agent.call("teammate", { op: "spawn", name: "outer", prompt: "Delegate." });
        await agent.hang();
      },
      async developer(agent) {
        if (agent.prompt.includes('"outer"'))
          await agent.call("teammate", { op: "spawn", name: "inner", prompt: "Work." });
        await agent.hang();
      },
    };
    await tui.submit("delegate");
    const screen = await tui.waitFor(/Intent *\n.*● Ask around[\s\S]*└ outer +running.*\n.*└ inner +running/);
    const columnOf = (name: string) =>
      screen
        .split("\n")
        .find((line) => line.includes(name))
        ?.indexOf(name) ?? 0;
    expect(columnOf("└ inner") - columnOf("└ outer")).toBe(2);
  });
});
