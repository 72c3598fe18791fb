/** Every path in the state folder. The names are part of the stored format. */
import { basename, join, relative } from "node:path";
import { type Place, stateHome } from "../base/place.ts";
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

export const statePath = (place: Place, name: keyof typeof WORKTREE, ...inside: string[]): string =>
  join(place.state, WORKTREE[name], ...inside);

const projectFolder = (place: Place): string => join(place.state, "projects", keyOf(place.dir));

export const jobsFolder = (place: Place): string => join(projectFolder(place), "jobs");

export const jobPath = (place: Place, job: string, name: keyof typeof JOB): string =>
  join(jobsFolder(place), job, JOB[name]);

export const sessionPointer = (place: Place, session: string): string =>
  join(projectFolder(place), "sessions", keyOf(session));

/** Where format 1 kept `.boards/` during a command, and left it if the host was killed. */
export const boardsAside = (place: Place): string => join(projectFolder(place), "aside");

/** Names a job among those of all projects of the worktree. */
export const jobKey = (place: Place, job: string): string => `${job}-${keyOf(place.dir).slice(0, 6)}`;

export const workspacesOf = (place: Place, job: string): string => statePath(place, "workspaces", jobKey(place, job));

/** The plugin's own files about one workspace, with the checkout among them. Number 0 is the job's own. */
export const workspaceHome = (place: Place, job: string, number: number): string =>
  join(workspacesOf(place, job), String(number));

/** Named like the user's folder, since tools take a project's name from it. */
export const workspaceRoot = (place: Place, job: string, number: number): string =>
  join(workspaceHome(place, job, number), "copy", basename(place.root));

export const workspaceDir = (place: Place, job: string, number: number): string =>
  join(workspaceRoot(place, job, number), relative(place.root, place.dir));

export const checksLock = (): string => join(stateHome(), "checks.lock");

export const modelListFile = (baseUrl: string): string => join(stateHome(), "models", keyOf(baseUrl));

/** Which manifests a workspace's dependencies were made from. */
export const installedFile = (place: Place, job: string, number: number): string =>
  join(workspaceHome(place, job, number), "installed.json");

export const distrustFile = (): string => join(stateHome(), "distrusted.json");
