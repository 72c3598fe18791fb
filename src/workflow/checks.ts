import type { CheckResult } from "./events.ts";
import { isStage, type Job, type Piece } from "./job.ts";

export const isGreen = (result: CheckResult): boolean => result.status === "passed" || result.status === "flaky";

export const holdsWork = (job: Job, result: CheckResult): boolean =>
  !isGreen(result) && !job.excused.includes(result.command);

const distinct = (commands: string[]): string[] => [...new Set(commands)];

export const projectChecks = (job: Job): string[] => distinct([...job.rules.checks, ...(job.plan?.checks ?? [])]);

export const allChecks = (job: Job): string[] =>
  distinct([...projectChecks(job), ...(job.plan?.stages.flatMap((stage) => stage.checks ?? []) ?? [])]);

const ownChecks = (piece: Piece): string[] => (isStage(piece) ? (piece.stage.checks ?? []) : []);

export const checksOf = (job: Job, pieces: Piece[]): string[] =>
  pieces.every(isStage) ? distinct([...pieces.flatMap(ownChecks), ...job.rules.checks]) : allChecks(job);

/** Who may have turned a check red: those that list it, else all that were just written. */
export function suspectsOf(command: string, written: Piece[]): Piece[] {
  const owners = written.filter((piece) => ownChecks(piece).includes(command));
  return owners.length > 0 ? owners : written;
}

/** Suspects take turns, so that several developers never chase one failure at once. */
export function nextToFix(suspects: Piece[]): Piece | undefined {
  const reds = (piece: Piece): number => piece.rounds.filter((round) => round.result === "red").length;
  return suspects.toSorted((a, b) => reds(a) - reds(b))[0];
}
