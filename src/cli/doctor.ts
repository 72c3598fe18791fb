import { join } from "node:path";
import { locate, type ProjectDirs, REDACTED } from "../base/project-dirs.ts";
import { counted, lines, messageOf } from "../base/text.ts";
import { loadRoles } from "../config/roles/load.ts";
import { type LoadedSettings, loadSettings } from "../config/settings/load.ts";
import { connect } from "../hosts/connect.ts";
import { olderHostWarning } from "../hosts/versions.ts";
import { hideSecrets } from "../store/secrets.ts";
import type { Args } from "./args.ts";
import {
  brokenConfigs,
  type Fault,
  fileFault,
  gitFaults,
  givesWay,
  ownPlugins,
  pluginFaults,
  shadowFaults,
  stateFaults,
} from "./doctor/faults.ts";
import { modelFaults, rolesTable } from "./doctor/roles.ts";
import { manifestOf, packageRoot } from "./package.ts";
import { FREE_TIER_NOTE, isFreeTier } from "./setup/free-models.ts";
import { say, table } from "./terminal.ts";

function showSettings(dirs: ProjectDirs, { settings, files }: LoadedSettings, hasOptions: boolean): void {
  const sources = ["the defaults", ...(hasOptions ? ["the entry's options"] : []), ...files];
  const rows = Object.entries(settings).map(([key, value]) => [
    key,
    JSON.stringify(value, (name, field) => (name === "apiKey" ? REDACTED : field)),
  ]);
  say("\nSettings", "bold");
  say(hideSecrets(dirs, `  from ${sources.join(", then ")}\n${table(rows)}`));
}

/** Prints what the host has loaded, and adds what is wrong with it to `faults`. */
async function examine(dirs: ProjectDirs, faults: Fault[], program?: string): Promise<void> {
  const host = await connect(dirs, program);
  say(`opencode ${host.version}, in ${dirs.dir}`, "bold");
  const tooOld = olderHostWarning(host.version);
  if (tooOld) faults.push({ what: tooOld });
  // The host would only repeat the fault of a config, and an old one may not answer as expected.
  if (faults.length > 0) return;
  const loaded = await host.loaded();
  const ours = ownPlugins(loaded);
  const running = ours.findLast((plugin) => plugin.running);
  for (const plugin of ours) {
    const { folder, spec, source } = plugin;
    const idle = givesWay(plugin, ours) ? "Gives way here to the next:" : "Does not run";
    const state = plugin === running ? `Runs the squad ${folder && manifestOf(folder)?.version} from` : idle;
    say(`  ${state} ${folder ?? spec}, listed in ${source}`);
  }

  const settings = loadSettings(dirs, running?.options);
  const { roles, faults: roleFaults } = loadRoles(running?.folder ?? packageRoot, dirs, settings.settings);
  const options = running?.source ?? join(dirs.dir, ".squad.json");
  faults.push(
    ...pluginFaults(loaded, dirs),
    ...[...settings.faults, ...roleFaults].map((what) => fileFault(what, options)),
  );
  showSettings(dirs, settings, running?.options !== undefined);
  if (!running) return;
  say("\nRoles", "bold");
  say(rolesTable(roles, loaded, settings));
  faults.push(...shadowFaults(loaded, roles, dirs));
  const offered = await host.models();
  // The orchestrator runs on whatever is picked in opencode, so no fault can be named beforehand.
  if (offered.some(isFreeTier)) say(`\nNote: ${FREE_TIER_NOTE}`);
  faults.push(...modelFaults(roles, loaded, settings, offered, dirs));
}

export async function run({ host }: Args): Promise<void> {
  // Not the top of the project: what a host loads depends on the folder that it starts in.
  const dirs = locate(".");
  const faults = brokenConfigs(dirs);
  await examine(dirs, faults, host).catch((error) => faults.push({ what: messageOf(error) }));
  faults.push(...gitFaults(dirs), ...stateFaults(dirs));
  if (faults.length === 0) return say("\nNo faults found.", "green");
  say(`\n${counted(faults.length, "fault")}`, "red");
  for (const { what, mend } of faults) say(hideSecrets(dirs, lines(`- ${what}`, mend && `  To mend: ${mend}`)));
  process.exitCode = 1;
}
