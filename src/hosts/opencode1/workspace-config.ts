import { resolve } from "node:path";
import type { Config } from "@opencode-ai/sdk/v2";
import { relativePath } from "../../base/files.ts";
import type { Rule } from "../../base/host.ts";
import type { ProjectDirs } from "../../base/project-dirs.ts";
import { matchesWildcard } from "../../config/roles/rules.ts";
import { instructionsAbove } from "../folders.ts";
import { configFrom, type PermissionConfig, rulesFrom } from "./permissions.ts";

/** The patterns for what may follow `prefix` in a path that `pattern` matches. */
const after = (prefix: string, pattern: string): string[] =>
  Array.from(pattern, (_, index) => index).flatMap((index) => {
    if (!matchesWildcard(pattern.slice(0, index + 1), prefix)) return [];
    return pattern.slice(pattern[index] === "*" ? index : index + 1) || [];
  });

/** The host matches a file by its path from the worktree, so a rule that spells out the user's folder is repeated without it. */
export function workspaceRules(rules: Rule[], { root }: ProjectDirs, worktree: string): Rule[] {
  const way = relativePath(worktree, root);
  return rules.flatMap((rule) => {
    if (!["read", "edit"].includes(rule.permission)) return rule;
    const prefixes = [way, rule.pattern.startsWith("*") ? "" : root].filter(Boolean);
    const patterns = new Set([rule.pattern, ...prefixes.flatMap((prefix) => after(`${prefix}/`, rule.pattern))]);
    return [...patterns].map((pattern) => ({ ...rule, pattern }));
  });
}

/** Other plugins go on changing a config, and may have put functions into it. */
function copyOf<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copyOf) as T;
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, copyOf(inner)])) as T;
}

/** The project's config as a workspace gets it, in place of the one in its copy, which agents can change. */
export function workspaceConfig(project: Config, dirs: ProjectDirs, worktree: string): Config {
  const config = copyOf(project);
  for (const holder of [config, ...Object.values(config.agent ?? {})]) {
    if (holder?.permission)
      holder.permission = configFrom(workspaceRules(rulesFrom(holder.permission as PermissionConfig), dirs, worktree));
  }
  const listed = (config.instructions ?? []).map((path) => (path.startsWith("../") ? resolve(dirs.dir, path) : path));
  // Nobody can undo a child's turn, and the host would keep a snapshot of each workspace for good.
  return { ...config, instructions: [...instructionsAbove(dirs, worktree), ...listed], snapshot: false };
}
