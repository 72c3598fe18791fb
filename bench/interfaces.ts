// Every way in, on a small and a large project, in the real host.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { openProject } from "../src/runner/project.ts";
import { approval, approve, done, follow, planOf, REQUEST, squad, stage, write } from "../test/actors.ts";
import { Project } from "../test/harness/project.ts";
import type { Actor, Agent } from "../test/harness/script.ts";
import { addChanges, addFiles, addJobs, sourcePath } from "./fixtures.ts";
import { figure, median, printTable, repeated, timed } from "./table.ts";

const RUNS = 7;
const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const SIZES = [
  { files: 60, jobs: 2, changes: 100 },
  { files: 20_000, jobs: 200, changes: 50_000 },
];

type Size = (typeof SIZES)[number];
type Note = (name: string, ms: number | number[]) => void;

function open({ files, jobs, changes }: Size, plugin?: false) {
  return new Project({
    plugin,
    ownHost: true,
    settings: { checks: ["true"] },
    onPermission: () => "always",
    prepare(dir, workspace) {
      addFiles(dir, files);
      workspace.git("add", "--all");
      workspace.git("-c", "gc.auto=0", "commit", "--quiet", "-m", "Add the sources");
      process.env.XDG_STATE_HOME = workspace.env.XDG_STATE_HOME;
      if (plugin === false) return;
      addJobs(openProject(dir), jobs);
      addChanges(openProject(dir), changes);
    },
  }).open();
}

/** The host's own tools, whose hooks are ours. A call is timed from the model's reply to the next request. */
async function hostTools(project: Project, note: Note) {
  project.script.build = async (agent) => {
    await agent.call("bash", { command: "true" });
    const each = (tool: string, args: (index: number) => object) =>
      repeated(3 * RUNS, (index) => agent.call(tool, args(index)));
    note("`read`", await each("read", (index) => ({ filePath: sourcePath(index) })));
    note(
      "`edit`",
      await each("edit", (index) => ({
        filePath: sourcePath(index),
        oldString: "const",
        newString: "let",
        replaceAll: true,
      })),
    );
    note("`bash`", await each("bash", (index) => ({ command: `echo >> ${sourcePath(index)}` })));
  };
  const session = await project.session({ agent: "build" });
  await session.say("Go.");
  project.script.build = () => "Hello.";
  note("A turn without tools", await repeated(3 * RUNS, () => session.say("Hello.")));
}

async function squadTools(project: Project, note: Note) {
  const timing =
    (actor: Actor): Actor =>
    (agent) => {
      const { call } = agent;
      agent.call = async (tool, args) => {
        let result = "";
        const ms = await timed(async () => {
          result = await call(tool, args);
        });
        // Inside a job, squad_run lasts as long as the work that it runs.
        const isOurs =
          /^(squad_|question|teammate|schedule|update_intent)/.test(tool) && (tool !== "squad_run" || args?.job === "");
        if (isOurs) note(`\`${tool}${args?.op ? ` ${args.op}` : ""}\``, ms);
        return result;
      };
      return actor(agent);
    };
  let run = 0;
  const orchestrator = async (agent: Agent) => {
    await agent.call("update_intent", { steps: [{ text: "Measure", status: "active" }] });
    await agent.call("schedule", { op: "create", note: "Later", delaySeconds: 3600 });
    for (const op of ["spawn", "status", "stop", "wait"])
      await agent.call("teammate", { op, name: `mate-${run}`, role: "explorer", prompt: "Look." });
    await follow(agent, await agent.call("squad_start", REQUEST));
    await agent.call("squad_run", { job: "" });
  };
  const developer: Actor = (agent) => write(agent, "a.txt", `hello ${run}\n`).then(() => done(agent));
  const actors = squad(
    { orchestrator, developer, explorer: (agent) => agent.hang(), reviewer: approve },
    planOf([stage("a")]),
  );
  project.script = Object.fromEntries(Object.entries(actors).map(([role, actor]) => [role, timing(actor)]));
  project.onQuestion = () => "Approve";
  for (; run < 3; run++) await (await project.session()).say("Go.");
}

async function commands(project: Project, note: Note) {
  project.script.orchestrator = () => "Relayed.";
  project.script.reviewer = (agent) =>
    agent.prompt.startsWith("Assignment: test") ? "testable" : agent.call("squad_verdict", approval(agent));
  const session = await project.session();
  for (const name of ["squad", "test", "review"])
    note(`\`/${name}\``, await repeated(RUNS, () => session.command(name)));
}

async function commandLine(project: Project, note: Note) {
  project.script.orchestrator = (agent) => agent.call("squad_start", REQUEST);
  const waiting = await project.session();
  await waiting.say("Leave one waiting.");
  const options = { cwd: project.dir, env: project.env };
  const node = (...args: string[]) => promisify(execFile)(process.execPath, args, options);
  note("`node -e 0`", await repeated(RUNS, () => node("-e", "0")));
  note("`doctor`", await repeated(3, () => node(CLI, "doctor", "--host", project.host.binary())));
  const lines = [
    ["--version"],
    ["status"],
    ["sign", "--answer", "Not now"],
    ["diff", "greet"],
    ["apply", "greet-3"],
    ["path", "greet-3"],
    ["branch", "greet"],
    ["pr", "greet", "--print"],
    ["install", "--global", "--yes"],
    ["uninstall", "--global"],
  ];
  // In turn, so that each install and uninstall has its work to do.
  for (let run = 0; run < RUNS; run++)
    for (const line of lines) note(`\`${line[0]}\``, await timed(() => node(CLI, ...line)));
  // Without a terminal it shows its patch and then refuses, so that it can be repeated.
  const refused = (error: Error) => /add --yes/.test(error.message) || Promise.reject(error);
  note("`undo`", await repeated(RUNS, () => node(CLI, "undo", "greet-3").catch(refused)));

  const web = spawn(process.execPath, [CLI, "web", "--port", "0"], options);
  let address: URL | undefined;
  for await (const line of createInterface({ input: web.stdout })) {
    const found = /http:\S+/.exec(line)?.[0];
    if (!found) continue;
    address = new URL(found);
    break;
  }
  const headers = { authorization: `Bearer ${address?.searchParams.get("token")}` };
  const request = async (route: string, body?: object) => {
    const init = {
      headers: { ...headers, "content-type": "application/json" },
      body: JSON.stringify(body),
      method: body ? "POST" : "GET",
    };
    const response = await fetch(new URL(route, address), init);
    if (!response.ok) throw new Error(`${route} gave ${response.status}: ${await response.text()}`);
    return response.text();
  };
  const decision = "/api/jobs/greet-4/decision";
  const routes = [
    "/",
    "/api/jobs",
    "/api/jobs/greet",
    decision,
    "/api/jobs/greet/review",
    "/api/board/roster",
    `/api/agents/${waiting.id}`,
    "/api/file-changes",
    "/api/file-changes?path=absent",
  ];
  for (const route of routes) {
    // The slowest, since a page's first call is the one that the user waits for.
    const name = route.replace(/greet(-4)?/, ":id").replace(waiting.id, ":session");
    note(`\`GET ${name}\``, Math.max(...(await repeated(RUNS, () => request(route)))));
  }
  const hash = /"hash":"(\w+)"/.exec(await request(decision))?.[1];
  note("`POST /api/jobs/:id/decision`", await timed(() => request(decision, { hash, answer: "Approve" })));
  web.kill();
  await once(web, "exit");
}

export async function interfaces() {
  const rows = new Map<string, string[]>();
  for (const size of SIZES) {
    const [bare, ours] = [new Map<string, number[]>(), new Map<string, number[]>()];
    const noteIn =
      (times: typeof bare): Note =>
      (name, ms) =>
        times.set(name, [...(times.get(name) ?? []), ms].flat());
    const without = await open(size, false);
    await hostTools(without, noteIn(bare));
    await without.close();
    const project = await open(size);
    for (const part of [hostTools, squadTools, commands, commandLine]) await part(project, noteIn(ours));
    await project.close();
    for (const [name, times] of ours) {
      const baseline = bare.get(name);
      rows.set(name, [
        ...(rows.get(name) ?? []),
        `${figure(median(times))}${baseline ? ` (bare: ${figure(median(baseline))})` : ""}`,
      ]);
    }
  }
  const head = SIZES.map(
    ({ files, jobs, changes }) => `${figure(files)} files, ${jobs} jobs, ${figure(changes)} changes`,
  );
  printTable(
    "Every interface, in ms",
    ["", ...head],
    [...rows].map(([name, cells]) => [name, ...cells]),
  );
}
