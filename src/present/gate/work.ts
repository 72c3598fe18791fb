import type { ProjectDirs } from "../../base/project-dirs.ts";
import { counted, lines, listOf, oneLine } from "../../base/text.ts";
import { outputOf } from "../../store/check-output.ts";
import { doubtfulChecks, isGreen, passedChecks } from "../../workflow/checks.ts";
import type { CheckResult, Size } from "../../workflow/events.ts";
import { isStage, type Job, type Piece } from "../../workflow/job.ts";
import { isAlarm, standingProof } from "../../workflow/proof.ts";
import { IN_PLACE } from "../conditions.ts";
import { CHECK_WORDS, findingText, testsText } from "../labels.ts";
import { shownBy, warningText } from "../proof-text.ts";
import { howToTry, overruledProblems } from "../reports.ts";
import { requirementViews } from "../requirements.ts";
import { type Details, reviewOf, titled, warning } from "./parts.ts";

const lastLines = (dirs: ProjectDirs, result: CheckResult): string =>
  oneLine(result.tests?.failed.length ? testsText(result) : outputOf(dirs, result).slice(-200), 400) || "(no output)";

const troubledChecks = (dirs: ProjectDirs, job: Job, results: CheckResult[]): string =>
  lines(
    ...results.map((result) => {
      const before = job.baseline?.find(({ command, status }) => command === result.command && status === "failed");
      const title = `${CHECK_WORDS[result.status].toUpperCase()}: ${oneLine(result.command)}`;
      if (isGreen(result)) return result.status === "flaky" && title;
      return lines(
        title,
        before && before !== result && `  also red before the job: ${lastLines(dirs, before)}`,
        `  now: ${lastLines(dirs, result)}`,
      );
    }),
  );

const sizeText = ({ fileCount, files, added, removed }: Size): string =>
  `${counted(fileCount, "file")}${added === undefined ? "" : ` (+${added} -${removed})`}: ${oneLine(listOf(files, 4), 200)}`;

/** Requirements are signed already, so one is named only if something is wrong with it. */
export function workText(dirs: ProjectDirs, job: Job, piece: Piece): Details {
  const { changes } = piece;
  const checks = piece.rounds.at(-1)?.checks ?? [];
  const passed = passedChecks(job, piece).flatMap(({ status, command }) => (status === "passed" ? command : []));
  const proof = standingProof(job, piece);
  const unnoticed = proof.warnings.filter((one) => !isAlarm(one)).map(({ where }) => where);
  const requirements = requirementViews(job);
  const own = requirements.filter(({ id }) => !isStage(piece) || piece.stage.requirements.includes(id));
  const met = own.filter(({ state }) => state === "met");
  const unmet = requirements.filter(({ state }) => state === "overruled" || state === "unmet");
  const isProven = shownBy(proof).length > 0 && !proof.warnings.some(isAlarm);
  const unplanned = (isStage(piece) ? [piece] : job.stages)
    .flatMap((one) => one.changes?.unclaimed ?? [])
    .filter((path) => changes?.files.includes(path));
  const review = reviewOf(job, piece);
  const body = [
    warning(
      titled(
        "LEFT UNMET:",
        unmet.map(({ id, text }) => `${id} ${text}`),
      ),
    ),
    warning(troubledChecks(dirs, job, checks)),
    doubtfulChecks(job, piece).length > 0 &&
      "Its output cannot tell whether the job made it worse, so you can only overrule it.",
    warning(titled("WARNINGS:", proof.warnings.filter(isAlarm).map(warningText))),
    titled("Overruled by you:", overruledProblems(job)),
    job.changedSinceReview.length > 0 &&
      `Changed since the review, and only checked: ${oneLine(listOf(job.changedSinceReview, 8))}`,
    changes?.ignored?.length &&
      warning(`NOT PART OF THE WORK, since git ignores them: ${oneLine(listOf(changes.ignored, 8))}`),
    unplanned.length > 0 && `Not in the plan: ${oneLine(listOf([...new Set(unplanned)], 4), 200)}`,
    changes && (changes.fileCount > 0 ? `Changed ${sizeText(changes)}` : "No file was changed."),
    changes?.sinceSeen &&
      `Since you last looked: ${changes.sinceSeen.fileCount > 0 ? sizeText(changes.sinceSeen) : "NO FILE has changed."}`,
    checks.length === 0
      ? "No checks were run."
      : passed.length > 0 &&
        `Checks passed: ${oneLine(listOf(passed, 4), 400)}${isProven ? "; the tests notice the change" : ""}`,
    `${review.line} ${met.length} of ${counted(own.length, "requirement")} met.`,
    changes?.notAsBranch && `Not offered as a branch: ${oneLine(changes.notAsBranch, 300)}.`,
  ];
  const extra = lines(
    review.notes,
    titled("How to try it, in the developers' words:", howToTry(job, piece), 240, 5),
    titled("Proof:", shownBy(proof), 200, 3),
    unnoticed.length > 0 && `No test notices a fault in ${oneLine(listOf(unnoticed, 8))}`,
    titled(
      "Evidence:",
      met.map(({ id, evidence = "" }) => `${id} ${evidence}`),
      100,
      5,
    ),
  );
  return { body, extra };
}

export function escalationText(dirs: ProjectDirs, job: Job, piece: Piece): Details {
  const round = piece.rounds.at(-1);
  const body = [
    oneLine(piece.stall?.detail ?? "", 1200),
    piece.stall?.reason === "workspace" && `If the job works in your folder, ${IN_PLACE}`,
    warning(troubledChecks(dirs, job, (piece === job.design ? job.baseline : round?.checks) ?? [])),
    titled("Findings:", round?.reviews.flatMap(({ findings }) => findings.map(findingText)) ?? []),
  ];
  return { body };
}
