import { REDACTED } from "../base/project-dirs.ts";
import { riskOf } from "../guard/git.ts";
import { readShellLine } from "../guard/shell-parse.ts";
import type { Plan } from "../workflow/events.ts";
import { planCommands } from "../workflow/plan.ts";
import { checkRefusal } from "./checks.ts";
import type { Squad } from "./squad.ts";

function commandFaults(squad: Squad, command: string): string[] {
  if (command.includes(REDACTED))
    return [`the check "${command}" holds a placeholder, and must read its secret from a file`];
  const risk = readShellLine(command, squad.dirs.dir).commands.map(riskOf).find(Boolean);
  const why = risk ? `a check may not run ${risk}` : checkRefusal(squad, command)?.replace(/^Refused: |\. .*/g, "");
  return why ? [`the check "${command}" cannot run: ${why}`] : [];
}

/** Why commands of a plan may not run on this machine. */
export const forbiddenCommands = (squad: Squad, plan: Plan): string[] =>
  planCommands(plan).flatMap((command) => commandFaults(squad, command));
