import { bullets, lines, paragraphs } from "../../base/text.ts";
import type { Stage } from "../../workflow/events.ts";
import type { Job } from "../../workflow/job.ts";
import { code, inline, quoted, safeMarkdown } from "./markdown.ts";

const HAND_EDITS = "While the job is open, an edit to this file counts as your change request.";

/** These two pages hold only what is signed, and no status, so they change only when the document does. */
export const requirementsPage = (job: Job): string =>
  paragraphs(
    `# Requirements: ${inline(job.title)}`,
    HAND_EDITS,
    bullets(job.requirements.map(({ id, text }) => `**${id}** ${inline(text)}`)),
    job.context && `## Context\n\n${quoted(job.context)}`,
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

export const designPage = ({ title, plan }: Job): string | undefined =>
  plan &&
  paragraphs(
    `# Design: ${inline(title)}`,
    HAND_EDITS,
    safeMarkdown(plan.design),
    "## Stages",
    ...plan.stages.map(stageSection),
    "## Checks of the whole project",
    bullets(plan.checks.map(code)) || "None.",
  );
