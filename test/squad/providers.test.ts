import { describe, expect, test, vi } from "vitest";
import { Outage } from "../../src/agents/providers.ts";
import { inTurn, planner, planOf, stage } from "../actors.ts";
import { type Actor, type Project, until } from "../harness/index.ts";
import { answering, chats, delegate, openSquad, questionOf, runJob, tryAs } from "../host/job.ts";
import { heard, openTeam, spawn } from "../team.ts";

const FREE_TIER = "OpenCode's free tier can only be used from within OpenCode";
const twoModels = (role: string, limits = {}) => ({ models: { [role]: ["scripted/other", "scripted/main"] }, limits });
const modelsOf = (project: Project, role: string) => [...new Set(chats(project, role).map(({ model }) => model))];
const times = (count: number, actor: Actor): Actor[] => Array(count).fill(actor);
const onOther =
  (first: Actor, then: Actor): Actor =>
  (agent) =>
    (agent.model === "other" ? first : then)(agent);

test("a provider is waited for by the clock: briefly before a fallback, and as long as it asks without one", ({
  onTestFinished,
}) => {
  const clock = vi.spyOn(Date, "now").mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const outage = new Outage(600_000);
  expect([outage.judge(2000, true), outage.judge(60_000, true)]).toEqual(["wait", "busy"]);
  expect([outage.judge(1800_000, false), outage.judge(5 * 3600_000, false)]).toEqual(["wait", "failed"]);
  clock.mockReturnValue(590_000);
  expect([outage.judge(30_000, false), outage.pauseMs]).toEqual(["wait", 60_000]);
  clock.mockReturnValue(600_000);
  expect(outage.judge(30_000, false)).toBe("failed");
});

const found = () => "Found it.";

/** Has an explorer work outside a job, which costs a fraction of one. */
const explore = (explorer: Actor, options = {}) =>
  tryAs("orchestrator", (agent) => delegate(agent, "explorer"), { ...options, script: { explorer } });

describe.concurrent("a failing provider", () => {
  test("a rate limit outlasts the host's retries", async () => {
    const { result, project } = await explore(inTurn(...times(6, (agent) => agent.fail(429, "Slow down")), found));
    expect(result).toContain("Found it.");
    expect(project.log()).toMatch(/toast: The explorer waits \d+ s for scripted\/main: .*Slow down/);
  });

  test("one passing error leaves a role on its model, and a busy model is tried again when its fallback fails", async () => {
    const settings = twoModels("explorer");
    const once = await explore(
      inTurn((agent) => agent.fail(500), found),
      { settings },
    );
    expect(modelsOf(once.project, "explorer")).toEqual(["other"]);
    const busy = inTurn((agent) => agent.fail(429, "Slow down", 60_000), found);
    const { result, project } = await explore(
      onOther(busy, (agent) => agent.fail(401)),
      { settings },
    );
    expect(result).toContain("Found it.");
    expect(chats(project, "explorer").map(({ model }) => model)).toEqual(["other", "main", "other"]);
  });

  test("an overflow tries the next model", async () => {
    const error = { message: "This model's maximum context length is 1000 tokens.", code: "context_length_exceeded" };
    const options = { config: { compaction: { auto: false } }, settings: twoModels("explorer") };
    expect(
      (
        await explore(
          onOther((agent) => agent.fail(400, { error }), found),
          options,
        )
      ).result,
    ).toContain("Found it.");
  });

  test("a reply that is cut for length is called that, to the model and to the user", async () => {
    const { project } = await runJob({ script: { architect: (agent) => agent.runOut() } });
    expect(JSON.stringify(chats(project, "architect").at(-1)?.body)).toContain("Go on in smaller steps");
    expect(questionOf(project, "escalation").question).toContain("cut off at its output limit");
  });

  test("the refusal of a free model is explained, for a child and for the orchestrator", async () => {
    const { project, session } = await runJob({ script: { architect: (agent) => agent.fail(403, FREE_TIER) } });
    expect(questionOf(project, "escalation").question).toContain("refuse agents that have no shell tool");
    project.script.orchestrator = (agent) => agent.fail(403, FREE_TIER);
    await session.say("go on");
    await until(async () => (await session.transcript()).includes("[squad] opencode's free models"), "the explanation");
  });
});

// One at a time from here, since a neighbour could hold the process up for longer than the idle limit.
test("a wait that the provider asks for is no silence, and no other agent starts during it", async () => {
  let isLimited = false;
  const { project, session } = await openSquad({
    onQuestion: answering({ design: ["Not now"] }),
    settings: { limits: { idle_minutes: 0.05 } },
    onPermission: () => "once",
    script: {
      architect: inTurn(
        (agent) => {
          isLimited = true;
          return agent.fail(429, "Slow down", 4000);
        },
        planner(planOf([stage("a")])),
      ),
      explorer: found,
    },
  });
  const turn = session.say("start");
  await until(() => isLimited && project.log().includes("the architect waits"), "the wait");
  project.script.orchestrator = (agent) => spawn(agent, "scout", { role: "explorer" });
  await (await project.session()).say("look");
  await turn;
  const scout = await until(() => chats(project, "explorer")[0], "the teammate");
  expect(project.requests.indexOf(scout)).toBeGreaterThan(project.requests.indexOf(chats(project, "architect")[1]));
  expect(chats(project, "architect")).toHaveLength(2);
  expect(project.log()).toMatch(/progress: .*architect, round 1\); the architect waits 4 s/);
});

test.for([
  ["never ends", 10, "Slow down"],
  ["asks for hours", 5 * 3600_000, "next try in 300 min"],
] as const)("a rate limit that %s is put to the user", async ([, waitMs, detail]) => {
  const settings = { limits: { idle_minutes: 0.03 } };
  expect((await explore((agent) => agent.fail(429, "Slow down", waitMs), { settings })).result).toContain(detail);
});

describe("a delegated child", () => {
  test("falls back when its provider fails or goes silent", async () => {
    for (const failing of [(agent) => agent.fail(401), (agent) => agent.hang()] as Actor[]) {
      const { result } = await explore(onOther(failing, found), {
        settings: twoModels("explorer", { idle_minutes: 0.03 }),
      });
      expect(result).toContain("Found it.");
    }
  });

  test("that is stopped ends with the reason", async () => {
    const forEver: Actor = async (agent) => {
      for (let line = 1; ; line++) await agent.call("glob", { pattern: `*${line}` });
    };
    for (const [explorer, reason] of [
      [forEver, "made 3 tool calls"],
      [(agent) => agent.hang(), "no sign of life"],
      [(agent) => agent.fail(401), "Scripted failure 401"],
    ] as [Actor, string][]) {
      const { result } = await explore(explorer, { settings: { limits: { assignment_calls: 3, idle_minutes: 0.03 } } });
      expect(result).toMatch(new RegExp(`${reason}.*Tell the user, and ask`));
    }
  });

  test("that has fallen back is stopped by Esc", async () => {
    const { project, session } = await openSquad({
      settings: twoModels("explorer"),
      script: {
        orchestrator: (agent) => delegate(agent, "explorer"),
        explorer: onOther(
          (agent) => agent.fail(401),
          (agent) => agent.hang(),
        ),
      },
    });
    void session.say("look");
    await until(() => modelsOf(project, "explorer").includes("main"), "the fallback");
    await session.abort();
    await until(() => /outcome\W+stopped/.test(project.log()), "the child to stop");
  });
});

test("after a compaction, the lead is reminded of its running teammates", async () => {
  const { session, turn } = await openTeam({ script: { developer: (agent) => agent.hang() } });
  await turn((agent) => spawn(agent, "api"));
  await session.compact();
  expect(await turn(heard)).toMatch(/still working.*\n- api: Task of api/);
});
