import { readText } from "../../base/files.ts";
import type { ProjectDirs } from "../../base/project-dirs.ts";
import type { Role } from "../../config/roles/load.ts";
import { actionFor } from "../../config/roles/rules.ts";
import type { LoadedSettings } from "../../config/settings/load.ts";
import type { Loaded, OfferedModel } from "../../hosts/report.ts";
import { FREE_TIER_NOTE, isFreeTier } from "../setup/free-models.ts";
import { table } from "../terminal.ts";
import { agentFile, configWhere } from "./configs.ts";
import { editCommand, type Fault } from "./faults.ts";

const RIGHTS = { read: "read", search: "grep", edit: "edit", shell: "bash", web: "webfetch" };

/** In the order in which they are tried. */
function modelsOf({ name, base }: Role, loaded: Loaded, { settings }: LoadedSettings): string[] {
  const given = [...new Set([loaded.agents[name]?.model ?? [], settings.models[name] ?? []].flat())];
  return given.length === 0 && base === "explorer" && loaded.smallModel ? [loaded.smallModel] : given;
}

function rightsOf({ name }: Role, roles: Role[], { agents }: Loaded): string {
  const { rules = [], disabled } = agents[name] ?? {};
  if (disabled) return "disabled";
  const rights = Object.entries(RIGHTS).flatMap(([right, permission]) => {
    const action = actionFor(rules, permission, "*");
    return action === "deny" ? [] : action === "ask" ? `${right} (asks)` : right;
  });
  const delegates = roles.some((other) => actionFor(rules, "task", other.name) !== "deny");
  return [...rights, ...(delegates ? ["delegate"] : [])].join(", ") || "none";
}

export function rolesTable(roles: Role[], loaded: Loaded, settings: LoadedSettings): string {
  const inherited = ({ name }: Role): string =>
    name === "orchestrator" ? (loaded.defaultModel ?? "your current model") : "the orchestrator's";
  return table(
    roles.map((role) => [
      role.name,
      modelsOf(role, loaded, settings).join(", then ") || inherited(role),
      rightsOf(role, roles, loaded),
    ]),
  );
}

export function modelFaults(
  roles: Role[],
  loaded: Loaded,
  settings: LoadedSettings,
  offered: OfferedModel[],
  dirs: ProjectDirs,
): Fault[] {
  return roles.flatMap((role) => {
    const given = modelsOf(role, loaded, settings);
    const used = given.length === 0 && role.name === "orchestrator" ? [loaded.defaultModel ?? []].flat() : given;
    const hasShell = actionFor(loaded.agents[role.name]?.rules ?? [], "bash", "*") !== "deny";
    return used.flatMap((model) => {
      const found = offered.find(({ id }) => id === model);
      if (found && (hasShell || !isFreeTier(found))) return [];
      const file =
        [...settings.files, agentFile(dirs, role.name) ?? []]
          .flat()
          .findLast((one) => readText(one)?.includes(model)) ?? configWhere(dirs, ({ text }) => text.includes(model));
      const cause = found ? `is a free one. ${FREE_TIER_NOTE}` : "does not exist here or cannot call tools.";
      return {
        what: `The ${role.name}'s model ${model}, set in ${file}, ${cause}`,
        mend: `opencode models && ${editCommand(file)}`,
      };
    });
  });
}
