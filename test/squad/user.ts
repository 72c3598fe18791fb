// What the user does beside a job, and what tests ask about its workspaces.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { listFolder } from "../../src/base/files.ts";
import { assignmentOf, done } from "../actors.ts";
import { runCli, treeOf } from "../cli.ts";
import type { Actor, Agent, Project } from "../harness/index.ts";
import { stateOf } from "../host/job.ts";

export const NO_PROOF = { limits: { proof_minutes: 0 } };

export const cli = ({ dir, env }: Project, ...args: string[]) => runCli(args, { cwd: dir, env });

export const sh = (agent: Agent, command: string) => agent.call("bash", { command, description: "Run it" });

/** A developer who runs one shell line for each assignment, by its name, and notes the briefs. */
export const running =
  (commands: Record<string, string>, briefs: string[] = []): Actor =>
  async (agent) => {
    briefs.push(agent.prompt);
    await sh(agent, commands[assignmentOf(agent)]);
    await done(agent);
  };

/** Twenty numbered lines, with some replaced. */
export const numbered = (changed: Record<number, string> = {}) =>
  Array.from({ length: 20 }, (_, index) => `${changed[index + 1] ?? `line ${index + 1}`}\n`).join("");

export function commit(project: Project, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  project.git("add", ...Object.keys(files));
  project.git("commit", "--quiet", "-m", "Mine");
}

export const gitFolderOf = (project: Project) =>
  createHash("sha256")
    .update(JSON.stringify(treeOf(join(project.root, ".git"))))
    .digest("hex");

export const workspacesOf = (project: Project) => listFolder(join(stateOf(project), "workspaces"));

export const asked = (project: Project, kind: string) =>
  project.questions.filter(({ header }) => header === `Squad: ${kind}`).map(({ question }) => question);

/** The workspace that a gate names. */
export const triedIn = (question: string) => /^Try it in (.*)$/m.exec(question)?.[1] ?? "";
