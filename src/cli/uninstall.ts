import { existsSync } from "node:fs";
import { createStateFolder } from "../base/project-dirs.ts";
import { keepDisplaced } from "../store/boards-folder.ts";
import type { Args } from "./args.ts";
import { isOnPath, NAME, packageRoot } from "./package.ts";
import { carryOut, showPlan } from "./setup/carry-out.ts";
import { hasOptions } from "./setup/entry.ts";
import { decodeJsonc } from "./setup/jsonc.ts";
import { type Plan, planUninstall } from "./setup/plan.ts";
import { namedTarget, projectPlace, type Target, targetFor } from "./setup/target.ts";
import { say, UsageError } from "./terminal.ts";

const hasWork = ({ configs, copy }: Plan): boolean => configs.length + copy.length > 0;

/** Options go with the entry, and are the user's work. They may hold a key, so they are saved rather than printed. */
function keepOptions({ dirs }: Target, { configs }: Plan): void {
  for (const { file, before = Buffer.alloc(0) } of configs) {
    if (!hasOptions(decodeJsonc(file, before))) continue;
    createStateFolder(dirs);
    say(`The entry in ${file} had options. The file as it was is now ${keepDisplaced(dirs, file, before)}`);
  }
}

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
    keepOptions(found.target, found.plan);
    carryOut(found.target, found.plan);
    if (found.plan.copy.length > 0)
      say(
        existsSync(copy) ? `Left ${copy}, which holds files that the installer has no record of.` : `Removed ${copy}`,
      );
    say("Uninstalled. Boards and settings stay.");
    if (isOnPath() && !existsSync(packageRoot)) say(`To remove the command's link too: npm uninstall --global ${NAME}`);
  }
}
