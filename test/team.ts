// A lead with teammates.
import { type Actor, type Agent, openProject, type ProjectOptions, textOf } from "./harness/index.ts";

export const team = (agent: Agent, op: string, more = {}) => agent.call("teammate", { op, ...more });
export const spawn = (agent: Agent, name: string, more = {}) =>
  team(agent, "spawn", { name, prompt: `Task of ${name}.`, ...more });
export const nameOf = (agent: Agent) => /teammate "(.*?)"/.exec(agent.prompt)?.[1] ?? "";
export const heard = (agent: Agent) => agent.request.messages.map(textOf).join("\n");
export const count = (text: string, part: string) => text.split(part).length - 1;
export const reporter: Actor = (agent) => `Result of ${nameOf(agent)}.`;

export async function openTeam(options: ProjectOptions, speaker = {}) {
  const project = await openProject({
    onPermission: ({ permission }) => (permission === "teammate" ? "always" : undefined),
    ...options,
  });
  const session = await project.session(speaker);
  /** Plays one turn of the lead, and returns what it returned. */
  const turn = (actor: Actor) => {
    project.script[(speaker as { agent?: string }).agent ?? "orchestrator"] = actor;
    return session.say("go");
  };
  return { project, session, turn };
}
