// What a job's own copy of the project costs, in the real host.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../src/base/files.ts";
import { locate } from "../src/base/project-dirs.ts";
import { statePath, workspaceHome } from "../src/store/paths.ts";
import { takeBase } from "../src/workspace/base.ts";
import { Repository } from "../src/workspace/repository.ts";
import { Copy } from "../src/workspace/workspace.ts";
import { JOURNAL, lead, REQUEST, squad } from "../test/actors.ts";
import { runCli } from "../test/cli.ts";
import { Project } from "../test/harness/project.ts";
import { until } from "../test/harness/until.ts";
import { addFiles } from "./fixtures.ts";
import { printTable, spread, timed } from "./table.ts";

const [FILES, DEPENDENCIES, RUNS, JOBS] = [20_000, 40_000, 3, 20];

function addDependencies(dir: string) {
  for (let index = 0; index < DEPENDENCIES; index++) {
    const folder = join(dir, "node_modules", `package${Math.floor(index / 40)}`, `part${index % 4}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file${index}.js`), `exports.value = ${index};\n`.repeat(10 + (index % 200)));
  }
}

function dirsOf({ dir, env }: Project) {
  process.env.XDG_STATE_HOME = env.XDG_STATE_HOME;
  return locate(dir);
}

async function largeJob() {
  const project = await new Project({
    ownHost: true,
    files: { ".gitignore": "node_modules\n" },
    script: squad(),
    prepare(dir, workspace) {
      addFiles(dir, FILES);
      addDependencies(dir);
      workspace.git("add", "--all");
      workspace.git("-c", "gc.auto=0", "commit", "--quiet", "-m", "Add the sources");
      execFileSync("sync");
    },
  }).open();
  const dirs = dirsOf(project);
  const times = { first: 0, developer: 0, further: 0, approve: 0 };
  let signedAt = 0;
  project.onQuestion = async ({ header }) => {
    if (header.endsWith("acceptance")) return "Not now";
    if (header.endsWith("design")) {
      await until(() => existsSync(join(workspaceHome(dirs, "greet", 0), "installed.json")), "the copy", 120_000);
      times.first = Date.now() - signedAt;
    }
    signedAt = Date.now();
    return "Approve";
  };
  await (await project.session()).say("start");
  times.developer = (project.requests.find(({ role }) => role === "developer")?.time ?? Number.NaN) - signedAt;

  const repository = new Repository(dirs, "other");
  const { commit } = await takeBase(repository);
  times.further = await timed(() => new Copy(repository, 0).open(commit));
  times.approve = await timed(() => runCli(["sign", "--answer", "Approve"], { cwd: project.dir, env: project.env }));
  if (!project.exists("a.txt") || !project.read(JOURNAL).includes("job_ended"))
    throw new Error("The job did not land.");
  await project.close();
  return times;
}

/** The resident memory of the process that has this project open. */
function hostMib({ home }: Project) {
  const pid = readdirSync("/proc").find((name) => {
    try {
      return (
        /^\d+$/.test(name) && execFileSync("readlink", [`/proc/${name}/cwd`], { encoding: "utf8" }).trim() === home
      );
    } catch {
      return false;
    }
  });
  return Number(execFileSync("ps", ["-o", "rss=", "-p", `${pid}`], { encoding: "utf8" })) / 1024;
}

async function manyJobs() {
  const project = await new Project({ ownHost: true, script: squad(), onQuestion: () => "Approve" }).open();
  const workspaces = () => listFolder(statePath(dirsOf(project), "workspaces")).length;
  const rows = [];
  for (let job = 1; job <= JOBS; job++) {
    project.script.orchestrator = lead({ ...REQUEST, title: `Job ${job}` });
    const said = await (await project.session()).say("start");
    if (!said.includes(": done")) throw new Error(`The job did not finish: ${said}`);
    await until(() => workspaces() === 0, "the workspaces to go");
    if ([1, JOBS / 2, JOBS].includes(job)) rows.push([job, hostMib(project), workspaces()]);
  }
  await project.close();
  printTable("Jobs in one host", ["After job", "The host's memory, MiB", "Workspaces left"], rows);
}

export async function workspaces() {
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push(await largeJob());
  const row = (title: string, name: string, target: string) => [
    title,
    spread(runs.map((one) => one[name] / 1000)),
    target,
  ];
  printTable(
    `A project of ${FILES} files and ${DEPENDENCIES} dependency files`,
    ["", "Seconds", "Target"],
    [
      row("The first copy, made while the architect plans", "first", ""),
      row("From the design's signature to the first developer's request", "developer", "5"),
      row("A further workspace, without the host's own start", "further", "3"),
      row("`sign --answer Approve`, the whole process", "approve", "1"),
    ],
  );
  await manyJobs();
}
