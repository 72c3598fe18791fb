import type { Session } from "../agents/sessions.ts";
import type { Teammates } from "../agents/teammates.ts";
import { BASE_ROLES } from "../config/roles/rights.ts";
import type { SquadConfig } from "../config/roles/squad-config.ts";
import { type GuardParts, startsDeveloper } from "./guard.ts";
import { type Ruling, refuse } from "./ruling.ts";

const MAX_PROMPT_CHARS = 100_000;

/** The orchestrator's default is the developer. Any other agent's is its own kind. */
export function teammateRole(squadConfig: SquadConfig, agent: string, given?: string): string {
  const wanted = squadConfig.delegateNamed(given) ?? given;
  return wanted && wanted !== "developer"
    ? wanted
    : squadConfig.role(agent)?.base === "orchestrator"
      ? "developer"
      : agent;
}

/** Spawning never widens what can run. */
export function judgeSpawn(
  parts: GuardParts & { teammates: Teammates },
  session: Session,
  agent: string,
  { name, role, prompt }: { name: string; role: string; prompt: string },
): Ruling {
  const { squadConfig, roster, teammates } = parts;
  const depth = roster.lineage(session.root.id, session.id).length;
  if (session.root !== session && depth === 0)
    return refuse("only a lead or a teammate spawns teammates. Do the work yourself.");
  if (depth >= squadConfig.settings.teammates.max_depth)
    return refuse(`teammates go ${depth} deep here (teammates.max_depth). Do the work yourself.`);

  const explorers = squadConfig.delegates.filter((delegate) => squadConfig.role(delegate)?.base === "explorer");
  const allowed = squadConfig.role(agent)?.base === "orchestrator" ? squadConfig.delegates : [agent, ...explorers];
  if (!allowed.includes(role))
    return refuse(`"${role}" is not a role that you may spawn. Choose from: ${allowed.join(", ")}.`);
  if (!/^(?=.{1,40}$)[a-z0-9]+([-_][a-z0-9]+)*$/.test(name))
    return refuse('name must be a slug of up to 40 characters, such as "api-tests".');
  const reserved = ["user", "system", "board", "build", "plan", ...BASE_ROLES, ...squadConfig.delegates];
  if (reserved.includes(name)) return refuse(`the name "${name}" is reserved. Choose another.`);
  if (teammates.isTaken(session.root.id, name)) return refuse(`the name "${name}" is taken. Choose another.`);
  if (!prompt.trim() || prompt.length > MAX_PROMPT_CHARS)
    return refuse(`prompt must hold its whole brief, in up to ${MAX_PROMPT_CHARS} characters.`);
  // One of the user's own agents would otherwise build beside a job that waits for its signature.
  return startsDeveloper(parts, squadConfig.role(role) ? role : "developer", session);
}
