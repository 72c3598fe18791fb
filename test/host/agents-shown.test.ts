import { expect, test } from "vitest";
import { bash } from "../actors.ts";
import { viewsOf } from "../agent-views.ts";
import { until } from "../harness/index.ts";
import { openTeam, spawn, team } from "../team.ts";

test("a conversation is copied as it goes, and outlasts a kill and a compaction; a dead teammate can be taken up", async () => {
  const { project, session, turn } = await openTeam({
    ownHost: true,
    script: {
      async developer(agent) {
        await until(async () => (await said("api")).length > 0, "its brief, during its first call");
        for (const word of ["one", "two", "three"]) await bash(agent, `echo ${word}`);
        await bash(agent, "sleep 60");
      },
    },
  });
  const { agent, reads, said, stop } = viewsOf(project);
  await turn((lead) => spawn(lead, "api"));
  await until(async () => (await said("api")).at(-1)?.includes("sleep 60"), "the running command");
  await project.restart();
  const own = project.attach((await reads("api", "interrupted")).session);
  expect((await said("api")).join("\n")).toMatch(/^Brief: Task of api.*echo one.*echo two.*echo three.*sleep 60/s);

  project.script.developer = (mate) => mate.hang();
  const written = own.say("Go on.").catch(() => {});
  await until(async () => (await said("api")).includes("You: Go on."), "the message");
  await reads("api", "running");
  await stop("api");
  await reads("api", "stopped");
  await written;

  await turn((lead) => team(lead, "status").then(() => "Before the summary."));
  await reads("orchestrator", "idle");
  await session.compact();
  project.script.orchestrator = (lead) => lead.fail(401, "Bad key");
  await session.say("Later").catch(() => {});
  expect((await reads("orchestrator", "failed")).reason).toContain("Bad key");
  await until(async () => (await said("orchestrator")).includes("You: Later"), "the last message");
  expect((await said("orchestrator")).join("\n")).toMatch(
    /^You: go\n.*Teammate "api": [^\n]*stopped by the user.*Before the summary\.\n.*Compacted: .*You: Later/s,
  );
  expect((await agent("orchestrator")).title).toBe("go");

  project.script.orchestrator = (lead) => lead.hang();
  const last = session.say("Wait").catch(() => {});
  await until(async () => (await said("orchestrator")).includes("You: Wait"), "the turn");
  await session.abort();
  await last;
  await reads("orchestrator", "idle");
});
