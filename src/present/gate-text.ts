import { askGit } from "../base/git.ts";
import type { Room } from "../base/host.ts";
import type { Place } from "../base/place.ts";
import { counted, lines, listOf, oneLine } from "../base/text.ts";
import { outputOf } from "../store/check-output.ts";
import type { JobFile } from "../store/job-file.ts";
import { workspaceDir } from "../store/paths.ts";
import { hideSecrets } from "../store/secrets.ts";
import { allChecks, doubtfulChecks, isGreen, passedChecks, setupOf } from "../workflow/checks.ts";
import type { CheckResult, Stage } from "../workflow/events.ts";
import { mergedStages } from "../workflow/facts.ts";
import {
  isStage,
  type Job,
  nameOf,
  type Piece,
  piecesOf,
  restlessFiles,
  termsOf,
  workspaceNumberOf,
} from "../workflow/job.ts";
import type { Decision } from "../workflow/next.ts";
import { isAlarm, standingProof } from "../workflow/proof.ts";
import { evidenceFor, waivedRequirements } from "../workflow/review.ts";
import { fitToRoom } from "./fit.ts";
import { CHECK_WORDS, costText, decisionTitle, findingText, testsText, usdText } from "./labels.ts";
import { shownBy, warningText } from "./proof-text.ts";

// What the human reads before deciding, the gravest first, since a small window cuts the end.
// Models' words are put on one line each, so they cannot pose as ours.

const IN_PLACE = "whatever is saved there during an assignment counts as the job's.";

const rows = (items: string[], maxChars = 240, max = 10): string =>
  lines(
    ...items.slice(0, max).map((item) => `  ${oneLine(item, maxChars)}`),
    items.length > max && `  … and ${items.length - max} more`,
  );

const titled = (title: string, items: string[], maxChars?: number, max?: number): string | false =>
  items.length > 0 && lines(title, rows(items, maxChars, max));

const requirementRows = (job: Job): string =>
  rows(
    job.requirements.map(({ id, text }) => `${id} ${text}`),
    400,
    20,
  );

export function gateText(file: JobFile, decision: Decision, room?: Room): string {
  const { job, place } = file;
  const { kind, piece = job.design } = decision;
  const tryIt = job.inPlace
    ? `It was built in your folder: ${IN_PLACE}`
    : `Try it in ${workspaceDir(place, file.id, workspaceNumberOf(piece))}`;
  const details = {
    requirements: () => requirementsText(job),
    design: () => designText(job),
    stage: () => workText(place, job, piece, tryIt),
    acceptance: () => workText(place, job, piece, tryIt),
    escalation: () => escalationText(place, job, piece),
    budget: () =>
      `The limit is ${usdText(job.allowanceUsd)} (limits.job_usd). Keep trying allows ${usdText(job.rules.limits.job_usd)} more.`,
  }[kind]();
  const text = lines(
    `${oneLine(job.title, 100)}: ${decisionTitle(decision)}.`,
    titled("ADDS A SECRET, or the placeholder for one. Look before you commit:", piece.changes?.secrets ?? [], 240, 5),
    ...Object.entries(job.holds).map(([command, why]) => `HELD by /${command}: ${oneLine(why, 400)}`),
    titled("PUT BACK after an agent's command:", job.putBack),
    ...job.notices.map((notice) => oneLine(notice, 600)),
    titled("ROLE FILES LEFT OUT, so any review of theirs is missing:", job.rules.roleFaults ?? []),
    kind === "acceptance" && branchWarning(place, job),
    restlessFiles(job).length > 0 &&
      `KEEPS CHANGING in the workspace, so only the version shown is signed: ${oneLine(listOf(restlessFiles(job), 8))}`,
    details,
  );
  const body = hideSecrets(place, text).split("\n");
  const page = file.shown(kind === "requirements" || kind === "design" ? `${kind}.md` : "board.md");
  const footer = [
    `Cost so far: ${costText(file.spent())}. In full: ${page}`,
    kind === "escalation" || kind === "budget" ? "Or type guidance for more rounds." : "Or type what should change.",
  ];
  return lines(...(room ? fitToRoom(body, footer, page, room) : [...body, ...footer]));
}

function branchWarning({ root }: Place, { base, inPlace }: Job): string | false {
  const now = base?.branch && !inPlace ? (askGit(root, "symbolic-ref", "-q", "HEAD") ?? "no branch") : base?.branch;
  const short = (ref = ""): string => oneLine(ref.replace("refs/heads/", ""), 60);
  return now !== base?.branch && `CHECKED ON ${short(base?.branch)}, but your folder is now on ${short(now)}.`;
}

function requirementsText(job: Job): string {
  const { reviewers, checks } = job.rules;
  const wishes = job.words.filter(({ about }) => about.startsWith("requirements")).map(({ text }) => text);
  return lines(
    reviewers.length === 0 && "No reviewer is active: nothing will be reviewed.",
    titled("The list is UNCHANGED. These words of yours will stand beside it:", wishes),
    requirementRows(job),
    checks.length > 0 && `Checks from your settings: ${oneLine(checks.join(" · "))}`,
  );
}

function reviewLine(job: Job, piece: Piece): string {
  const sole = piece === job.acceptance && piece.rounds.at(-1)?.reviews.length === 0 ? job.stages[0] : undefined;
  const reviews = (sole ?? piece).rounds.at(-1)?.reviews ?? [];
  const said = reviews.map(({ role, verdict }) => `${role} ${verdict === "approve" ? "approved" : "rejected"}`);
  const notes = reviews.flatMap(({ verdict, findings }) => (verdict === "approve" ? findings.map(findingText) : []));
  return lines(said.length > 0 ? `Review: ${oneLine(said.join(", "))}.` : "Nothing was reviewed.", rows(notes, 160, 3));
}

const stageRow = ({ id, title, requirements, files, after, proof }: Stage): string =>
  `${id}: ${oneLine(title, 80)} (${requirements.join(" ")}) in ${listOf(files, 5)}${after?.length ? `; after ${listOf(after, 4)}` : ""}${proof === false ? "; NO PROOF" : ""}`;

/** Of a plan that the human has seen before, the difference. */
function stagesText(job: Job): string {
  const { plan, seenPlan, stages: pieces, requirements, foreign } = job;
  const stages = plan?.stages ?? [];
  if (!seenPlan || foreign) {
    const present = mergedStages(job);
    return lines(
      titled("Stages:", stages.map(stageRow)),
      present.length > 0 && `In this folder already, and not done again: ${listOf(present, 20)}`,
    );
  }
  const seen = (id: string): Stage | undefined => seenPlan.stages.find((stage) => stage.id === id);
  const changed = stages.filter(
    (stage) => termsOf(stage, []) !== termsOf(seen(stage.id) ?? { ...stage, title: "" }, []),
  );
  const stays = (stage: Stage): boolean =>
    pieces.some(
      ({ id, status, terms }) => id === stage.id && status === "merged" && terms === termsOf(stage, requirements),
    );
  const ids = (title: string, of: Stage[]): string | false =>
    of.length > 0 &&
    `${title}: ${listOf(
      of.map(({ id }) => id),
      20,
    )}`;
  return lines(
    JSON.stringify(plan) === JSON.stringify(seenPlan) && "The plan is UNCHANGED since you last saw it.",
    titled(
      "Since you last saw it:",
      changed.map((stage) => `${seen(stage.id) ? "CHANGED" : "NEW"} ${stageRow(stage)}`),
    ),
    ids("Stay approved", stages.filter(stays)),
    ids(
      "Dropped; what they have merged stays",
      seenPlan.stages.filter(({ id }) => !stages.some((stage) => stage.id === id)),
    ),
    ids(
      "As before, still to do",
      stages.filter((stage) => !stays(stage) && !changed.includes(stage)),
    ),
  );
}

function designText(job: Job): string {
  const checks = allChecks(job);
  return lines(
    job.foreign && "This job was begun on another machine.",
    !job.rules.developer && "No developer is active: the job ends with this signature.",
    // Never summed up: signing lets each of these run.
    checks.length > 0
      ? `Signing lets ${counted(checks.length, "check")} run on your machine: ${oneLine(checks.join(" · "))}`
      : "There are no checks: nothing will be run to test the work.",
    checks.length > 0 &&
      job.rules.limits.proof_minutes &&
      !job.inPlace &&
      !job.rules.inPlace &&
      "For proof they also run on altered code, in the job's copy.",
    setupOf(job).length > 0 && `And, where dependencies change: ${oneLine(setupOf(job).join(" · "))}`,
    (job.inPlace || job.rules.inPlace) && `The job works in your folder: ${IN_PLACE}`,
    titled("Overruled by you:", job.design.overruled?.problems ?? []),
    job.foreign && lines("Requirements:", requirementRows(job)),
    stagesText(job),
    `Approach: ${oneLine(job.plan?.design.replace(/^#.*$/gm, "") ?? "", 300)}`,
    reviewLine(job, job.design),
  );
}

const lastLines = (place: Place, result: CheckResult): string =>
  oneLine(result.tests?.failed.length ? testsText(result) : outputOf(place, result).slice(-200), 400) || "(no output)";

const troubledChecks = (place: Place, job: Job, results: CheckResult[]): string =>
  lines(
    ...results.map((result) => {
      const before = job.baseline?.find(({ command, status }) => command === result.command && status === "failed");
      const title = `${CHECK_WORDS[result.status].toUpperCase()}: ${oneLine(result.command)}`;
      if (isGreen(result)) return result.status === "flaky" && title;
      return lines(
        title,
        before && before !== result && `  also red before the job: ${lastLines(place, before)}`,
        `  now: ${lastLines(place, result)}`,
      );
    }),
  );

function workText(place: Place, job: Job, piece: Piece, tryIt: string): string {
  const { changes } = piece;
  const checks = piece.rounds.at(-1)?.checks ?? [];
  const passed = passedChecks(job, piece)
    .filter(({ status }) => status === "passed")
    .map(({ command }) => command);
  const proof = standingProof(job, piece);
  const unnoticed = proof.warnings.filter((warning) => !isAlarm(warning)).map(({ where }) => where);
  const waived = waivedRequirements(job);
  const evidence = job.requirements
    .filter(({ id }) => !isStage(piece) || piece.stage.requirements.includes(id))
    .map(
      ({ id, text }) =>
        `${id} ${waived.includes(id) ? "UNMET, overruled" : oneLine(evidenceFor(job, id) ?? "no evidence", 90)}: ${text}`,
    );
  const overruled = piecesOf(job).flatMap(
    (other) => other.overruled?.problems.map((problem) => `${nameOf(other)}: ${problem}`) ?? [],
  );
  const reports = [...(isStage(piece) ? [] : job.stages), piece].flatMap(({ id, rounds }) => {
    const summary = rounds.at(-1)?.summary;
    return summary ? `${id}: ${summary}` : [];
  });
  return lines(
    waived.length > 0 && `LEFT UNMET: ${waived.join(", ")}`,
    troubledChecks(place, job, checks),
    doubtfulChecks(job, piece).length > 0 &&
      "Its output cannot tell whether the job made it worse, so you can only overrule it.",
    titled("WARNINGS:", proof.warnings.filter(isAlarm).map(warningText)),
    job.changedSinceReview.length > 0 &&
      `Changed since the review, and only checked: ${oneLine(listOf(job.changedSinceReview, 8))}`,
    checks.length === 0
      ? "No checks were run."
      : passed.length > 0 && `Checks passed: ${oneLine(listOf(passed, 4), 400)}`,
    reviewLine(job, piece),
    titled("Proof:", shownBy(proof), 200, 4),
    unnoticed.length > 0 && `No test notices a fault in ${oneLine(listOf(unnoticed, 8))}`,
    titled("Evidence:", evidence, 180),
    titled("Overruled by you:", overruled),
    changes &&
      (changes.fileCount > 0
        ? `Changed ${counted(changes.fileCount, "file")}: ${oneLine(listOf(changes.files, 8))}`
        : "No file was changed."),
    changes?.ignored?.length && `NOT PART OF THE WORK, since git ignores them: ${oneLine(listOf(changes.ignored, 8))}`,
    tryIt,
    titled("How to try it, in the developers' words:", reports, 240, 5),
  );
}

function escalationText(place: Place, job: Job, piece: Piece): string {
  const round = piece.rounds.at(-1);
  return lines(
    oneLine(piece.stall?.detail ?? "", 1200),
    piece.stall?.reason === "workspace" && `If the job works in your folder, ${IN_PLACE}`,
    troubledChecks(place, job, (piece === job.design ? job.baseline : round?.checks) ?? []),
    titled("Findings:", round?.reviews.flatMap(({ findings }) => findings.map(findingText)) ?? []),
  );
}
