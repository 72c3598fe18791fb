/** Every path in the state folder. The names are part of the stored format. */
import { basename, join, relative } from "node:path";
import { type ProjectDirs, stateHome } from "../base/project-dirs.ts";
import { keyOf } from "../base/text.ts";

/** Of one worktree, which all of its projects share. */
const WORKTREE = {
  agents: "agents",
  bookmarks: "bookmarks",
  conversations: "conversations",
  displaced: "displaced",
  heads: "heads",
  history: "history",
  hosts: "hosts",
  inbox: "inbox",
  /** What the user wrote and attached. */
  messages: "messages",
  output: "output",
  repository: "repository",
  running: "running",
  slots: "slots",
  snapshot: "git",
  stop: "stop",
  /** Workspaces that are being removed. */
  trash: "trash",
  /** Written by format 1 alone. */
  turns: "turns",
  watch: "watch",
  workspaces: "workspaces",
  applyLock: "apply.lock",
  commandEnded: "command-ended",
  commandsLock: "commands.lock",
  folderLock: "run.lock",
  landingLock: "landing.lock",
  ledgerLock: "ledger.lock",
  noIndex: "no-index",
  pruned: "pruned",
  recheck: "recheck.jsonl",
  scanLock: "scan.lock",
  scanned: "scanned",
};

const JOB = {
  journal: "journal.jsonl",
  journalLock: "journal.lock",
  runLock: "run.lock",
  unbilled: "unbilled.jsonl",
  requirements: "requirements.json",
  design: "design.json",
  /** Written by format 1 alone. */
  trail: "trail",
};

export const statePath = (dirs: ProjectDirs, name: keyof typeof WORKTREE, ...inside: string[]): string =>
  join(dirs.state, WORKTREE[name], ...inside);

const projectFolder = (dirs: ProjectDirs): string => join(dirs.state, "projects", keyOf(dirs.dir));

export const jobsFolder = (dirs: ProjectDirs): string => join(projectFolder(dirs), "jobs");

export const jobPath = (dirs: ProjectDirs, job: string, name: keyof typeof JOB): string =>
  join(jobsFolder(dirs), job, JOB[name]);

export const sessionPointer = (dirs: ProjectDirs, session: string): string =>
  join(projectFolder(dirs), "sessions", keyOf(session));

/** Where format 1 kept `.boards/` during a command, and left it if the host was killed. */
export const boardsAside = (dirs: ProjectDirs): string => join(projectFolder(dirs), "aside");

/** Names a job among those of all projects of the worktree. */
export const jobKey = (dirs: ProjectDirs, job: string): string => `${job}-${keyOf(dirs.dir).slice(0, 6)}`;

export const workspacesOf = (dirs: ProjectDirs, job: string): string =>
  statePath(dirs, "workspaces", jobKey(dirs, job));

/** The plugin's own files about one workspace, with the checkout among them. Number 0 is the job's own. */
export const workspaceHome = (dirs: ProjectDirs, job: string, number: number): string =>
  join(workspacesOf(dirs, job), String(number));

/** Named like the user's folder, since tools take a project's name from it. */
export const workspaceRoot = (dirs: ProjectDirs, job: string, number: number): string =>
  join(workspaceHome(dirs, job, number), "copy", basename(dirs.root));

export const workspaceDir = (dirs: ProjectDirs, job: string, number: number): string =>
  join(workspaceRoot(dirs, job, number), relative(dirs.root, dirs.dir));

export const checksLock = (): string => join(stateHome(), "checks.lock");

export const modelListFile = (baseUrl: string): string => join(stateHome(), "models", keyOf(baseUrl));

/** Which manifests a workspace's dependencies were made from. */
export const installedFile = (dirs: ProjectDirs, job: string, number: number): string =>
  join(workspaceHome(dirs, job, number), "installed.json");

export const distrustFile = (): string => join(stateHome(), "distrusted.json");
