import type { ProjectDirs } from "../../base/project-dirs.ts";
import { hideSecrets } from "../../store/secrets.ts";
import type { Plan } from "../../workflow/events.ts";
import type { StepOf } from "../../workflow/next.ts";
import { oneStagePlan, planCommands, planFaults } from "../../workflow/plan.ts";
import { architectBrief } from "../briefs.ts";
import { firstReads, pathsIn } from "../first-reads.ts";
import { patchFor } from "../patch.ts";
import { forbiddenCommands } from "../plan-faults.ts";
import { give, refusalOf } from "./give.ts";
import type { Run } from "./step.ts";

/** The architect is shown the earlier plan with its secrets hidden, and hands its checks back in that form. */
function withTypedChecks(dirs: ProjectDirs, plan: Plan, earlier?: Plan): Plan {
  const typed = new Map((earlier ? planCommands(earlier) : []).map((line) => [hideSecrets(dirs, line), line]));
  return JSON.parse(JSON.stringify(plan), (_, field) => typed.get(field) ?? field);
}

export async function design(run: Run, step: StepOf<"design">): Promise<void> {
  const { squad, file, work, signal } = run;
  const adopt = (plan: Plan): void => {
    file.append({ type: "plan_submitted", plan });
    squad.workspaces.prepare(file, plan.stages.filter(({ after }) => !after?.length).length);
  };
  if (!file.job.settings.architect) return adopt(oneStagePlan(file.job.title, file.job.requirements.length));
  squad.workspaces.prepare(file, 1);

  const { change } = await work.soFar();
  const patch = change && (await work.repository.patch(change)).toString();
  // A first plan is made from the user's folder, while the copy is prepared.
  const workspace = file.job.base && (await work.openFor(step.piece, signal));
  await give(run, step, {
    role: "architect",
    resume: step.piece.author?.session,
    workspace,
    brief(resumed) {
      const named = pathsIn(file.job.context, ...file.job.requirements.map(({ text }) => text));
      const files = resumed ? undefined : firstReads(squad, "architect", workspace ?? squad.dirs, named);
      return architectBrief(file.job, patch && patchFor(squad, "architect", patch), files);
    },
    tool: "squad_plan",
    submit(given: Plan) {
      const plan = withTypedChecks(squad.dirs, given, file.job.plan);
      const faults = [...planFaults(plan, file.job.requirements), ...forbiddenCommands(squad, plan)];
      if (faults.length === 0) adopt(plan);
      return refusalOf("Plan", faults, "squad_plan");
    },
  });
}
