import { bullets, counted, fenced, lines, listOf, oneLine, paragraphs } from "../../base/text.ts";
import type { Entry } from "../../workflow/events.ts";
import { everChangingFiles, type Job, type Piece, phaseOf } from "../../workflow/job.ts";
import { dueDecision } from "../../workflow/next.ts";
import { costText, findingText, standing, whereTheWorkIs } from "../labels.ts";
import { type CheckView, checkView, pieceBadge, pieceView, type RoundView, workedPieces } from "../pieces.ts";
import { overruledProblems } from "../reports.ts";
import { requirementViews } from "../requirements.ts";
import { decisionViews } from "../signatures.ts";
import { code, inline, quoted, table, timeText } from "./markdown.ts";

export const rolesOf = (job: Job): string[] => [
  ...new Set(job.assignments.map(({ role }) => role).filter((role) => /^[a-z][\w-]*$/.test(role))),
];

/** A role's page may not take the name of another. */
export const rolePageName = (role: string): string =>
  ["board", "design", "requirements"].includes(role) ? `${role}-role.md` : `${role}.md`;

export function boardPage(job: Job): string {
  const pages = ["requirements.md", ...(job.plan ? ["design.md"] : []), ...rolesOf(job).map(rolePageName)];
  const worked = workedPieces(job);
  // The page is written between steps, so it cannot tell a pause. Only a due decision is sure to stop the work.
  const running = !dueDecision(job);
  return paragraphs(
    `# ${inline(job.title)}`,
    bullets([
      `Phase: ${job.outcome ? "ended" : phaseOf(job)}`,
      `Status: ${inline(standing(job))}`,
      ...(job.outcome ? [whereTheWorkIs(job) ?? []].flat() : []),
      ...job.notices.map(inline),
      `Cost: ${costText(job.spent)}`,
      `Opened: ${timeText(job.openedAt)}`,
      `Pages: ${pages.map((name) => `[${name}](${name})`).join(", ")}`,
      ...Object.entries(job.holds).map(([command, why]) => `**Held by /${command}:** ${inline(why)}`),
    ]),
    warningsSection(job),
    job.stages.length > 0 && paragraphs("## Stages", graph(job, running)),
    "## Requirements and evidence",
    evidenceTable(job),
    "## Signatures and decisions",
    decisionTable(job),
    job.baseline?.length && paragraphs("## Checks before the job", bullets(job.baseline.map(checkView).map(checkLine))),
    worked.length > 0 && paragraphs("## Rounds", ...worked.map((piece) => pieceSection(job, piece, running))),
    job.spent.length > 0 && paragraphs("## Cost", costTable(job)),
  );
}

/** What a gate warns of and no round shows. A gate that is cut to fit sends its reader here. */
function warningsSection(job: Job): string | false {
  const due = dueDecision(job);
  if (!due) return false;
  const changes = due.piece?.changes;
  const listed = (title: string, paths: string[] = []): string[] =>
    paths.length > 0 ? [`${title}: ${paths.map(code).join(", ")}`] : [];
  const warnings = [
    ...listed("Adds a secret, or the placeholder for one", changes?.secrets),
    ...listed("Put back after an agent's command", job.putBack),
    ...(job.settings.roleFaults ?? []).map((fault) => `Role file left out: ${inline(fault)}`),
    ...listed("Keeps changing in the workspace", everChangingFiles(job)),
    ...overruledProblems(job).map((problem) => `Overruled by you: ${inline(problem)}`),
    ...listed("Changed since the review, and only checked", job.changedSinceReview),
    ...listed("Not part of the work, since git ignores them", changes?.ignored),
  ];
  return warnings.length > 0 && paragraphs("## Before you decide", bullets(warnings));
}

function graph(job: Job, running: boolean): string {
  const { stages } = job;
  const nodeOf = new Map(stages.map((piece, index) => [piece.id, `s${index}`]));
  const label = (text: string): string =>
    oneLine(text, 60).replace(/[^\p{L}\p{N} .,:()/-]/gu, (sign) => `#${sign.codePointAt(0)};`);
  const nodes = stages.map(
    (piece) =>
      `  ${nodeOf.get(piece.id)}["${label(`${piece.id}: ${piece.stage.title}`)} (${pieceBadge(job, piece, running).label})"]`,
  );
  const edges = stages.flatMap(({ id, stage }) =>
    (stage.after ?? []).map((after) => `  ${nodeOf.get(after)} --> ${nodeOf.get(id)}`),
  );
  return fenced(lines("flowchart LR", ...nodes, ...edges), "mermaid");
}

function evidenceTable(job: Job): string {
  const rows = requirementViews(job).map(({ id, text, stages, state, label, evidence, by }) => [
    `**${id}** ${inline(text)}`,
    inline(stages.join(", ")),
    inline(evidence ?? "none"),
    state === "unmet" || state === "overruled" ? `**${label}**` : label,
    inline(by ?? ""),
  ]);
  return table(["Requirement", "Stage", "Evidence", "Verdict", "By"], rows);
}

function decisionTable(job: Job): string {
  const rows = decisionViews(job).map(({ at, about, label, text, who, hash }) => [
    timeText(at),
    inline(about),
    label + (text ? `: ${inline(text)}` : ""),
    inline(who),
    code(hash.slice(0, 12)),
  ]);
  return rows.length > 0 ? table(["When", "About", "Decision", "Who", "Hash"], rows) : "None yet.";
}

const costTable = ({ spent }: Job): string =>
  table(
    ["Role", "Model", "Calls", "Tokens", "Cost"],
    spent.map((row) => [inline(row.role), inline(row.model), `${row.calls}`, `${row.tokens}`, costText([row])]),
  );

const checkLine = ({ command, label }: CheckView): string => `${code(command)} ${inline(label)}`;

const roundItem = (round: RoundView, index: number): string =>
  lines(
    `${index + 1}. **${round.label}**`,
    ...round.checks.map((check) => `    - ${checkLine(check)}`),
    ...round.proof.map(({ label }) => `    - ${inline(label)}`),
    ...round.reviews.flatMap(({ role, label, findings }) => [
      `    - ${inline(role)} ${label}`,
      ...findings.map((finding) => `      - ${inline(findingText(finding))}`),
    ]),
  );

function pieceSection(job: Job, piece: Piece, running: boolean): string {
  const { changes } = piece;
  const { name, label, rounds, trouble } = pieceView(job, piece, running);
  return paragraphs(
    `### ${inline(name)}: ${label}`,
    lines(...rounds.map(roundItem)),
    changes && `Changed ${counted(changes.fileCount, "file")}: ${listOf(changes.files.map(code), 30)}`,
    changes?.tests?.length &&
      `Existing tests touched: ${changes.tests.map(({ path, what }) => `${code(path)} (${inline(what)})`).join(", ")}`,
    changes?.outside?.length &&
      `Changed by the user or a check, outside the job: ${listOf(changes.outside.map(code), 30)}`,
    trouble && `**${inline(trouble)}**`,
  );
}

/** Everything that one role was assigned and handed in, in order. */
export function rolePage(job: Job, entries: Entry[], role: string): string {
  const writers = new Map<string, string>();
  const parts = entries.map((entry): string | false => {
    if (entry.type === "assignment_started" && entry.task === "write") writers.set(entry.piece, entry.role);
    const heading = (what: string): string => `## ${inline(what)}, ${timeText(entry.at)}`;
    switch (entry.type) {
      case "plan_submitted":
        return (
          writers.get("design") === role &&
          paragraphs(heading("design"), bullets(entry.plan.stages.map(({ id, title }) => inline(`${id}: ${title}`))))
        );
      case "work_reported":
        return writers.get(entry.piece) === role && paragraphs(heading(`${entry.piece}: done`), quoted(entry.summary));
      case "work_stalled":
        return (
          entry.stall.reason === "blocked" &&
          writers.get(entry.piece) === role &&
          paragraphs(heading(`${entry.piece}: blocked`), quoted(entry.stall.detail))
        );
      case "verdict_given":
        return (
          entry.role === role &&
          paragraphs(
            heading(`${entry.piece}: ${entry.verdict.verdict}`),
            bullets([
              ...entry.verdict.requirements.map(({ id, met, evidence }) =>
                inline(`${id} ${met ? "met" : "not met"}: ${evidence}`),
              ),
              ...entry.verdict.findings.map((finding) => inline(findingText(finding))),
            ]),
          )
        );
      default:
        return false;
    }
  });
  const rows = job.assignments
    .filter((assignment) => assignment.role === role)
    .map(({ at, piece, model, outcome }) => [
      timeText(at),
      inline(piece),
      inline(model),
      inline(outcome ?? "not ended"),
    ]);
  return [
    `# ${inline(role)}: ${inline(job.title)}`,
    table(["Started", "Piece", "Model", "Outcome"], rows),
    ...parts.filter(Boolean),
  ].join("\n\n");
}
