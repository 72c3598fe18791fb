import type { CheckResult } from "./events.ts";
import { hasOneReview, isStage, type Job, type Piece, piecesOf } from "./job.ts";

export const isGreen = (result: CheckResult): boolean => result.status === "passed" || result.status === "flaky";

export const ranNoTests = (result: CheckResult): boolean =>
  isGreen(result) && result.tests?.count === 0 && result.tests.complete;

export const namesEveryFailure = ({ status, tests }: CheckResult): boolean =>
  status === "failed" && tests?.complete === true && tests.failed.length > 0;

/** The tests that fail in a result and in none of the earlier ones, or nothing where the output cannot tell. */
export function newFailures(result: CheckResult, earlier: CheckResult[]): string[] | undefined {
  if (!result.tests || earlier.length === 0 || !earlier.every(({ tests }) => tests)) return undefined;
  const known = earlier.flatMap(({ tests }) => tests?.failed ?? []);
  // Two tests may have one name, so each earlier failure stands for one.
  const fresh: string[] = [];
  for (const name of result.tests.failed) {
    if (known.includes(name)) known.splice(known.indexOf(name), 1);
    else fresh.push(name);
  }
  // An earlier run that may have stopped short tells only if this one has met the same failures, and more.
  if (!earlier.every(({ tests }) => tests?.complete))
    return known.length === 0 && fresh.length > 0 && fresh.length < result.tests.failed.length ? fresh : undefined;
  return fresh.length > 0 || namesEveryFailure(result) ? fresh : undefined;
}

const overruledResults = (job: Job): CheckResult[] =>
  piecesOf(job).flatMap(({ overruled, rounds }) => (overruled && rounds.at(-1)?.checks) || []);

/** The failures that are new since the baseline, and that the human has not overruled. */
const newFailuresIn = (job: Job, result: CheckResult): string[] | undefined =>
  newFailures(
    result,
    [...(job.baseline ?? []), ...overruledResults(job)].filter(({ command }) => command === result.command),
  );

/** A stage's own check is never excused. */
export const holdsWork = (job: Job, piece: Piece, result: CheckResult): boolean =>
  !isGreen(result) &&
  (!job.excused.includes(result.command) ||
    (isStage(piece) && Boolean(piece.stage.checks?.includes(result.command))) ||
    Boolean(newFailuresIn(job, result)?.length));

export const redChecks = ({ rounds }: Piece): CheckResult[] =>
  rounds.at(-1)?.checks.filter((one) => !isGreen(one)) ?? [];

/** Red at the baseline and now, with nothing to show that it is for the same reason, and not yet overruled. */
export const doubtfulChecks = (job: Job, piece: Piece): CheckResult[] =>
  redChecks(piece).filter((result) => {
    const isSame = ({ command }: CheckResult): boolean => command === result.command;
    const ranAtBaseline = job.baseline?.some((one) => isSame(one) && (isGreen(one) || one.status === "failed"));
    const isOverruled = overruledResults(job).some((one) => isSame(one) && !isGreen(one));
    return ranAtBaseline && !isOverruled && !newFailuresIn(job, result);
  });

const distinct = (commands: string[]): string[] => [...new Set(commands)];

export const projectChecks = (job: Job): string[] => distinct([...job.settings.checks, ...(job.plan?.checks ?? [])]);

export const allChecks = (job: Job): string[] =>
  distinct([...projectChecks(job), ...(job.plan?.stages.flatMap((stage) => stage.checks ?? []) ?? [])]);

/** No final review comes before the checks of the whole project. */
export const checksOf = (job: Job, piece: Piece): string[] =>
  isStage(piece) && !hasOneReview(job)
    ? distinct([...(piece.stage.checks ?? []), ...job.settings.checks])
    : allChecks(job);

export function setupOf({ settings, plan }: Job): string[] {
  const given = distinct([...(settings.setup ?? []), ...(plan?.setup ?? [])]);
  return given.length > 0 ? given : (settings.usualSetup ?? []);
}

/** Of a piece's latest round. A setup line that passed proves nothing. */
export const passedChecks = (job: Job, piece: Piece): CheckResult[] =>
  piece.rounds.at(-1)?.checks.filter((one) => isGreen(one) && checksOf(job, piece).includes(one.command)) ?? [];
