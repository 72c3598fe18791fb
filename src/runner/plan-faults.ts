import { REDACTED } from "../base/project-dirs.ts";
import { riskOf } from "../guard/git.ts";
import { readShellLine } from "../guard/shell-parse.ts";
import type { Plan } from "../workflow/events.ts";
import { planCommands } from "../workflow/plan.ts";
import { type CheckParts, checkRefusal } from "./checks.ts";

function commandFaults(parts: CheckParts, command: string): string[] {
  if (command.includes(REDACTED))
    return [`the check "${command}" holds a placeholder, and must read its secret from a file`];
  const risk = readShellLine(command, parts.dirs.dir).commands.map(riskOf).find(Boolean);
  const why = risk ? `a check may not run ${risk}` : checkRefusal(parts, command)?.replace(/^Refused: |\. .*/g, "");
  return why ? [`the check "${command}" cannot run: ${why}`] : [];
}

/** Why commands of a plan may not run on this machine. */
export const forbiddenCommands = (parts: CheckParts, plan: Plan): string[] =>
  planCommands(plan).flatMap((command) => commandFaults(parts, command));
