import type { Rule, UserConfig } from "../../base/host.ts";
import type { ProjectDirs } from "../../base/project-dirs.ts";
import { statePath } from "../../store/paths.ts";
import type { Role } from "./load.ts";
import { SQUAD_TOOLS } from "./rights.ts";
import { actionFor, deniesAll, rule, rulesFor } from "./rules.ts";
import type { SquadConfig } from "./squad-config.ts";

export const SKILL = "squad";

/** What the hosts ask about by default. A role that starts from "deny all" must ask the same again. */
const HOST_DEFAULTS: Rule[] = [
  rule("read", "ask", "*.env"),
  rule("read", "ask", "*.env.*"),
  rule("read", "allow", "*.env.example"),
  rule("doom_loop", "ask"),
  rule("teammate", "ask"),
];

/** Keeps the squad out of the sight, and the token bill, of an agent that is no role. To stand after its own rules. */
export function outsiderRules(name: string, squadConfig: SquadConfig, { shared, own }: UserConfig): Rule[] {
  const user = [...shared, ...own];
  // A further rule would bring back a tool that is hidden whole, and a rule that names a role is the user's wish.
  const hide = (permission: string, pattern: string): Rule[] =>
    deniesAll(user, permission) || rulesFor(user, permission).some((found) => found.pattern === pattern)
      ? []
      : [rule(permission, "deny", pattern)];
  return [
    ...SQUAD_TOOLS.map((tool) => rule(tool, "deny")),
    ...hide("skill", SKILL),
    ...squadConfig.delegates.flatMap((role) => hide("task", role)),
    ...(squadConfig.leadsTeammates(name) ? grant("teammate", user) : []),
  ];
}

/** Allows a permission as far as the user's rules do: theirs are played again after ours, so a role only tightens. */
function grant(permission: string, userRules: Rule[]): Rule[] {
  const narrowing = rulesFor([...HOST_DEFAULTS, ...userRules], permission);
  return [rule(permission, "allow"), ...narrowing.map((found) => ({ ...found, permission }))];
}

/** A role's rules, to stand after the host's defaults and the user's rules for all agents. */
export function permissionsOf(
  role: Role,
  squadConfig: SquadConfig,
  dirs: ProjectDirs,
  { own, skills = [] }: UserConfig,
): Rule[] {
  const user = squadConfig.userRules(role.name);
  const inherits = role.rights.has.includes("*");
  const outside = [
    ...(inherits ? [] : [rule("external_directory", "ask")]),
    rule("external_directory", "allow", statePath(dirs, "output", "*")),
    ...rulesFor(user, "external_directory").map((found) => ({ ...found, permission: "external_directory" })),
  ];
  const granted = role.rights.has.flatMap((permission) => {
    if (permission === "*")
      return [rule("question", "allow"), ...user, ...(deniesAll(user, "skill") ? [] : [rule("skill", "deny", SKILL)])];
    if (permission === "skill")
      return skillGrant(user, role.base === "orchestrator" ? [SKILL] : skills.filter((name) => name !== SKILL));
    if (permission === "question") return [rule("question", "allow")];
    // A blanket rule of the user's is about their files and shell; it must not leave a job unable to hand in work.
    return grant(permission, permission.startsWith("squad_") ? user.filter((found) => found.permission !== "*") : user);
  });
  return [
    ...(inherits ? [] : [rule("*", "deny"), ...grant("doom_loop", user)]),
    ...granted,
    ...outside,
    ...role.rights.never.map((permission) => rule(permission, "deny")),
    ...own,
    ...SQUAD_TOOLS.filter((tool) => !squadConfig.may(role, tool)).map((tool) => rule(tool, "deny")),
    ...(squadConfig.leadsTeammates(role.name) ? grant("teammate", user) : []),
    ...(role.base === "orchestrator" ? [rule("question", "allow")] : []),
    ...squadConfig.delegationRules(role),
  ];
}

/** By name, so that a role with none is not offered the tool, nor the host's own skills. */
const skillGrant = (user: Rule[], names: string[]): Rule[] => [
  rule("skill", "deny"),
  ...names.map((name) => rule("skill", actionFor(user, "skill", name) ?? "allow", name)),
];
