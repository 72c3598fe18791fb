import { describe, expect, test } from "vitest";
import { cliIn, eventsOf, openSquad } from "./job.ts";

const refusal = (words: string) => ({ code: 1, text: expect.stringContaining(words) });

describe.concurrent("the command line", () => {
  test("signs a headless job from start to end", async () => {
    const { project } = await openSquad({ ownHost: true, files: { "sub/keep": "" } });
    const cli = cliIn(project, "sub");
    await project.run(["--agent", "orchestrator", "start"]);
    expect(JSON.parse((await cli("status --json")).stdout)).toMatchObject([{ id: "greet", state: "waiting" }]);
    const hash = /Hash: (\w+)/.exec((await cli("sign")).stdout)?.[1];

    for (const [line, input] of [
      [`sign --answer Approve --hash ${hash}`],
      ["sign", "approve\n"],
      ["sign greet --answer 2"],
    ]) {
      const { code, text } = await cli(line, { input });
      expect(code, text).toBe(0);
      const next = /To continue: opencode run (.*) "go on"/.exec(text)?.[1];
      if (next) await project.run([...next.split(" "), "go on"]);
    }
    expect((await cli("status")).stdout).toMatch(/^greet: done/);
    expect(project.read("a.txt")).toBe("hello\n");
    expect(eventsOf(project, "decision_made").map(({ via }) => via)).toEqual(["cli", "cli", "cli"]);
    expect(await cli("sign --answer Approve")).toMatchObject(refusal("No decision is due"));
  });
});
