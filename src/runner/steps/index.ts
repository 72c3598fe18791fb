import type { Step } from "../../workflow/next.ts";
import { land } from "../landing.ts";
import { design } from "./design.ts";
import { merge } from "./merge.ts";
import { review } from "./review.ts";
import { runBaseline } from "./run-baseline.ts";
import { runPieceChecks } from "./run-checks.ts";
import { startStage } from "./start-stage.ts";
import type { Run } from "./step.ts";
import { takeJobBase } from "./take-base.ts";
import { write } from "./write.ts";

export async function perform(run: Run, step: Step): Promise<void> {
  await carryOut(run, step).finally(() => run.show(step));
}

function carryOut(run: Run, step: Step): Promise<void> {
  switch (step.do) {
    case "design":
      return design(run, step);
    case "take_base":
      return takeJobBase(run, step);
    case "run_baseline":
      return runBaseline(run, step);
    case "start_stage":
      return startStage(run, step);
    case "write":
      return write(run, step);
    case "run_checks":
      return runPieceChecks(run, step);
    case "review":
      return review(run, step);
    case "merge":
      return merge(run, step);
    case "land":
      return land(run.work, run.squad.changes);
  }
}
