import type { Plan, Stage } from "./events.ts";
import type { Requirement } from "./job.ts";

export const NO_DESIGN = "No architect has planned this job, so it is one stage over the whole tree.";

const MAX_STAGES = 100;
const MAX_DESIGN_CHARS = 40_000;
const MAX_BRIEF_CHARS = 8000;
const MAX_CHECK_CHARS = 400;

/** Every fault at once, since each retry is a paid turn. */
export function planFaults(plan: Plan, requirements: Requirement[]): string[] {
  if (plan.stages.length > MAX_STAGES) return [`it has more than ${MAX_STAGES} stages`];
  const ids = plan.stages.map((stage) => stage.id);
  const known = requirements.map((requirement) => requirement.id);
  const covered = new Set(plan.stages.flatMap((stage) => stage.requirements));
  const faults = known.filter((id) => !covered.has(id)).map((id) => `no stage covers ${id}`);
  if (!plan.design.trim()) faults.push("the design is empty");
  if (plan.design.length > MAX_DESIGN_CHARS) faults.push(`the design is over ${MAX_DESIGN_CHARS} characters`);
  plan.stages.forEach((stage, index) => {
    const fault = (problem: string): number => faults.push(`stage "${stage.id}" ${problem}`);
    if (!/^\w[\w.-]{0,39}$/.test(stage.id)) fault("needs an id of up to 40 letters, digits, dots and dashes");
    if (["design", "acceptance"].includes(stage.id)) fault("has a reserved id");
    if (ids.indexOf(stage.id) !== index) fault("appears twice");
    if (!stage.brief.trim() || stage.brief.length > MAX_BRIEF_CHARS)
      fault(`needs a brief of 1 to ${MAX_BRIEF_CHARS} characters`);
    if (stage.files.some((file) => !file.trim())) fault("has an empty entry in files");
    for (const id of stage.requirements) if (!known.includes(id)) fault(`names ${id}, which is no requirement`);
    for (const id of stage.after ?? []) if (!ids.includes(id)) fault(`comes after "${id}", which is no stage`);
  });
  const cycle = unreachable(plan.stages);
  if (cycle.length > 0) faults.push(`"after" has a cycle that blocks ${cycle.join(", ")}`);
  return [...faults, ...unreadableCommands(plan)];
}

/** The human must be able to read at the gate all that will run. */
export const unreadableCommands = (plan: Plan): string[] =>
  planCommands(plan)
    .filter((command) => !command.trim() || command.length > MAX_CHECK_CHARS || /[\p{Cc}\p{Cf}]/u.test(command))
    .map(
      (command) =>
        `the check ${JSON.stringify(command.slice(0, 40))} must be one line of 1 to ${MAX_CHECK_CHARS} characters`,
    );

export const planCommands = (plan: Plan): string[] => [
  ...new Set([...(plan.setup ?? []), ...plan.checks, ...plan.stages.flatMap((stage) => stage.checks ?? [])]),
];

function unreachable(stages: Stage[]): string[] {
  const left = new Set(stages.map((stage) => stage.id));
  for (let size = -1; size !== left.size; ) {
    size = left.size;
    for (const stage of stages) if (!stage.after?.some((id) => left.has(id))) left.delete(stage.id);
  }
  return [...left];
}

/** The plan of a quick job, and of a squad without an architect. */
export const oneStagePlan = (title: string, requirementCount: number, checks: string[] = []): Plan => ({
  design: NO_DESIGN,
  checks,
  stages: [
    {
      id: "all",
      title,
      brief: "Meet every requirement.",
      files: ["**"],
      requirements: Array.from({ length: requirementCount }, (_, index) => `R${index + 1}`),
    },
  ],
});
