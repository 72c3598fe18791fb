import { join } from "node:path";
import { codeOf } from "../base/files.ts";
import { messageOf } from "../base/text.ts";
import type { Jobs } from "../store/jobs.ts";
import { serveBoard } from "../web/server.ts";
import { JobWork } from "../workspace/job-work.ts";
import type { Args } from "./args.ts";
import { packageRoot } from "./package.ts";
import { openHere, refuseAgentShell, refuseAgents } from "./project.ts";
import { say, spelledOut, UsageError, warn } from "./terminal.ts";

/** The board's requests only read, so the work of format 1 jobs is imported before it opens. */
async function importOldJobs(jobs: Jobs): Promise<void> {
  for (const { file, job } of jobs.list()) {
    if (!job || job.base || !file.known) continue;
    await new JobWork(file).importBegun().catch((error) => {
      warn(`The changes of job ${file.id} cannot be shown: ${messageOf(error)}`);
    });
  }
}

export async function run({ port = "0" }: Args): Promise<void> {
  if (!/^\d+$/.test(port) || Number(port) > 65_535) throw new UsageError("--port takes a number from 0 to 65535.");
  const project = openHere();
  const { dirs } = project;
  // Whoever reads the address can sign. A role's command elsewhere is no bar: that is when there is work to watch.
  refuseAgentShell("open the board");
  await importOldJobs(project.jobs);
  const cliGuards = { spelledOut, refuseAgents: () => refuseAgents(dirs, "sign") };
  const address = await serveBoard(project, cliGuards, join(packageRoot, "dist"), Number(port)).catch((error) => {
    throw codeOf(error) === "EADDRINUSE"
      ? new Error(`Port ${port} is taken. Give another, or leave --port out.`)
      : error;
  });
  say(`The board of ${dirs.dir} is at\n\n  ${address}\n`);
  say("Whoever has this address can sign, so keep it from your agents. Ctrl+C stops the board.");
}
