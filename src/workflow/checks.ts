import type { CheckResult } from "./events.ts";
import { isStage, type Job, type Piece } from "./job.ts";

export const isGreen = (result: CheckResult): boolean => result.status === "passed" || result.status === "flaky";

export const holdsWork = (job: Job, result: CheckResult): boolean =>
  !isGreen(result) && !job.excused.includes(result.command);

const distinct = (commands: string[]): string[] => [...new Set(commands)];

export const projectChecks = (job: Job): string[] => distinct([...job.rules.checks, ...(job.plan?.checks ?? [])]);

export const allChecks = (job: Job): string[] =>
  distinct([...projectChecks(job), ...(job.plan?.stages.flatMap((stage) => stage.checks ?? []) ?? [])]);

export const checksOf = (job: Job, piece: Piece): string[] =>
  isStage(piece) ? distinct([...(piece.stage.checks ?? []), ...job.rules.checks]) : allChecks(job);

export function setupOf({ rules, plan }: Job): string[] {
  const given = distinct([...(rules.setup ?? []), ...(plan?.setup ?? [])]);
  return given.length > 0 ? given : (rules.usualSetup ?? []);
}

/** Of a piece's latest round. A setup line that passed proves nothing. */
export const passedChecks = (job: Job, piece: Piece): CheckResult[] =>
  piece.rounds.at(-1)?.checks.filter((one) => isGreen(one) && checksOf(job, piece).includes(one.command)) ?? [];
