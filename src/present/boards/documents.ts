import { bullets, fenced, lines, paragraphs, plain } from "../../base/text.ts";
import { CONDITIONS_HEADING } from "../../store/hand-edits.ts";
import type { Stage } from "../../workflow/events.ts";
import type { Job } from "../../workflow/job.ts";
import { type Condition, planConditions, requirementsConditions, roleConditions } from "../conditions.ts";
import { code, inline, quoted, safeMarkdown } from "./markdown.ts";

const HAND_EDITS = "While the job is open, an edit to this file counts as your change request.";

/** Commands keep their line breaks, since a shell acts on them. */
const conditionsSection = (conditions: Condition[]): string | false =>
  conditions.length > 0 &&
  paragraphs(
    CONDITIONS_HEADING,
    ...conditions.flatMap(({ text, commands }) => [inline(text), commands && fenced(plain(lines(...commands)), "sh")]),
  );

/** These two pages hold all that is signed, and no status, so they change only when that does. */
export const requirementsPage = (job: Job): string =>
  paragraphs(
    `# Requirements: ${inline(job.title)}`,
    HAND_EDITS,
    bullets(job.requirements.map(({ id, text }) => `**${id}** ${inline(text)}`)),
    job.context && `## Context\n\n${quoted(job.context)}`,
    conditionsSection([...roleConditions(job), ...requirementsConditions(job)]),
  );

const stageSection = (stage: Stage): string =>
  paragraphs(
    `### ${inline(stage.id)}: ${inline(stage.title)}`,
    quoted(stage.brief),
    lines(
      `- Requirements: ${inline(stage.requirements.join(", ")) || "none"}`,
      `- Files: ${stage.files.map(code).join(", ") || "any"}`,
      stage.after?.length && `- After: ${inline(stage.after.join(", "))}`,
      `- Checks: ${stage.checks?.map(code).join(", ") || "none"}`,
    ),
  );

const withoutProof = ({ id, proof }: Stage): Condition[] =>
  proof === false ? [{ text: `No proof for stage ${id}: nothing will show that its tests notice the change.` }] : [];

export const designPage = (job: Job): string | undefined =>
  job.plan &&
  paragraphs(
    `# Design: ${inline(job.title)}`,
    HAND_EDITS,
    safeMarkdown(job.plan.design),
    "## Stages",
    ...job.plan.stages.map(stageSection),
    "## Checks of the whole project",
    bullets(job.plan.checks.map(code)) || "None.",
    conditionsSection([...job.plan.stages.flatMap(withoutProof), ...planConditions(job)]),
  );
