import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isInside } from "../../base/files.ts";
import type { Place } from "../../base/place.ts";
import { messageOf } from "../../base/text.ts";
import { configKinds } from "../../hosts/config-files.ts";
import type { Loaded } from "../../hosts/report.ts";
import { promptOf, type Role } from "../../roles/load.ts";
import { NAME, ownCommand } from "../package.ts";
import { readJsonc } from "../setup/changes.ts";
import { isOurs, isRegistryName, pluginList } from "../setup/entry.ts";
import { shellWord } from "../terminal.ts";

export interface Fault {
  what: string;
  mend?: string;
}

const OTHER_SQUADS = /ocateam|oh-my-open(code|agent)|flow-opencode|opencode-(swarm|ensemble|teams?\b)|squad/i;

export const editCommand = (file: string): string =>
  `${process.env.VISUAL || process.env.EDITOR || (process.platform === "win32" ? "notepad" : "vi")} ${shellWord(file)}`;

/** For a message that starts with the file at fault. */
export function fileFault(what: string): Fault {
  const file = /^(.+?)(:\d+)?: /.exec(what)?.[1];
  return { what, mend: file && existsSync(file) ? editCommand(file) : undefined };
}

export function brokenConfigs(place: Place): Fault[] {
  const kinds = (["global", "project"] as const).flatMap((scope) => configKinds(scope, place));
  return [...new Set(kinds.flatMap(({ read }) => read))].flatMap((file) => {
    try {
      pluginList(readJsonc(file));
      return [];
    } catch (error) {
      return [fileFault(messageOf(error))];
    }
  });
}

export const ownPlugins = ({ plugins }: Loaded): Loaded["plugins"] => plugins.filter(({ spec }) => isOurs(spec, "."));

export function pluginFaults(loaded: Loaded, place: Place): Fault[] {
  const ours = ownPlugins(loaded);
  if (ours.length === 0)
    return [{ what: "No config that opencode reads here lists the squad.", mend: `${ownCommand()} install --global` }];
  const own = ours.flatMap(({ spec, source, running }, index): Fault[] => {
    // An earlier install gives way to a later one.
    if (running || (!isRegistryName(spec) && ours.slice(index + 1).some((later) => later.running))) return [];
    const folder = dirname(source).replace(/[\\/]\.opencode$/, "");
    const scope =
      isInside(place.root, source) && !isInside(place.config, source) ? `--project ${shellWord(folder)}` : "--global";
    const what = isRegistryName(spec)
      ? `${source} names "${spec}", which opencode fetches from the registry, where anyone could own ${NAME}.`
      : `${source} lists ${spec}, but opencode could not load it.`;
    return [{ what, mend: `${ownCommand()} install ${scope}` }];
  });
  const others = loaded.plugins
    .filter((plugin) => !ours.includes(plugin) && OTHER_SQUADS.test(plugin.spec.replace(/^file:.*\/(?=.)/, "")))
    .map(({ spec, source }) => ({
      what: `${spec} is another squad plugin, and the two compete for agents and delegation. Remove it from ${source}.`,
      mend: editCommand(source),
    }));
  return [...own, ...others];
}

export function shadowFaults({ agents }: Loaded, roles: Role[]): Fault[] {
  return roles.flatMap((role): Fault[] => {
    const { name } = role;
    const { shadow, prompt, disabled } = agents[name] ?? {};
    if (disabled)
      return name === "orchestrator"
        ? [{ what: "Your config disables the orchestrator. Remove agent.orchestrator.disable from it." }]
        : [];
    if (shadow?.file) {
      const renamed = join(dirname(shadow.file), `my-${name}.md`);
      return [
        {
          what: `Your agent ${shadow.file} shadows the ${name}.`,
          mend: `mv -i ${shellWord(shadow.file)} ${shellWord(renamed)}`,
        },
      ];
    }
    if (shadow)
      return [
        {
          what: `agent.${name}.prompt in your opencode config shadows the ${name}. Rename that agent, or move the text to .opencode/squad/${name}.md, which adds to the role.`,
        },
      ];
    return prompt === promptOf(role)
      ? []
      : [{ what: `Another plugin has replaced the ${name}. Remove one of the two.` }];
  });
}
