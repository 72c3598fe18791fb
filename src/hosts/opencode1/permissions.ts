import { homedir } from "node:os";
import type { Rule } from "../../base/host.ts";
import { rule, rulesFor } from "../../config/roles/rules.ts";

type Action = Rule["action"];
export type PermissionConfig = Action | Record<string, Action | Record<string, Action>>;

// A table of patterns under one of these keys kills the TUI (1.19.5).
const WITHOUT_PATTERNS = ["question", "todowrite", "webfetch", "websearch", "doom_loop"];

export function rulesFrom(config: PermissionConfig = {}): Rule[] {
  if (typeof config === "string") return [rule("*", config)];
  return Object.entries(config).flatMap(([permission, value]) =>
    typeof value === "string"
      ? rule(permission, value)
      : Object.entries(value).map(([pattern, action]) =>
          rule(permission, action, pattern.replace(/^(~|\$HOME)(?=\/|$)/, homedir())),
        ),
  );
}

/** The config has one key per permission, in order. A key that comes again moves to the end, with all that bore on it. */
export function configFrom(rules: Rule[]): Record<string, Action | Record<string, Action>> {
  const config: Record<string, Action | Record<string, Action>> = {};
  rules.forEach(({ permission }, index) => {
    if (rules[index + 1]?.permission === permission) return;
    const bearing = rulesFor(rules.slice(0, index + 1), permission);
    const patterns: Record<string, Action> = {};
    for (const { pattern, action } of bearing.slice(
      Math.max(
        0,
        bearing.findLastIndex((found) => found.pattern === "*"),
      ),
    )) {
      delete patterns[pattern];
      patterns[pattern] = action;
    }
    delete config[permission];
    config[permission] = WITHOUT_PATTERNS.includes(permission) ? (patterns["*"] ?? "ask") : patterns;
  });
  return config;
}
