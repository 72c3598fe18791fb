import { describe, expect, test } from "vitest";
import { AGENT_VARIABLE } from "../../src/base/project-dirs.ts";
import { approve, assignmentOf, BOARD, done, follow, lead, planOf, reject, stage, write } from "../actors.ts";
import { approveByKeyboard, boardOf, MARKUP, openBoard } from "../board.ts";
import { runCli, treeOf } from "../cli.ts";
import { until } from "../harness/index.ts";
import { answering, delegate, eventsOf, openSquad, stateOf } from "../host/job.ts";
import { chromiumPath } from "../programs.ts";

const KEY = "sk-0123456789abcdef";

describe.concurrent("the board's API", () => {
  test("every route needs the token, a loopback Host and its own Origin; an agent's shell gets no token", async (context) => {
    const { project, session } = await openSquad({ onQuestion: () => "Not now" });
    await session.say("start");
    const { call, get, token, origin } = await boardOf(project, context);
    const body = { hash: (await get("/api/jobs/greet/decision")).hash, answer: "Approve" };
    const routes = ["/", "/board.js", "/board.css", "/api/jobs", "/api/board/roster", "/api/file-changes", "/other"];
    for (const path of ["", "/decision", "/output/1", "/review", "/diff"]) routes.push(`/api/jobs/greet${path}`);
    routes.push("/api/project", `/api/agents/${session.id}`);
    const refusals = [
      [{ authorization: "" }, 401],
      [{ authorization: `Bearer ${token}0` }, 401],
      [{ host: "board.test" }, 403],
      [{ origin: "http://127.0.0.1:1" }, 403],
      [{ origin: "null" }, 403],
    ] as const;
    for (const [headers, status] of refusals) {
      for (const route of routes) expect(await call(route, { headers }), route).toMatchObject({ status });
      for (const route of ["/api/jobs/greet/decision", `/api/agents/${session.id}/stop`, "/api/file-changes/scan"])
        expect(await call(route, { headers, body }), route).toMatchObject({ status });
    }
    expect(eventsOf(project, "decision_made")).toEqual([]);
    expect(await call(`/?token=${token}`, { headers: { authorization: "", origin } })).toMatchObject({
      status: 200,
      policy: expect.stringMatching(/^default-src 'none'; script-src 'self';/),
    });
    const printed = await runCli(["status", "--json"], { cwd: project.dir, env: project.env });
    expect(await get("/api/jobs")).toEqual(JSON.parse(printed.stdout));
    // Not even an edit by hand is taken in by looking.
    project.write(".boards/greet/requirements.md", "Say goodbye.\n");
    const stored = () => JSON.stringify([treeOf(project.dir), treeOf(stateOf(project))]);
    const before = stored();
    for (const route of routes) await call(route);
    expect(stored()).toBe(before);
    expect(before).not.toContain(token);
    expect(await call("/api/jobs/greet/decision", { body })).toMatchObject({ status: 409 });

    const inAgentsShell = await runCli(["web"], { cwd: project.dir, env: { ...project.env, [AGENT_VARIABLE]: "1" } });
    expect(inAgentsShell).toMatchObject({ code: 1, stdout: "", text: expect.stringContaining("Only the human") });
    const taken = await runCli(["web", "--port", new URL(origin).port], { cwd: project.dir, env: project.env });
    expect(taken).toMatchObject({ code: 1, text: expect.stringContaining("is taken") });
  });

  test("a signature needs the hash that was shown, and waits for a role's shell to end", async (context) => {
    const { project, session } = await openSquad({ onQuestion: () => "Not now" });
    await session.say("start");
    const { call, get } = await boardOf(project, context);
    const { hash, question, options } = await get("/api/jobs/greet/decision");
    expect(question).toContain("R1 greet() says hello");
    expect(options.map(({ label }: { label: string }) => label)).toEqual(project.questions[0].options);
    const sign = (body: object) => call("/api/jobs/greet/decision", { body: { hash, answer: "Approve", ...body } });
    expect(await sign({ hash: "other" })).toMatchObject({ status: 409 });
    expect(await sign({ answer: 2 })).toMatchObject({ status: 400, text: expect.stringContaining("answer") });
    expect(await sign({ answer: "Overrule" })).toMatchObject({ status: 400 });

    project.script.orchestrator = (agent) => delegate(agent, "developer");
    project.script.developer = (agent) =>
      agent.call("bash", { command: "touch begun; until test -f end; do sleep 0.05; done" });
    const shell = (await project.session()).say("go");
    await until(() => project.exists("begun"));
    const startedMeanwhile = await boardOf(project, context);
    expect(await startedMeanwhile.get("/api/jobs")).toHaveLength(1);
    expect(await sign({})).toMatchObject({ status: 409, text: expect.stringContaining("agent's command") });
    project.write("end", "");
    await shell;
    expect(await sign({})).toMatchObject({ status: 200 });
    expect(await sign({})).toMatchObject({ status: 409 });
    expect(eventsOf(project, "decision_made")).toMatchObject([{ choice: "approve", hash, via: "web" }]);
  });

  test("amended requirements have no evidence, and a cancelled job has nothing to sign", async (context) => {
    const { project, session } = await openSquad({
      onQuestion: answering({ acceptance: ["Not now"], requirements: ["Approve", "Cancel job"] }),
    });
    await session.say("start");
    const { get } = await boardOf(project, context);
    expect((await get("/api/jobs/greet")).record.requirements).toMatchObject([{ label: "met", tone: "good" }]);
    project.script.orchestrator = lead({ title: "Greet", requirements: ["greet() sings"] });
    await session.say("start");
    const { label, record } = await get("/api/jobs/greet");
    expect(label).toBe("cancelled");
    expect(record.requirements).toMatchObject([{ id: "R1", label: "not reviewed", tone: "quiet" }]);
    expect(record.pieces.at(-1)).toMatchObject({ name: "acceptance", label: "unfinished", tone: "quiet" });
    expect(project.read(BOARD)).toMatch(/sings \| a \| none \| not reviewed.*### acceptance: unfinished/s);
  });

  test("file changes come in pages and without keys, a bad parameter is named, and plain conversations are left out", async (context) => {
    const { project, session } = await openSquad({
      script: {
        build: () => "Hello.",
        orchestrator: (agent) => delegate(agent, "developer"),
        async developer(agent) {
          for (const path of ["src/a.txt", "b.txt", "src/c.txt"]) await write(agent, path, `${KEY} \u202e\n`);
        },
      },
    });
    await session.say("go");
    await (await project.session({ agent: "build" })).say("hello");
    const { call, get } = await boardOf(project, context);
    project.write(".squad.json", JSON.stringify({ providers: { own: { apiKey: KEY, disabled: true } } }));

    const first = await get("/api/file-changes?path=src&cursor=&limit=1");
    expect(Object.keys(first.changes[0]).sort().join()).toBe(
      "added,agent,at,diff,id,note,path,removed,rev,session,tool",
    );
    expect(first.changes).toMatchObject([
      { path: "src/c.txt", agent: "developer", diff: expect.stringContaining("+[squad: key hidden] \\u202e") },
    ]);
    expect(await get(`/api/file-changes?path=src&limit=1&cursor=${first.cursor}`)).toMatchObject({
      changes: [{ path: "src/a.txt" }],
      cursor: null,
    });
    for (const query of ["limit=0", "limit=501", "limit=1.5", "cursor=x", "cursor=-1", "path=../x", "path=/x"]) {
      const named = expect.stringContaining(`"${query.split("=")[0]} must`);
      expect(await call(`/api/file-changes?${query}`)).toMatchObject({ status: 400, text: named });
    }
    expect(await get("/api/board/roster")).toMatchObject([
      { handle: "orchestrator", parent: null, session: session.id },
      { handle: "developer", parent: session.id, model: "scripted/main", state: "finished", usage: { calls: 4 } },
    ]);
    expect(await call(`/api/agents/${session.id}/stop`, { body: {} })).toMatchObject({ status: 409 });
  });
});

describe.skipIf(!chromiumPath).concurrent("the board in Chromium", () => {
  test("follows a job live and signs its gates, each of which the host then asks no more", async (context) => {
    let mayReport = false;
    const { project, session } = await openSquad({
      onQuestion: () => undefined,
      files: { "a.test.js": 'test("greets", () => {});\n' },
      plan: { ...planOf([stage("a", { checks: ["echo all is well"] })]), design: `**Bold** ${MARKUP} ![x](/x.png)` },
      script: {
        orchestrator: lead({ title: "Greet", requirements: [`Says ${MARKUP}`] }),
        async developer(agent) {
          await write(agent, "a.test.js", 'test.skip("greets", () => {});\n');
          await write(agent, "a.txt", `${MARKUP}\n`);
          await until(() => mayReport);
          await done(agent);
        },
      },
    });
    const { page, see, faults } = await openBoard(project, context);
    await see("No jobs here yet");
    const said = session.say("start");
    await page.getByRole("link", { name: /Greet.*needs you/ }).press("Enter");
    await see(`R1 Says ${MARKUP}`);
    await project.nextQuestion();
    await approveByKeyboard(page, "the requirements");
    await page.locator("strong", { hasText: "Bold" }).waitFor();
    expect(await page.locator("img").count()).toBe(0);
    await project.nextQuestion();
    await approveByKeyboard(page, "the design");
    await page.getByRole("region", { name: "Stages" }).getByText("writing").waitFor();
    mayReport = true;

    const diff = page.getByRole("region", { name: "The diff" });
    await diff.getByText(MARKUP).waitFor();
    expect(await diff.locator("header").allInnerTexts()).toEqual([
      expect.stringMatching(/a\.test\.js.*a test was weakened/s),
      expect.stringMatching(/a\.txt\s+\+1/),
    ]);
    await page.setViewportSize({ width: 360, height: 700 });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(360);
    await project.nextQuestion();
    await approveByKeyboard(page, "the acceptance");
    expect(await said).toMatch(/greet: done/);
    expect(eventsOf(project, "decision_made").map(({ via }) => via)).toEqual(["web", "web", "web"]);
    expect(project.questions).toHaveLength(3);

    await page.reload();
    const rounds = page.getByRole("region", { name: "Rounds" });
    await rounds.getByText(/a test was weakened: a.test.js/).waitFor();
    await rounds.getByText("echo all is well").click();
    await see(/^all is well$/);
    await page.getByRole("link", { name: "File changes" }).click();
    await see("a.test.js");
    await page.getByRole("searchbox").fill("a.txt");
    await page.getByText("a.test.js").first().waitFor({ state: "detached" });
    await see(MARKUP);

    await page.getByRole("link", { name: "File changes" }).click();
    await see("a.test.js");
    expect(await page.getByRole("searchbox").inputValue()).toBe("");
    for (let index = 10; index < 45; index++) project.write(`src/shop/${index}/cart.js`, "mine\n");
    await page.getByRole("searchbox").fill("cart.js");
    await see("src/shop/44/cart.js");
    await page.getByRole("link", { name: "Older" }).click();
    await page.getByText("src/shop/10/cart.js").first().scrollIntoViewIfNeeded();
    const scrolled = await page.evaluate("scrollY");
    expect(scrolled).toBeGreaterThan(300);
    await page.evaluate("location.hash = '#/jobs'");
    await see("Acceptance phase");
    await page.goBack();
    await see("src/shop/10/cart.js");
    await until(async () => (await page.evaluate("scrollY")) === scrolled);
    expect(faults).toEqual([]);
  });

  test("says what is so while requirements are amended, gates follow each other, and a job ends badly", async (context) => {
    let mayAmend = false;
    const inReview = new Set();
    const amended = { title: "Greet", requirements: ["greet() says bonjour"] };
    const { project, session } = await openSquad({
      onQuestion: () => "Not now",
      settings: {
        gates: { delivery_stage_approval: true },
        review: { max_iterations: 1 },
        models: { developer: "scripted/free" },
      },
      plan: planOf([stage("a"), stage("b")]),
      script: {
        async reviewer(agent) {
          const assignment = assignmentOf(agent);
          // Both stages are to wait for a signature at once.
          if (assignment.startsWith("stage")) await until(() => inReview.add(assignment).size === 2);
          return assignment === "acceptance review" ? reject(agent) : approve(agent);
        },
      },
    });
    await session.say("start");
    const { page, see, faults, address, get } = await openBoard(project, context);
    await page.goto(`${address}#/jobs/greet`);
    const gone = (text: string) => page.getByText(text).first().waitFor({ state: "detached" });

    await page.getByRole("radio", { name: "Not now", checked: true }).press("ArrowUp");
    await page.getByRole("textbox").fill("In French?");
    await page.route("**/api/**", (route) => route.abort());
    await page.getByRole("button", { name: "Request changes" }).click();
    await see("does not answer");
    await see("Your answer got no reply");
    await page.unrouteAll();
    await gone("does not answer");
    await page.getByRole("button", { name: "Request changes" }).click();
    await see("Recorded: Change request (requirements)");
    project.script.orchestrator = async (agent) => {
      await until(() => mayAmend);
      return follow(agent, await agent.call("squad_start", amended));
    };
    const amending = session.say("go on");
    await see("The orchestrator is amending the requirements.");
    expect(await page.getByText("Nothing runs now").count()).toBe(0);
    mayAmend = true;
    await amending;
    await gone("Recorded");

    project.script.orchestrator = lead();
    project.write(".boards/greet/requirements.md", "Say goodbye.\n");
    await approveByKeyboard(page, "the requirements");
    await see("That answer does not count");
    project.script.orchestrator = async (agent) => follow(agent, await agent.call("squad_start", amended));
    await session.say("go on");
    await gone("That answer does not count");

    project.script.orchestrator = lead();
    for (const gate of ["the requirements", "the design"]) {
      await approveByKeyboard(page, gate);
      await session.say("go on");
    }
    await approveByKeyboard(page, "stage a");
    await see("Recorded: Approve (stage: a)");
    await page.getByRole("region", { name: "Sign stage b" }).waitFor();
    expect(await page.evaluate("document.activeElement.textContent")).toContain("Recorded");
    await approveByKeyboard(page, "stage b");
    await session.say("go on");

    const requirements = page.getByRole("region", { name: "Requirements and evidence" });
    await requirements.getByText("0 of 1 met").waitFor();
    await page.getByRole("article", { name: "a.txt" }).getByText("It is rude.").waitFor();
    expect(project.read(BOARD)).toContain("| none | **unmet** | reviewer, acceptance, round 1 |");
    await page.getByRole("radio", { name: /^Overrule/ }).check();
    await page.getByRole("button", { name: "Send answer" }).click();
    await page.getByRole("radio", { name: /^Approve as branch/ }).check();
    await page.getByRole("button", { name: "Send answer" }).click();
    await page.locator("h1 + .pill.due", { hasText: "done, overruled" }).waitFor();
    await page.locator(".title code", { hasText: "squad/greet" }).waitFor();
    expect((await requirements.locator(".name").boundingBox())?.width).toBeGreaterThan(400);
    await page.getByRole("link", { name: "Jobs" }).click();
    expect((await page.locator(".job .money", { hasText: "unknown" }).boundingBox())?.height).toBeLessThan(30);
    expect(await get("/api/jobs")).toMatchObject([{ state: "done", unmet: ["R1"] }]);
    expect(faults).toEqual([]);
  });
});
