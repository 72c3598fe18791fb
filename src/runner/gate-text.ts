import type { Place } from "../base/place.ts";
import { counted, lines, listOf, oneLine } from "../base/text.ts";
import type { JobFile } from "../boards/job-file.ts";
import { CHECK_WORDS, costText, decisionTitle, findingText, usdText } from "../boards/words.ts";
import { allChecks, isGreen, projectChecks } from "../workflow/checks.ts";
import type { Changes, CheckResult, Stage } from "../workflow/events.ts";
import { isStage, type Job, nameOf, type Piece, piecesOf } from "../workflow/job.ts";
import type { Decision } from "../workflow/next.ts";
import { termsOf } from "../workflow/plan.ts";
import { evidenceFor, waivedRequirements } from "../workflow/review.ts";
import { outputOf } from "./checks.ts";

/** What the human reads before deciding. Models' words are put on one line each, so they cannot pose as ours. */

const MAX_ROWS = 10;

const rows = (items: string[], maxChars = 240, max = MAX_ROWS): string =>
  lines(
    ...items.slice(0, max).map((item) => `  ${oneLine(item, maxChars)}`),
    items.length > max && `  … and ${items.length - max} more`,
  );

const titled = (title: string, items: string[], maxChars?: number): string | false =>
  items.length > 0 && lines(title, rows(items, maxChars));

const requirementRows = (job: Job): string =>
  rows(
    job.requirements.map(({ id, text }) => `${id} ${text}`),
    400,
    15,
  );

export function gateText(place: Place, file: JobFile, decision: Decision): string {
  const { job } = file;
  const { kind, piece = job.design } = decision;
  const title = decisionTitle(decision);
  const body = {
    requirements: () => requirementsText(job),
    design: () => designText(job),
    stage: () => workText(place, job, piece),
    acceptance: () => workText(place, job, piece),
    escalation: () => escalationText(place, job, piece),
    budget: () =>
      `The limit is ${usdText(job.allowanceUsd)} (limits.job_usd). Keep trying allows ${usdText(job.rules.limits.job_usd)} more.`,
  }[kind]();
  const page = kind === "requirements" || kind === "design" ? `${kind}.md` : "board.md";
  return lines(
    `${oneLine(job.title, 100)}: ${title}.`,
    ...Object.entries(job.holds).map(([command, why]) => `HELD by /${command}: ${oneLine(why, 400)}`),
    body,
    `Cost so far: ${costText(file.spent())}. In full: ${file.shown(page)}`,
    kind === "escalation" || kind === "budget" ? "Or type guidance for more rounds." : "Or type what should change.",
  );
}

function requirementsText(job: Job): string {
  const { reviewers, checks } = job.rules;
  return lines(
    requirementRows(job),
    checks.length > 0 && `Checks from your settings: ${oneLine(checks.join(" · "))}`,
    reviewers.length === 0 && "No reviewer is active: nothing will be reviewed.",
  );
}

function reviewLine(job: Job, piece: Piece): string {
  const sole = piece === job.acceptance && piece.rounds.at(-1)?.reviews.length === 0 ? job.stages[0] : undefined;
  const reviews = (sole ?? piece).rounds.at(-1)?.reviews ?? [];
  const said = reviews.map(({ role, verdict }) => `${role} ${verdict === "approve" ? "approved" : "rejected"}`);
  const notes = reviews.flatMap(({ verdict, findings }) => (verdict === "approve" ? findings.map(findingText) : []));
  return lines(said.length > 0 ? `Review: ${oneLine(said.join(", "))}.` : "Nothing was reviewed.", rows(notes, 160, 3));
}

function designText(job: Job): string {
  const stages = job.plan?.stages ?? [];
  const old = (stage: Stage) => job.stages.find(({ id }) => id === stage.id);
  const stays = (stage: Stage): boolean =>
    old(stage)?.status === "approved" && old(stage)?.terms === termsOf(stage, job.requirements);
  const mark = (stage: Stage): string =>
    !job.signedPlan
      ? ""
      : !old(stage)
        ? "NEW "
        : old(stage)?.terms === termsOf(stage, job.requirements)
          ? ""
          : "CHANGED ";
  const row = (stage: Stage): string =>
    `${mark(stage)}${stage.id}: ${oneLine(stage.title, 80)} (${stage.requirements.join(" ")}) in ${listOf(stage.files, 5)}${stage.after?.length ? `; after ${listOf(stage.after, 4)}` : ""}`;
  const dropped = job.stages.filter(({ id }) => !stages.some((stage) => stage.id === id)).map(({ id }) => id);
  const checks = allChecks(job);
  return lines(
    job.foreign && lines("This job was begun on another machine. Its requirements:", requirementRows(job)),
    oneLine(job.plan?.design.replace(/^#.*$/gm, "") ?? "", 300),
    titled("Stages:", stages.filter((stage) => !stays(stage)).map(row)),
    stages.some(stays) &&
      `Stay approved: ${listOf(
        stages.filter(stays).map(({ id }) => id),
        20,
      )}`,
    dropped.length > 0 && `Dropped, with their files left as they are: ${listOf(dropped, 20)}`,
    // Never cut: signing lets each of these run.
    checks.length > 0
      ? `Checks that will run on your machine: ${oneLine(checks.join("  ·  "))}`
      : "There are no checks: nothing will be run to test the work.",
    reviewLine(job, job.design),
    titled("Overruled by you:", job.design.overruled?.problems ?? []),
    !job.rules.developer && "No developer is active: the job ends with this signature.",
  );
}

const lastLines = (place: Place, result: CheckResult): string => oneLine(outputOf(place, result).slice(-200));

function checksText(place: Place, job: Job, results: CheckResult[]): string {
  if (results.length === 0) return "No checks were run.";
  const passed = results.filter(({ status }) => status === "passed").map(({ command }) => command);
  const others = results.flatMap((result) => {
    const before = job.baseline?.find(({ command, status }) => command === result.command && status === "failed");
    if (result.status === "passed") return [];
    const title = `${CHECK_WORDS[result.status].toUpperCase()}: ${oneLine(result.command)}`;
    if (isGreen(result)) return title;
    return lines(
      title,
      before && `  also red before the job: ${lastLines(place, before)}`,
      `  now: ${lastLines(place, result)}`,
    );
  });
  return lines(passed.length > 0 && `Checks passed: ${oneLine(listOf(passed, 8), 400)}`, ...others);
}

/** At the end, also what a stage did to a test that an earlier stage had written. The gravest come first. */
export function changedTests(job: Job, piece: Piece): Changes["tests"] {
  const ofStages = isStage(piece) ? [] : job.stages.flatMap(({ changes }) => changes?.tests ?? []);
  const byPath = new Map([...ofStages, ...(piece.changes?.tests ?? [])].map((change) => [change.path, change]));
  const isMild = ({ what }: { what: string }): number => Number(what === "test changed");
  return [...byPath.values()].sort((a, b) => isMild(a) - isMild(b));
}

function workText(place: Place, job: Job, piece: Piece): string {
  const { changes } = piece;
  const waived = waivedRequirements(job);
  const evidence = job.requirements
    .filter(({ id }) => !isStage(piece) || piece.stage.requirements.includes(id))
    .map(
      ({ id, text }) =>
        `${id} ${oneLine(text, 70)} → ${waived.includes(id) ? "UNMET, overruled" : (evidenceFor(job, id) ?? "no evidence")}`,
    );
  const overruled = piecesOf(job).flatMap(
    (other) => other.overruled?.problems.map((problem) => `${nameOf(other)}: ${problem}`) ?? [],
  );
  const summary = [...(isStage(piece) ? [] : job.stages), piece]
    .flatMap(({ rounds }) => rounds.at(-1)?.summary ?? [])
    .at(-1);
  return lines(
    rows(evidence, 180),
    waived.length > 0 && `Left unmet: ${waived.join(", ")}`,
    checksText(place, job, piece.rounds.at(-1)?.checks ?? []),
    reviewLine(job, piece),
    changes && `Changed ${counted(changes.fileCount, "file")}: ${oneLine(listOf(changes.files, 8))}`,
    titled(
      "EXISTING TESTS OR THEIR CONFIGURATION CHANGED:",
      changedTests(job, piece).map(({ path, what }) => `${path}: ${what}`),
    ),
    changes?.outside.length && `Changed by the user, outside the job: ${oneLine(listOf(changes.outside, 8))}`,
    job.changedSinceReview.length > 0 &&
      `Changed since the review, and only checked: ${oneLine(listOf(job.changedSinceReview, 8))}`,
    titled("Overruled by you:", overruled),
    projectChecks(job).length > 0 && `Try it: ${oneLine(projectChecks(job).join(" && "), 200)}`,
    summary && `The developer says: ${oneLine(summary, 240)}`,
  );
}

function escalationText(place: Place, job: Job, piece: Piece): string {
  const round = piece.rounds.at(-1);
  const reds = (piece === job.design ? job.baseline : round?.checks)?.filter((result) => !isGreen(result)) ?? [];
  return lines(
    oneLine(piece.stall?.detail ?? "", 1200),
    reds.length > 0 && checksText(place, job, reds),
    titled("Findings:", round?.reviews.flatMap(({ findings }) => findings.map(findingText)) ?? []),
  );
}
