import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { unlessMissing, withFolder } from "../base/files.ts";
import { AGENT_VARIABLE, locate, type ProjectDirs } from "../base/project-dirs.ts";
import { lines, listOf } from "../base/text.ts";
import { loadSettings } from "../config/settings/load.ts";
import { holdCommands } from "../edits/running.ts";
import { continueCommand } from "../hosts/continue-command.ts";
import { standing, whereTheWorkIs } from "../present/labels.ts";
import { holdJob } from "../runner/hold.ts";
import { openProject, type Project } from "../runner/project.ts";
import { boardsFolder } from "../store/boards-folder.ts";
import type { JobFile } from "../store/job-file.ts";
import { jobsFolder, statePath, workspacesOf } from "../store/paths.ts";
import { dueDecision, isLanding } from "../workflow/next.ts";
import { nearestProject } from "./nearest-project.ts";
import { say, warn } from "./terminal.ts";

const COMMAND_WAIT_MS = 3000;

const hasJobs = (dirs: ProjectDirs): boolean => existsSync(boardsFolder(dirs)) || existsSync(jobsFolder(dirs));

/** The project whose jobs the user means, from any folder inside it. */
export function openHere(): Project {
  const dirs = nearestProject(hasJobs) ?? locate(".");
  // The settings name the keys that must stay out of the journal and off the screen.
  loadSettings(dirs);
  return openProject(dirs);
}

export const waitingJobs = ({ jobs }: Project): JobFile[] =>
  jobs.open().filter(({ job, isRunning }) => !isRunning && (dueDecision(job) || isLanding(job)));

/** The named job, else the first that is likely meant, else the newest. Its work is only on the machine that ran it. */
export function ownJob(project: Project, id?: string, likely = (): JobFile[] => waitingJobs(project)): JobFile {
  const { jobs, dirs } = project;
  const file = id === undefined ? (likely()[0] ?? jobs.list(1)[0]?.file) : jobs.find(id);
  if (file && id === undefined && jobs.count() > 1) warn(`Job ${file.id}:`);
  if (!file) {
    const ids = jobs.list().map((one) => one.file.id);
    const known = ids.length > 0 ? ` The jobs are ${listOf(ids, 10)}.` : "";
    throw new Error(`There is no job${id === undefined ? "" : ` "${id}"`} in ${dirs.dir}.${known}`);
  }
  if (!file.known) throw new Error(`Job ${file.id} comes from another machine. Ask the orchestrator to take it over.`);
  return file;
}

export function refuseAgentShell(verb: string): void {
  if (process.env[AGENT_VARIABLE] !== undefined)
    throw new Error(`Only the human may ${verb}, and this shell is an agent's. Run it in a terminal of your own.`);
}

/** An agent could clear the variable, but its command cannot end while this waits inside it. */
export async function refuseAgents(dirs: ProjectDirs, verb: string): Promise<void> {
  refuseAgentShell(verb);
  const release = await holdCommands(dirs, AbortSignal.timeout(COMMAND_WAIT_MS));
  if (!release)
    throw new Error(`Only the human may ${verb}, and an agent's command is running here. Try again when it has ended.`);
  release();
}

export async function whileHeld<T>(file: JobFile, work: () => Promise<T>): Promise<T> {
  const held = file.isRunning ? { busy: `Job ${file.id} is running.` } : await holdJob(file);
  if ("busy" in held) throw new Error(`${held.busy} Nothing was changed; pause it with Esc first.`);
  return work().finally(held.release);
}

export const whatNext = ({ id, job }: JobFile): string =>
  lines(
    `Job ${id}: ${standing(job)}.`,
    job.outcome && whereTheWorkIs(job, id),
    ...job.notices,
    !job.outcome && `To continue: ${continueCommand(job.session)}`,
  );

/** Removing a large workspace takes many seconds, so a process that outlives this one does it. */
function discardWorkspaces({ dirs, id }: JobFile): void {
  const trash = statePath(dirs, "trash", randomUUID());
  unlessMissing(() => withFolder(trash, () => renameSync(workspacesOf(dirs, id), trash)));
  const script = "fs.rmSync(process.argv[1], { recursive: true, force: true })";
  spawn(process.execPath, ["-e", script, trash], { detached: true, stdio: "ignore", windowsHide: true }).unref();
}

export function reportDecided(file: JobFile, preface = ""): void {
  const { kind, choice } = file.job.decisions.at(-1) ?? {};
  // A script must not go on as if the files were there.
  if (!file.job.outcome && kind === "acceptance" && choice !== "change")
    throw new Error(`Not landed. ${whatNext(file)}`);
  say(preface + whatNext(file));
  if (file.job.outcome) discardWorkspaces(file);
  if (choice === "pull_request" && !file.job.delivered?.url) process.exitCode = 1;
}
