import { existsSync } from "node:fs";
import { carryOut, showPlan } from "./setup/carry-out.ts";
import { type Plan, planUninstall } from "./setup/plan.ts";
import { namedTarget, projectPlace, targetFor } from "./setup/target.ts";
import { say, UsageError } from "./terminal.ts";
import type { Args } from "./verbs.ts";

const hasWork = ({ configs, copy }: Plan): boolean => configs.length + copy.length > 0;

export function run(args: Args): void {
  const named = namedTarget(args);
  const targets = named ? [named] : (["project", "global"] as const).map((scope) => targetFor(scope, projectPlace()));
  const [found, other] = targets
    .map((target) => ({ target, plan: planUninstall(target) }))
    .filter(({ plan }) => hasWork(plan));
  if (other) throw new UsageError("It is installed both globally and in this project. Give --global or --project.");
  if (!found) {
    say("The squad is not installed there. Nothing was changed.");
  } else if (args["dry-run"]) {
    showPlan(found.target, found.plan);
  } else {
    const { copy } = found.target;
    carryOut(found.target, found.plan);
    if (found.plan.copy.length > 0) say(existsSync(copy) ? `Left your own files in ${copy}` : `Removed ${copy}`);
    say("Uninstalled. Boards and settings stay.");
  }
}
