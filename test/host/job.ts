import { readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { ProjectDirs } from "../../src/base/project-dirs.ts";
import { keyOf } from "../../src/base/text.ts";
import { History } from "../../src/edits/history.ts";
import { BOARD, JOURNAL, lead, QUICK, squad } from "../actors.ts";
import { type RunOptions, runCli } from "../cli.ts";
import {
  type Actor,
  type Agent,
  hostVersion,
  openProject,
  type Project,
  type ProjectOptions,
  type Question,
} from "../harness/index.ts";

/** opencode 2 reloads all its projects at once, so a test that reloads cannot share it. */
export const RELOADS_ALL = hostVersion === 2;

/** The human approves every gate, and puts off anything else. */
export const signAll = ({ options }: Question) => (options.includes("Approve") ? "Approve" : "Not now");

/** Answers decisions of the named kinds from their lists while those last, and the rest as `signAll` does. */
export const answering = (answers: Record<string, (string | undefined)[]>) => (question: Question) => {
  const list = answers[question.header.replace("Squad: ", "")];
  return list?.length ? list.shift() : signAll(question);
};

/** A `quick` job has no design and no check, and costs about half as much. */
export async function openSquad({ plan, quick, ...options }: ProjectOptions & { plan?: object; quick?: boolean } = {}) {
  const script = squad({ ...(quick && { orchestrator: lead(QUICK) }), ...options.script }, plan);
  const project = await openProject({ onQuestion: signAll, ...options, script });
  return { project, session: await project.session() };
}

/** Runs the job until it ends or waits. */
export async function runJob(options: Parameters<typeof openSquad>[0] = {}) {
  const { project, session } = await openSquad(options);
  const said = await session.say("start");
  return { project, session, said, board: project.exists(BOARD) ? project.read(BOARD) : "" };
}

export const eventsOf = (project: Project, type?: string) =>
  project
    .read(JOURNAL)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter((event) => !type || event.type === type);

export const chats = (project: Project, role: string) =>
  project.requests.filter((request) => request.kind === "chat" && request.role === role);

/**
 * What a finished job's board must say. Its cost ends with its last decision, and a real host reports two calls of the
 * lead after that: the one that asked, and its closing words.
 */
export const costOf = ({ requests }: Project) =>
  `Cost: $${((requests.filter(({ kind }) => kind === "chat").length - 2) * 0.0012).toFixed(4)}`;

export const questionOf = (project: Project, kind: string) =>
  project.questions.findLast(({ header }) => header === `Squad: ${kind}`) as Question;

export const delegate = (agent: Agent, role: string, more = {}) =>
  agent.call("task", { subagent_type: role, prompt: "Do it.", ...more });

/** Has a role make some calls outside any job, and returns what came of them. */
export async function tryAs<T>(
  role: string,
  attempt: (agent: Agent, project: Project) => Promise<T>,
  options: ProjectOptions = {},
) {
  let result!: T;
  const actor: Actor = async (agent) => {
    result = await attempt(agent, project);
  };
  const project = await openProject({
    ...options,
    script: { orchestrator: (agent) => delegate(agent, role), ...options.script, [role]: actor },
  });
  const session = await project.session({ agent: role === "build" ? "build" : "orchestrator" });
  const said = await session.say("go");
  return { result, project, session, said };
}

export const cliIn =
  ({ dir, env }: Project, folder = "") =>
  (line: string, more: Partial<RunOptions> = {}) =>
    runCli(line.split(" "), { cwd: join(dir, folder), env, ...more });

/** The project's folder in the user's state folder. */
export function stateOf(project: Project) {
  const home = join(project.env.XDG_STATE_HOME, "opencode-squad");
  return join(home, readdirSync(home).find((name) => name.endsWith(keyOf(realpathSync(project.root)))) ?? "none");
}

/** The file change history, oldest first. */
export const changesOf = (project: Project) =>
  [...new History({ state: stateOf(project) } as ProjectDirs).read()].reverse();

/** Node code in a shell line, whose effect no reading of the line can tell. */
export const unseen = (code: string) => `node -e "eval(atob('${btoa(`const fs = require("fs"); ${code}`)}'))"`;
