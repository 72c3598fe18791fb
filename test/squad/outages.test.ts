import { describe, expect, test } from "vitest";
import { inTurn } from "../actors.ts";
import { type Actor, until } from "../harness/index.ts";
import { chats, delegate, openSquad, tryAs } from "../host/job.ts";

const found = () => "Found it.";
const limited = (count: number): Actor[] => Array(count).fill((agent) => agent.fail(429, "Slow down"));
const twoModels = { models: { explorer: ["scripted/other", "scripted/main"] } };
const explore = (explorer: Actor, settings = {}) =>
  tryAs("orchestrator", (agent) => delegate(agent, "explorer"), { settings, script: { explorer } });

describe.concurrent("an outage", () => {
  test("goes back to the first model when the fallback is rate-limited too", async () => {
    const first = inTurn(...limited(6), found);
    const { result } = await explore(
      (agent) => (agent.model === "other" ? first(agent) : agent.fail(429, "Slow down", 3000_000)),
      twoModels,
    );
    expect(result).toContain("Found it.");
  });

  test("waits for the shortest time that any model names", async () => {
    const { project, session } = await openSquad({
      settings: twoModels,
      script: {
        orchestrator: (agent) => delegate(agent, "explorer"),
        explorer: (agent) => agent.fail(429, "Slow down", agent.model === "other" ? 900_000 : 3000_000),
      },
    });
    void session.say("look");
    await until(() => project.log().includes("explorer waits 15 min"), "the wait");
    await session.abort();
    expect(chats(project, "explorer")).toHaveLength(2);
  });

  test("is not waited out when the credit is used up", async () => {
    const error = { code: "insufficient_quota", message: "You exceeded your current quota" };
    const { result, project } = await explore((agent) => agent.fail(429, { error }));
    expect(result).toMatch(/current quota.*Tell the user/);
    expect(chats(project, "explorer")).toHaveLength(1);
  });
});

test("an answer ends an outage, also from a provider that reports no usage", async () => {
  const patienceMs = 1200;
  const working: Actor = async (agent) => {
    agent.usage({ input: 0, output: 0 });
    const endMs = Date.now() + patienceMs;
    for (let call = 1; Date.now() <= endMs; call++) await agent.call("glob", { pattern: `*${call}` });
    return agent.fail(500);
  };
  const limits = { idle_minutes: patienceMs / 60_000, assignment_calls: 10_000 };
  expect((await explore(inTurn(...limited(1), working, found), { limits })).result).toContain("Found it.");
});
