import type { Rule } from "../../base/host.ts";

const compiled = new Map<string, RegExp>();

/** opencode's wildcards: `*` and `?` match any character, and a final ` *` also matches no arguments at all. */
export function matchesWildcard(pattern: string, subject: string): boolean {
  let regex = compiled.get(pattern);
  if (!regex) {
    const source = pattern
      .replaceAll("\\", "/")
      .replace(/[.+^${}()|[\]]/g, "\\$&")
      .replaceAll("*", ".*")
      .replaceAll("?", ".")
      .replace(/ \.\*$/, "( .*)?");
    regex = new RegExp(`^${source}$`, process.platform === "win32" ? "si" : "s");
    compiled.set(pattern, regex);
  }
  return regex.test(subject.replaceAll("\\", "/"));
}

export const rulesFor = (rules: Rule[], permission: string): Rule[] =>
  rules.filter((rule) => matchesWildcard(rule.permission, permission));

export const actionFor = (rules: Rule[], permission: string, subject: string): Rule["action"] | undefined =>
  rulesFor(rules, permission).findLast((rule) => matchesWildcard(rule.pattern, subject))?.action;

export const rule = (permission: string, action: Rule["action"], pattern = "*"): Rule => ({
  permission,
  pattern,
  action,
});

/** Whether the rules leave nothing of this permission, in which case a host hides its tools. */
export function deniesAll(rules: Rule[], permission: string): boolean {
  const last = rulesFor(rules, permission).at(-1);
  return last?.pattern === "*" && last.action === "deny";
}
