import { chmodSync } from "node:fs";
import { join } from "node:path";
import { relativePath } from "../base/files.ts";
import { askGit } from "../base/git.ts";
import { loadRoles } from "../config/roles/load.ts";
import { replacingAgents } from "../config/roles/replaced.ts";
import { loadSettings } from "../config/settings/load.ts";
import type { Args } from "./args.ts";
import { ownAgentFault } from "./doctor/faults.ts";
import { CLI_FILE, isOnPath, manifestOf, NAME, ownCommand, packageRoot } from "./package.ts";
import { carryOut, showPlan } from "./setup/carry-out.ts";
import { planInstall } from "./setup/plan.ts";
import { namedTarget, type Target } from "./setup/target.ts";
import { canAsk, say, shellWord, UsageError } from "./terminal.ts";

function sayHowToShare({ dirs, copy }: Target, configs: string[]): void {
  const paths = [...configs, copy].map((path) => relativePath(dirs.dir, path));
  const ignored = paths.filter((path) => askGit(dirs.dir, "--no-literal-pathspecs", "check-ignore", path));
  say(
    `To share it, commit ${paths.join(" and ")}.${ignored.length > 0 ? ` git ignores ${ignored.join(" and ")} now.` : ""}`,
  );
}

function sayReplacedRoles({ dirs }: Target): void {
  const { roles } = loadRoles(packageRoot, dirs, loadSettings(dirs).settings);
  for (const agent of replacingAgents(dirs, roles)) {
    const { what, mend } = ownAgentFault(agent, dirs);
    say(`\n${what}\n  To mend: ${mend}`, "red");
  }
}

export async function run(args: Args): Promise<void> {
  const target = namedTarget(args);
  if (!target) throw new UsageError("Say where to install: --global, or --project [dir].");
  const { copy } = target;
  const plan = planInstall(target);
  if (args["dry-run"]) {
    showPlan(target, plan);
    return sayReplacedRoles(target);
  }

  const earlier = manifestOf(copy)?.version;
  carryOut(target, plan);
  if (plan.copy.length > 0) chmodSync(join(copy, CLI_FILE), 0o755);
  const changed = plan.configs.length + plan.copy.length > 0;
  const version = manifestOf(copy)?.version;
  // An old command on the PATH would otherwise downgrade a shared project unnoticed.
  const replaced = earlier && earlier !== version ? `, in place of ${earlier}` : "";
  say(`${NAME} ${version} is ${changed ? "now" : "already"} installed in ${copy}${replaced}`, "green");
  if (changed && target.scope === "project")
    sayHowToShare(
      target,
      plan.configs.map(({ file }) => file),
    );
  if (!args.yes && canAsk()) await (await import("./setup/pick-models.ts")).pickModels(target, args.host);
  sayReplacedRoles(target);

  say("\nStart opencode, and press Tab (Shift+Tab on opencode 2) until it says Orchestrator.");
  say(`To check the setup: ${ownCommand(copy)} doctor`);
  if (!isOnPath()) say(`To run that as plain ${NAME}: npm install --global ${shellWord(copy)}`);
}
