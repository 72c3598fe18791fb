import type { ProjectDirs } from "../base/project-dirs.ts";
import { bullets, clip, lines, listOf, oneLine, paragraphs, plain } from "../base/text.ts";
import { checkReport } from "../present/check-report.ts";
import { findingText } from "../present/labels.ts";
import { stepOf } from "../present/pieces.ts";
import { proofLines, warningText } from "../present/proof-text.ts";
import { builtRows } from "../present/reports.ts";
import { allChecks, holdsWork, isGreen, passedChecks, projectChecks } from "../workflow/checks.ts";
import type { CheckResult, Finding, Stage } from "../workflow/events.ts";
import { hasOneReview, isStage, type Job, nameOf, type Piece, piecesOf, type Round } from "../workflow/job.ts";
import type { StepOf } from "../workflow/next.ts";
import { NO_DESIGN } from "../workflow/plan.ts";
import { lacksTests, standingProof } from "../workflow/proof.ts";
import { inWorkspace } from "../workspace/environment.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** What each child is told. Of an author's own words, a reviewer gets only the answers that were meant for it. */

export const section = (title: string, body?: string | false | 0): string | undefined =>
  body ? `## ${title}\n${body}` : undefined;

export function assignmentName(job: Job, piece: Piece, task: "write" | "review"): string {
  if (isStage(piece)) return task === "write" ? `stage ${piece.id}` : `stage review ${piece.id}`;
  if (task === "review") return `${piece.id} review`;
  return piece === job.design ? "design" : "acceptance fix";
}

export const requirementsSection = (job: Job): string | undefined =>
  section("Signed requirements", lines(...job.requirements.map(({ id, text }) => `${id}: ${text}`)));

function instructionsSection({ instructions }: Job): string {
  const from = (who: string): string =>
    bullets(instructions.filter((said) => said.from === who).map(({ about, text }) => `On ${about}: ${text}`));
  return paragraphs(
    section("The human's later words, which rank with the requirements (the last counts most)", from("human")),
    section("Passed on by the orchestrator (not signed: the requirements win)", from("orchestrator")),
  );
}

const stageText = (stage: Stage): string =>
  lines(
    `${stage.id}: ${stage.title}`,
    stage.brief,
    `Requirements: ${stage.requirements.join(", ")}. Files: ${stage.files.join(", ")}`,
    stage.after?.length && `After: ${stage.after.join(", ")}`,
    stage.checks?.length && `Checks: ${stage.checks.join(" ; ")}`,
    stage.proof === false && "Proof: false, so no test has to notice it",
  );

const planText = ({ plan }: Job): string =>
  paragraphs(
    plan?.design,
    ...(plan?.stages ?? []).map(stageText),
    plan?.setup?.length && `Setup: ${plan.setup.join(" ; ")}`,
    `Whole-project checks: ${plan?.checks.join(" ; ") || "none"}`,
  );

/** Spaces and line breaks stay, since a finding may be about them. */
export const findingRow = (finding: Finding): string =>
  clip(plain(findingText(finding)), 1500).replaceAll("\n", "\n  ");

export const builtSection = (job: Job, pieces: Piece[] = [...job.stages, job.acceptance]): string | undefined =>
  section("Built so far", lines(...builtRows(pieces)));

/** Without an architect, what the orchestrator found out stands in for a design. */
const designSections = (job: Job, piece: Piece, heading: string): string =>
  job.plan?.design === NO_DESIGN
    ? paragraphs(section("Context", job.context))
    : paragraphs(section("Design", job.plan?.design), isStage(piece) && section(heading, stageText(piece.stage)));

const findingsOf = (round?: Round): string[] =>
  round?.reviews.flatMap(({ verdict, findings }) =>
    verdict === "reject" ? findings.map((finding) => findingRow(finding)) : [],
  ) ?? [];

/** The last rejection, also when rounds of red checks came after it. */
const lastFindings = (piece: Piece): string[] => {
  const reviewed = piece.rounds.findLast((round) => round.reviews.length > 0);
  return findingsOf(reviewed).slice(0, 50);
};

function progressSection(job: Job): string | undefined {
  const rows = [...job.stages, job.acceptance].map((piece) =>
    lines(
      `${nameOf(piece)}: ${piece.status === "merged" ? stepOf(piece) : "not approved"}`,
      ...(piece.status === "merged" ? [] : lastFindings(piece)).map((finding) => `  ${finding}`),
      ...(piece.rounds.at(-1)?.checks ?? []).flatMap((result) =>
        holdsWork(job, piece, result) ? `  red: ${result.command}` : [],
      ),
    ),
  );
  return section(
    "Work so far. An approved stage that you leave exactly as it is stays approved",
    job.plansSigned > 0 && bullets(rows),
  );
}

export function architectBrief(job: Job, patch?: string, files?: string): string {
  const hasDesign = job.plan?.design !== NO_DESIGN;
  return paragraphs(
    `Job: ${job.title}`,
    section("The human has asked for a revised plan, because of this", job.replanReason),
    requirementsSection(job),
    section("Context", job.context),
    instructionsSection(job),
    section("Checks that always run", bullets(job.settings.checks)),
    section(
      "Installs dependencies unless you give setup",
      bullets(job.settings.setup?.length ? job.settings.setup : (job.settings.usualSetup ?? [])),
    ),
    hasDesign
      ? section("The plan to revise", job.plan && planText(job))
      : section("Checks that were proposed", bullets(job.plan?.checks ?? [])),
    section("Findings to address", bullets(lastFindings(job.design))),
    progressSection(job),
    section("What the job has changed so far", patch),
    files,
    "Hand in the whole plan with squad_plan.",
  );
}

interface Situation {
  /** The session has had the whole brief before, and gets only what is new. */
  knowsJob: boolean;
  workspace: Workspace;
  /** Of the setup lines that have just run. */
  setup: CheckResult[];
  /** For an acceptance fix: all that the job has changed. */
  patch?: string;
  files?: string;
}

const CONFLICTS =
  "Merge conflicts. Others changed these files too, and their work is now in your folder. Resolve each so that both sides' purpose holds, and remove the markers; make a lockfile anew with its tool. A file without markers was deleted by one side";
const OBSTACLES =
  "These cannot be written into the user's folder, which has something of its own there that you cannot see. Move or rename yours, or report that you are blocked";

export function developerBrief(
  dirs: ProjectDirs,
  job: Job,
  piece: Piece,
  { knowsJob, workspace, setup, patch, files }: Situation,
): string {
  const last = piece.rounds.at(-1);
  const earlier = last?.checks.filter(({ command }) => !setup.some((one) => one.command === command)) ?? [];
  const reds = [...setup, ...earlier].filter((result) => holdsWork(job, piece, result));
  const redBefore = job.baseline?.filter((result) => !isGreen(result)) ?? [];
  const unproven = last?.proof?.warnings.filter((one) => lacksTests(one) || one.kind === "unnoticed_line") ?? [];
  const obstacles = piece.obstacles?.filter(({ path }) => piece.conflicts.includes(path)) ?? [];
  const start = isStage(piece) ? piece.from : job.base?.commit;
  const brief = paragraphs(
    !knowsJob && paragraphs(`Job: ${job.title}`, requirementsSection(job), designSections(job, piece, "Your stage")),
    !knowsJob && !isStage(piece) && "All stages are written. Fix what is named below, and nothing else.",
    !knowsJob &&
      builtSection(
        job,
        job.stages.filter(({ id }) => !isStage(piece) || piece.buildsOn.includes(id)),
      ),
    !knowsJob && section("Checks of the whole project", bullets(isStage(piece) ? projectChecks(job) : allChecks(job))),
    section(
      "Red before the job. No further test may fail, and your stage's own checks must pass",
      !knowsJob && redBefore.length > 0 && checkReport(dirs, redBefore, 2000),
    ),
    section(
      "The checks pass, but prove nothing. Write tests that fail without your change and assert its results. If none can, say why in forReviewer",
      last?.result === "unproven" && bullets(unproven.map(warningText)),
    ),
    section(CONFLICTS, bullets(piece.conflicts.filter((path) => !obstacles.some((one) => one.path === path)))),
    section(OBSTACLES, bullets(obstacles.map(({ path, why }) => `${path}: ${why}`))),
    instructionsSection(job),
    section("Findings to fix", last?.result === "rejected" || !knowsJob ? bullets(lastFindings(piece)) : ""),
    section(
      "Red checks. If the cause is not in your work, say so in your report",
      reds.length > 0 && checkReport(dirs, reds),
    ),
    (workspace.inPlace ? piece.author : start !== piece.commit) &&
      "Earlier work on this is in the files. Go on from there.",
    !workspace.inPlace &&
      start !== piece.commit &&
      `It is committed, so \`git checkout ${start?.slice(0, 12)} -- <path>\` is how to take all of it out of a file.`,
  );
  // The requirements and the first design were written with the user's folder in view.
  const moved = workspace.inPlace ? brief : inWorkspace(dirs.root, workspace.root, brief);
  return paragraphs(moved, section("The job's diff", patch), files, "End with squad_report.");
}

function codeSections(dirs: ProjectDirs, job: Job, piece: Piece, patch?: string): string {
  const { changes } = piece;
  const passed = passedChecks(job, piece);
  const checks = piece.rounds.at(-1)?.checks.filter((one) => !isGreen(one) || passed.includes(one)) ?? [];
  const redBefore =
    job.baseline?.filter(({ command }) => checks.some((now) => now.command === command && !isGreen(now))) ?? [];
  const overruled = piecesOf(job).flatMap((other) => other.overruled?.problems ?? []);
  return paragraphs(
    section(
      "The work adds what looks like a secret, or the placeholder for one. Reject it unless it is made up or required",
      bullets(changes?.secrets ?? []),
    ),
    designSections(job, piece, "The stage"),
    section("Checks, run by the plugin", checkReport(dirs, checks)),
    section(
      "The same checks before the job. Judge whether they got worse",
      redBefore.length > 0 && checkReport(dirs, redBefore, 4000),
    ),
    section(
      "Proof, by the plugin's experiments. Reject a test or check that was weakened or changed without a requirement for it",
      bullets(proofLines(standingProof(job, piece)).slice(0, 60)),
    ),
    section("Changed outside the stage's declared files", listOf(changes?.unclaimed ?? [], 40)),
    section(
      "Ignored files that were changed. They are no part of the work, so it must not need them",
      listOf(changes?.ignored ?? [], 40),
    ),
    section("Overruled by the human: no ground for rejection", clip(bullets(overruled), 4000)),
    job.plansSigned > 1 &&
      section(
        "Files that the stages changed",
        listOf([...new Set(job.stages.flatMap((stage) => stage.changes?.files ?? []))], 60),
      ),
    section("Diff", patch),
  );
}

/** Those since the piece's last review. The final review hears the stages' too, since their warnings still stand. */
function claimsAbout(job: Job, piece: Piece): string[] {
  const unheard = piece.rounds.slice(piece.rounds.slice(0, -1).findLastIndex(({ reviews }) => reviews.length > 0) + 1);
  const ofStages = piece === job.acceptance ? job.stages.flatMap(({ rounds }) => rounds) : [];
  return [...ofStages, ...unheard]
    .flatMap(({ forReviewer }) => (forReviewer ? oneLine(forReviewer, 1500) : []))
    .slice(-10);
}

export function reviewerBrief(
  dirs: ProjectDirs,
  job: Job,
  { piece, requirements }: StepOf<"review">,
  patch?: string,
  files?: string,
): string {
  const earlier = piece.rounds.slice(0, -1).flatMap(findingsOf).slice(-50);
  const evidence =
    piece === job.design
      ? "the id of a stage that covers it"
      : "a path:line, a deleted path, or in backticks a passed check or test";
  return paragraphs(
    `Job: ${job.title}${isStage(piece) && hasOneReview(job) ? ". It has one stage, so this is its final review." : ""}`,
    requirementsSection(job),
    instructionsSection(job),
    piece === job.design ? section("The plan", planText(job)) : codeSections(dirs, job, piece, patch),
    section("Earlier findings. Judge whether they are fixed, and what has changed", bullets(earlier)),
    section("The author's claims. They are no evidence: check each against the code", bullets(claimsAbout(job, piece))),
    files,
    requirements.length > 0
      ? `Under review: ${requirements.join(", ")}. For each, the evidence is ${evidence}. End with squad_verdict.`
      : "Under review: no requirement is complete with this work, so judge it by its brief. End with squad_verdict.",
  );
}
