// Tokens of each role's first request, and start-up, for bare opencode, this plugin and its peers.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { textOf } from "../test/harness/model.ts";
import { Project } from "../test/harness/project.ts";
import { CONTENDERS, type Contender, installPeers } from "./contenders.ts";
import { inOrderOf, printTable, spread, timed } from "./table.ts";
import { overheadOf, tokensOf } from "./tokens.ts";

const ROUNDS = 15;
const FIRST_REQUEST_ROUNDS = 5;
const ROLES = ["build", "orchestrator", "developer", "reviewer"];

/** Every host gets this as its proxy, so that a service which is still on is counted and reaches nothing. */
async function deadEnd() {
  const refused: string[] = [];
  const server = createServer(({ url }, response) => refused.push(`${url}`) && response.writeHead(403).end());
  server.on("connect", ({ url }, socket) => refused.push(`${url}`) && socket.destroy());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { refused, env: { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: "127.0.0.1,localhost" } };
}

async function firstRequest(project: Project, pattern: RegExp, parentID?: string) {
  const agent = (await project.agents()).find(({ name }) => pattern.test(name))?.name;
  if (!agent) throw new Error(`No agent matches ${pattern}.`);
  // As the host's own `task` makes a child.
  const permission =
    parentID && ["todowrite", "task"].map((name) => ({ permission: name, pattern: "*", action: "deny" }));
  const { id } = await project.http<{ id: string }>("POST", "/session", { parentID, permission });
  const model = { providerID: "scripted", modelID: "main" };
  await project.http("POST", `/session/${id}/message`, { agent, model, parts: [{ type: "text", text: "Hello." }] });
  const request = project.requests.find(({ kind, session }) => kind === "chat" && session === id);
  if (!request) throw new Error(`${agent} made no request.`);
  return { id, tokens: overheadOf(request.body) };
}

async function open({ plugin, home = {}, env, roles: [leadRole, ...children] }: Contender, proxy: object) {
  const project = await new Project({
    host: 1,
    plugin,
    env: { ...proxy, ...env },
    files: { "README.md": "A project.\n" },
    script: Object.fromEntries(ROLES.map((role) => [role, () => "Hello."])),
    prepare(_, workspace) {
      for (const [path, content] of Object.entries(home))
        workspace.write(join(workspace.home, path), JSON.stringify(content));
    },
  }).open();
  const lead = await firstRequest(project, leadRole);
  const tokens = [lead.tokens];
  for (const role of children) if (role) tokens.push((await firstRequest(project, role, lead.id)).tokens);
  const build = (await firstRequest(project, /^build$/)).tokens;
  let playbook = 0;
  if (plugin === undefined) {
    project.script.orchestrator = (agent) => agent.call("skill", { name: "squad" });
    await (await project.session()).say("Hello.");
    playbook = tokensOf(
      project.requests
        .flatMap(({ body }) => body.messages.filter(({ role }) => role === "tool"))
        .map(textOf)
        .join(),
    );
  }
  await project.kill();
  return { project, tokens, build, playbook, loadMs: [] as number[], firstMs: [] as number[] };
}

/** A message sent at once waits for whatever a plugin has put off loading. */
async function untilFirstRequest(project: Project) {
  const start = performance.now();
  let arrived = Number.NaN;
  project.script.build = () => {
    arrived = performance.now();
  };
  await (await project.session({ agent: "build" })).say("Hello.");
  return arrived - start;
}

const overBare = (times: number[], bare: number[]) =>
  times === bare ? `(takes ${spread(times)})` : spread(times.map((ms, round) => ms - bare[round]));

export async function overhead() {
  installPeers();
  const { refused, env } = await deadEnd();
  const opened = [];
  for (const contender of CONTENDERS) opened.push({ name: contender.name, ...(await open(contender, env)) });
  for (let round = 0; round < ROUNDS; round++) {
    for (const { project, loadMs, firstMs } of inOrderOf(round, opened)) {
      await project.restart();
      // A fresh host loads a project, and its plugins, on the first request that names it.
      loadMs.push(await timed(project.agents));
      if (round < FIRST_REQUEST_ROUNDS) firstMs.push(loadMs.at(-1) + (await untilFirstRequest(project)));
      await project.kill();
    }
  }
  const [bare] = opened;
  printTable(
    "Overhead",
    [
      "",
      "Lead",
      "Coder",
      "Reviewer",
      "Added to `build`",
      "Start-up over bare, ms",
      "To the first request, over bare, ms",
    ],
    opened.map(({ name, tokens: [lead, coder, reviewer = ""], build, playbook, loadMs, firstMs }) => [
      name,
      playbook ? `${lead.toLocaleString("en-US")}; ${(lead + playbook).toLocaleString("en-US")} with the skill` : lead,
      coder,
      reviewer,
      build - bare.build,
      overBare(loadMs, bare.loadMs),
      overBare(firstMs, bare.firstMs),
    ]),
  );
  console.log(`\nRequests to other hosts, all refused: ${[...new Set(refused)].join(", ") || "none"}`);
  for (const { project } of opened) await project.close();
}
