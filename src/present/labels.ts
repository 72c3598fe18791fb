import { counted, listOf } from "../base/text.ts";
import { redChecks } from "../workflow/checks.ts";
import type { CheckResult, Choice, EntryOf, Finding, Spend, Stall } from "../workflow/events.ts";
import { activePieces, isStage, type Job, nameOf, type Piece, roundOf } from "../workflow/job.ts";
import { type Decision, next, type Step, stepsFor } from "../workflow/next.ts";

/** One wording for each thing, shared by boards, gates, briefs and views. */

export const CHOICE_LABELS: Record<Choice, string> = {
  approve: "Approve",
  change: "Change request",
  retry: "Keep trying",
  replan: "Revise plan",
  overrule: "Overrule",
  cancel: "Cancel job",
  in_place: "Work in my folder",
  plan_first: "Plan it first",
  branch: "Approve as branch",
  pull_request: "Approve as pull request",
};

export const CHECK_WORDS: Record<CheckResult["status"], string> = {
  passed: "passed",
  flaky: "flaky (failed, then passed)",
  failed: "failed",
  unstartable: "could not start",
  timed_out: "timed out",
  denied: "not run (denied by the user's rules)",
};

export function testsText({ tests }: CheckResult, maxNames = 5): string {
  if (!tests) return "";
  const ran = tests.count === 0 ? "no test ran" : `${counted(tests.count, "test")} ran`;
  return tests.failed.length > 0 ? `${ran}; failing: ${listOf(tests.failed, maxNames)}` : ran;
}

export const STALL_WORDS: Record<Stall["reason"], string> = {
  rounds: "keeps failing",
  blocked: "is blocked",
  limit: "hit a limit",
  timeout: "has a check that hangs",
  denied: "has a check that may not run",
  provider: "has no working model",
  silent: "got no answer",
  workspace: "cannot run in a copy of the project",
};

export const VIA_WORDS: Record<EntryOf<"decision_made">["via"], string> = {
  opencode: "in opencode",
  cli: "on the command line",
  web: "on the web board",
};

export const findingText = ({ dimension, where, problem }: Finding): string => `${where} (${dimension}): ${problem}`;

export const usdText = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

export function costText(spent: Pick<Spend, "usd" | "calls" | "unpricedCalls">[]): string {
  const sum = (key: "usd" | "calls" | "unpricedCalls"): number => spent.reduce((total, spend) => total + spend[key], 0);
  const [usd, unpriced] = [usdText(sum("usd")), sum("unpricedCalls")];
  if (unpriced === 0) return usd;
  const why = `no price for ${counted(unpriced, "model call")}`;
  return sum("usd") > 0 ? `${usd} and an unknown amount (${why})` : `unknown (${why})`;
}

export function decisionTitle({ kind, piece }: Decision): string {
  if (kind === "budget") return "the cost limit is reached";
  if (piece?.stall?.reason === "workspace") return `the job ${STALL_WORDS.workspace}`;
  if (piece?.stall) return `${nameOf(piece)} ${STALL_WORDS[piece.stall.reason]}`;
  return `sign ${piece && isStage(piece) ? nameOf(piece) : `the ${kind}`}`;
}

const withRound = (piece: Piece): string => `${nameOf(piece)} (round ${roundOf(piece)})`;

const STEP_WORDS: Record<Step["do"], string> = {
  take_base: "copying the project",
  run_baseline: "checks before the job's work",
  start_stage: "starting",
  design: "writing",
  write: "writing",
  run_checks: "checking",
  review: "reviewing",
  merge: "merging",
  land: "accepted, not yet in your folder",
};

/** A job in place copies nothing, so what follows the taking of its base says more. */
function stepsToShow(job: Job, steps: Step[]): Step[] {
  if (!job.inPlace || job.base || steps[0]?.do !== "take_base") return steps;
  const underWay = activePieces(job).flatMap((piece) => stepsFor(job, piece));
  return underWay.length > 0 ? underWay : [{ do: "run_baseline", commands: [] }];
}

/** Where a job stands, in a few words. */
export function standing(job: Job): string {
  const now = next(job);
  switch (now.do) {
    case "end": {
      if (job.outcome === "designed") return "ended at the signed design";
      const reds = job.outcome === "done" ? redChecks(job.acceptance).length : 0;
      return `${job.outcome}${reds > 0 ? `, with ${counted(reds, "red check")}` : ""}${job.undone ? ", then undone" : ""}`;
    }
    case "amend":
      return "waits for amended requirements";
    case "ask":
      return `waits for you: ${decisionTitle(now.decision)}`;
    case "work": {
      const steps = stepsToShow(job, now.steps).filter((step, index) => index === 0 || step.do !== "start_stage");
      const doing = (words: string): string => {
        const pieces = steps.flatMap((step) => (STEP_WORDS[step.do] === words && "piece" in step ? step.piece : []));
        return `${words} ${[...new Set(pieces)].map(withRound).join(", ")}`.trimEnd();
      };
      return [...new Set(steps.map((step) => STEP_WORDS[step.do]))].map(doing).join(", ");
    }
  }
}

/** Of a job that has ended. */
export function whereTheWorkIs(
  { outcome, undone, applied, inPlace, base, delivered }: Job,
  id?: string,
): string | undefined {
  const verb = (name: string): string => `\`opencode-squad ${name}${id ? ` ${id}` : ""}\``;
  if (delivered && (undone || !(applied || inPlace))) {
    const where = delivered.url ? `, with the pull request ${delivered.url}` : "";
    return `The work is on the branch ${delivered.branch}${where}. The folder is untouched.`;
  }
  if (delivered)
    return `The work is on the branch ${delivered.branch}. What it put into the folder is still there; ${verb("undo")} reverses that.`;
  if (undone) return `Its work has been taken out of the folder again; ${verb("apply")} brings it back.`;
  if (outcome === "done") return `The work is in the folder, uncommitted; ${verb("undo")} reverses it.`;
  if (inPlace || applied) return `The files stay as they are; ${verb("undo")} reverses the job's changes.`;
  return base && `The folder is untouched; ${verb("apply")} brings the work so far into it.`;
}
