import { join } from "node:path";
import type { AgentConfig, Config } from "@opencode-ai/sdk/v2";
import type { Rule } from "../../base/host.ts";
import { promptOf } from "../../config/roles/load.ts";
import { outsiderRules, permissionsOf } from "../../config/roles/permissions.ts";
import { SQUAD_TOOLS } from "../../config/roles/rights.ts";
import { deniesAll, rule } from "../../config/roles/rules.ts";
import type { Plugin } from "../../plugin/plugin.ts";
import type { OpenCode1 } from "./host.ts";
import { configFrom } from "./permissions.ts";
import { ASK_MARK } from "./shell.ts";
import { projectSkills } from "./skills.ts";

const CONFIG_PATTERNS = ["opencode.json*", "*/opencode.json*", ".opencode/*", "*/.opencode/*", "*/opencode/*.json*"];

const askingForCommands = (rules: Rule[]): Rule[] =>
  deniesAll(rules, "bash") ? [] : [rule("bash", "ask", `*${ASK_MARK}*`)];

/** A hook cannot open a permission prompt here, so the rules that open one are laid in advance. */
const askingRules = (rules: Rule[]): Rule[] => [
  ...askingForCommands(rules),
  ...(deniesAll(rules, "edit") ? [] : CONFIG_PATTERNS.map((pattern) => rule("edit", "ask", pattern))),
  // The host sends a call of a hidden tool here, where the guard can say why it is refused.
  rule("invalid", "allow"),
];

/** Adds roles, commands and the skill. Returns each role's rules as the host will apply them. */
export function configure(config: Config, plugin: Plugin, host: OpenCode1): Map<string, Rule[]> {
  const { agent, permission, small_model, shell } = config;
  const { squadConfig, dirs, packageRoot, commands } = plugin;
  host.user = structuredClone({ agent, permission, small_model, shell });
  host.hasOtherPlugins = (config.plugin?.length ?? 0) > 1;
  host.skills = projectSkills(dirs, config.skills?.paths);
  const agents: Record<string, AgentConfig | undefined> = { ...config.agent };
  const { shared } = host.userConfig("build");
  const applied = new Map<string, Rule[]>();

  for (const name of new Set(["build", "plan", "general", ...Object.keys(agents)])) {
    if (squadConfig.role(name) || ["explore", "title", "summary", "compaction"].includes(name)) continue;
    const user = host.userConfig(name);
    const rules = [
      ...user.own,
      ...outsiderRules(name, squadConfig, user),
      ...askingForCommands([...shared, ...user.own]),
    ];
    agents[name] = { ...agents[name], permission: configFrom(rules) };
  }
  for (const role of squadConfig.roles) {
    const own = permissionsOf(role, squadConfig, dirs, host.userConfig(role.name));
    const rules = [...own, ...askingRules([...shared, ...own])];
    applied.set(role.name, [...shared, ...rules]);
    const { description, temperature, color } = role;
    const mode = role.base === "orchestrator" ? "primary" : "subagent";
    const defaults = { mode, description, temperature, color, model: squadConfig.models(role.name)[0]?.id };
    const users = withoutGaps(agents[role.name]);
    // An agent file without a body comes with an empty prompt.
    const prompt = users.prompt || promptOf(role);
    agents[role.name] = { ...withoutGaps(defaults), ...users, prompt, permission: configFrom(rules) };
  }
  config.agent = agents;
  // For the agents that are not in the config: the host's hidden ones, and those of later plugins.
  config.permission = configFrom([...shared, ...SQUAD_TOOLS.map((tool) => rule(tool, "deny"))]);
  config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), join(packageRoot, "skills")] };
  const ours = commands.map(({ name, description }) => [name, { description, template: `/${name} $ARGUMENTS` }]);
  // A command that the user has defined under one of these names stays theirs.
  config.command = { ...Object.fromEntries(ours), ...config.command };
  return applied;
}

const withoutGaps = (fields: object = {}): AgentConfig =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
