import { clip, counted, lines, listOf, oneLine, plain } from "../../base/text.ts";
import type { Stage } from "../../workflow/events.ts";
import { mergedStages } from "../../workflow/facts.ts";
import { fingerprintOf, type Job } from "../../workflow/job.ts";
import { type Condition, planConditions, requirementsConditions, roleConditions } from "../conditions.ts";
import { type Details, reviewOf, rows, titled } from "./parts.ts";

const MAX_DESIGN_ROWS = 30;

const requirementRows = (job: Job): string =>
  rows(
    job.requirements.map(({ id, text }) => `${id} ${text}`),
    400,
    20,
  );

const conditionLines = (conditions: Condition[]): string =>
  lines(
    ...conditions.map(({ text, commands }) =>
      commands ? `${text} ${oneLine(commands.join(" · "))}` : oneLine(text, 400),
    ),
  );

export function requirementsText(job: Job): Details {
  const conditions = conditionLines(requirementsConditions(job));
  const wishes = job.instructions.filter(({ about }) => about.startsWith("requirements")).map(({ text }) => text);
  const body = [
    conditionLines(roleConditions(job)),
    titled("The list is UNCHANGED. These words of yours will stand beside it:", wishes),
    job.quick && conditions,
    requirementRows(job),
    !job.quick && conditions,
  ];
  return {
    body,
    extra: lines(job.quick && "A quick job: no design, and you are next asked when the work is reviewed."),
  };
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
    (stage) => fingerprintOf(stage, []) !== fingerprintOf(seen(stage.id) ?? { ...stage, title: "" }, []),
  );
  const stays = (stage: Stage): boolean =>
    pieces.some(
      ({ id, status, fingerprint }) =>
        id === stage.id && status === "merged" && fingerprint === fingerprintOf(stage, requirements),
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

/** Line by line as it was written, since names and signatures are what the human signs. */
function designRows(design = ""): string[] {
  const all = plain(design)
    .split("\n")
    .filter((line) => line.trim() && !/^\s*(```|~~~)/.test(line));
  const shown = all.slice(0, MAX_DESIGN_ROWS).map((line) => `  ${clip(line.trimEnd().replaceAll("\t", "  "), 400)}`);
  return all.length > shown.length ? [...shown, `  … and ${counted(all.length - shown.length, "more line")}`] : shown;
}

export function designText(job: Job): Details {
  const review = reviewOf(job, job.design);
  const body = [
    job.foreign && "This job was begun on another machine.",
    conditionLines(planConditions(job)),
    titled("Overruled by you:", job.design.overruled?.problems ?? []),
    job.foreign && lines("Requirements:", requirementRows(job)),
    stagesText(job),
  ];
  return { body, extra: lines(`${review.line} The design:`, ...designRows(job.plan?.design), review.notes) };
}
