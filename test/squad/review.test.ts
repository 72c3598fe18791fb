import { describe, expect, test } from "vitest";
import { approval, approve, assignmentOf, bash, done, inTurn, lead, planOf, stage, write } from "../actors.ts";
import { MARKUP, openBoard } from "../board.ts";
import { treeOf } from "../cli.ts";
import { type Actor, until } from "../harness/index.ts";
import { answering, eventsOf, openSquad, stateOf } from "../host/job.ts";
import { chromiumPath } from "../programs.ts";

const KEY = "sk-0123456789abcdef";
const HEAD = 'const { test } = require("node:test");\nconst assert = require("assert");\n';
const TESTS = `${HEAD}const { total } = require("./total.js");
test("takes off", () => assert.equal(total(5, 2), 3));
test("takes nothing off", () => assert.equal(total(5, 0), 5));
`;
const FILLER = Array.from({ length: 12 }, (_, index) => `// remark ${index}\n`).join("");
const code = (body: string) => `${FILLER}exports.total = (price, off) => {\n${body}};\n`;
const BEFORE = code("  return price - off;\n");
const AFTER = code("  if (off > price) return 0;\n  if (off === 99) return 1;\n  return price - Number(off);\n");

const writing =
  (files: Record<string, string>, command = "true"): Actor =>
  async (agent) => {
    await bash(agent, command);
    for (const [path, text] of Object.entries(files)) await write(agent, path, text);
    await done(agent);
  };

describe.skipIf(!chromiumPath)("a review in Chromium", () => {
  test("shows proof and findings at their lines, gathers comments, and then shows what has changed", async (context) => {
    let brief = "";
    const { project, session } = await openSquad({
      onQuestion: answering({ acceptance: ["Not now", "Not now"] }),
      files: { "total.js": BEFORE, "old.test.js": TESTS },
      plan: planOf([stage("a", { files: ["*"], checks: ["node z.test.js"] })]),
      script: {
        orchestrator: lead({ title: "Greet", requirements: ["A total stops at zero"] }),
        developer: inTurn(
          writing(
            {
              "total.js": AFTER,
              "z.test.js": `${TESTS.replace('test("takes nothing', 'test.skip("takes nothing')}test("stops at zero", () => assert.equal(total(1, 2), 0));\n`,
              "data.txt": "row\n".repeat(600),
              "key.js": `exports.key = "${KEY}"; // ${MARKUP} \u202e\n`,
            },
            "mv old.test.js z.test.js",
          ),
          (agent) => {
            brief = agent.prompt;
            return writing({ "total.js": AFTER.replace("  if (off === 99) return 1;\n", "") })(agent);
          },
        ),
        reviewer: (agent) =>
          assignmentOf(agent) === "design review"
            ? approve(agent)
            : agent.call("squad_verdict", {
                ...approval(agent, "total.js:14 and `stops at zero`"),
                findings: [{ dimension: "user_value", where: "total.js:2", problem: `Stale. ${MARKUP}` }],
              }),
      },
    });
    await session.say("start");
    project.write(".squad.json", JSON.stringify({ providers: { own: { apiKey: KEY, disabled: true } } }));
    const { page, see, faults, address } = await openBoard(project, context);
    const stored = treeOf(stateOf(project));
    await page.setViewportSize({ width: 1366, height: 650 });
    await page.goto(`${address}#/jobs/greet`);
    const file = (name: string) => page.getByRole("article", { name });
    const below = (name: string, line: number) =>
      file(name).locator(`.line[data-line="${line}"] + .annotation`).innerText();
    const headers = () => page.locator(".file > header").allInnerTexts();
    const focusIsOn = (label: string) =>
      until(async () => (await page.evaluate("document.activeElement.ariaLabel")) === label, label);
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };

    await see("0 of 4 files seen");
    expect(await headers()).toEqual([
      expect.stringMatching(/^old.test.js → z.test.js.*renamed\s+a test was weakened/s),
      expect.stringMatching(/^total.js\s+\+3 −1\s+unnoticed\s+reviewer/),
      expect.stringMatching(/^key.js/),
      expect.stringMatching(/^data.txt\s+\+600/),
    ]);
    await press("j");
    expect(await below("z.test.js", 5)).toContain('"takes nothing off" is skipped');
    await press("v");
    await see("1 of 4 files seen");
    expect(await file("z.test.js").locator(".line").count()).toBe(0);
    expect(await below("total.js", 2)).toContain(`Stale. ${MARKUP}`);
    expect(await below("total.js", 14)).toMatch(/R1 met\s+A total stops at zero/);
    expect(await below("total.js", 15)).toContain("unnoticed");
    const line = (number: number) => file("total.js").locator(`.line[data-line="${number}"]`);
    expect(await line(14).locator("em").getAttribute("title")).toContain("The tests notice");
    expect(await line(14).locator(".keyword").allInnerTexts()).toEqual(["if", "return"]);
    expect((await line(16).locator(".word").allInnerTexts()).join("")).toBe("Number()");
    await file("total.js").getByRole("button", { name: "Show 6 unchanged lines" }).click();
    await see("// remark 6");

    await page.getByRole("button", { name: "z.test.js:6" }).click();
    await focusIsOn("Comment on line 6");
    await page.getByRole("button", { name: "total.js:14" }).click();
    await focusIsOn("Comment on line 14");
    await press("ArrowDown", "Enter");
    await page.getByRole("textbox", { name: "Comment on total.js:15" }).pressSequentially("Why 99?");
    await press("Escape");
    await page.getByRole("button", { name: "Comment on removed line 14" }).click();
    await page.getByRole("textbox", { name: /removed line/ }).fill("This was plainer.");

    await page.getByRole("list", { name: "Files" }).getByText("key.js").click();
    await see(`exports.key = "[squad: key hidden]"; // ${MARKUP} \\u202e`);
    await press("j", "o");
    await page.getByRole("button", { name: "Show more (100 lines left)" }).click();
    await file("data.txt").getByText("600", { exact: true }).waitFor();
    await press("r");
    await page.getByRole("textbox", { name: "Your own answer" }).fill("Two things.");
    expect(treeOf(stateOf(project))).toEqual(stored);

    await page.reload();
    await see("1 of 4 files seen");
    await page.getByRole("button", { name: "Finish review (2 comments)" }).click();
    const send = page.getByRole("button", { name: "Request changes" });
    const [question, button] = [await page.locator(".question").boundingBox(), await send.boundingBox()];
    expect(question?.height).toBeGreaterThan(300);
    expect(button && button.y + button.height).toBeLessThan(650);
    await send.click();
    await see("Recorded: Change request");
    await session.say("go on");
    const request = [
      "Two things.",
      "total.js:15\n>   if (off === 99) return 1;\nWhy 99?",
      "total.js:14 (a removed line)\n>   return price - off;\nThis was plainer.",
    ].join("\n\n");
    expect(brief).toContain(request);

    await see("Below is only what has changed since you last looked");
    expect((await headers()).filter((text) => !text.includes("unchanged"))).toEqual([
      expect.stringMatching(/^total.js\s+−1/),
    ]);
    await page.getByRole("button", { name: "All (4)" }).click();
    await see("1 of 4 files seen");
    await page.getByRole("radio", { name: "Type your own answer Say what" }).check();
    await page.getByRole("textbox").fill("approve");
    await page.getByRole("button", { name: "Approve", exact: true }).click();
    await see("Recorded: Approve (acceptance)");
    expect(eventsOf(project, "decision_made").slice(2)).toMatchObject([{ text: request }, { choice: "approve" }]);

    project.write("total.js", "// Mine now.\n");
    await page.getByRole("link", { name: "Signed diff" }).click();
    await see("return price - Number(off);");
    expect(await page.getByRole("button", { name: /^Comment on|Finish/ }).count()).toBe(0);
    expect(await page.locator("img").count()).toBe(0);
    expect(faults).toEqual([]);
  });
});
