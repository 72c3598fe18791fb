import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isInside, readText, statOf } from "../../base/files.ts";
import { askGit, oldGitFault } from "../../base/git.ts";
import type { ProjectDirs } from "../../base/project-dirs.ts";
import { desktopStates } from "../../base/state-home.ts";
import { messageOf } from "../../base/text.ts";
import { configFiles } from "../../config/opencode-files.ts";
import { promptOf, type Role } from "../../config/roles/load.ts";
import { type OwnAgent, replacedSentence, replacingAgents } from "../../config/roles/replaced.ts";
import type { Loaded } from "../../hosts/report.ts";
import { NAME, ownCommand } from "../package.ts";
import { readJsonc } from "../setup/changes.ts";
import { isOurs, isRegistryName, ownEntries } from "../setup/entry.ts";
import { shellWord } from "../terminal.ts";
import { agentFile, configOfAgent, configsNaming } from "./configs.ts";

export interface Fault {
  what: string;
  /** A command. Only a failure of the host itself has none. */
  mend?: string;
}

type LoadedPlugin = Loaded["plugins"][number];

const OTHER_SQUADS = /ocateam|oh-my-open(code|agent)|flow-opencode|opencode-(swarm|ensemble|teams?\b)|squad/i;

export const editCommand = (file: string): string =>
  `${process.env.VISUAL || process.env.EDITOR || (process.platform === "win32" ? "notepad" : "vi")} ${shellWord(file)}`;

/** For a message that starts with the file at fault. One that does not is about `otherwise`. */
export function fileFault(what: string, otherwise: string): Fault {
  const file = /^(.+?)(:\d+)?: /.exec(what)?.[1];
  return { what, mend: editCommand(file && existsSync(file) ? file : otherwise) };
}

export function brokenConfigs(dirs: ProjectDirs): Fault[] {
  return configFiles(dirs).flatMap((file) => {
    try {
      ownEntries(readJsonc(file));
      return [];
    } catch (error) {
      return [fileFault(messageOf(error), file)];
    }
  });
}

export const ownPlugins = ({ plugins }: Loaded): Loaded["plugins"] => plugins.filter(({ spec }) => isOurs(spec, "."));

/** An earlier install gives way to a later one. */
export const givesWay = (plugin: LoadedPlugin, ours: LoadedPlugin[]): boolean =>
  !isRegistryName(plugin.spec) && ours.slice(ours.indexOf(plugin) + 1).some((later) => later.running);

/** A plugin that no config lists is loaded for lying in a folder of plugins. */
function removeCommand({ source, folder }: LoadedPlugin): string {
  if (!folder || !statOf(source)?.isDirectory()) return editCommand(source);
  return `mv -i ${shellWord(folder)} ${shellWord(join(dirname(dirname(folder)), `${basename(folder)}.off`))}`;
}

export function pluginFaults(loaded: Loaded, dirs: ProjectDirs): Fault[] {
  const ours = ownPlugins(loaded);
  if (ours.length === 0)
    return [{ what: "No config that opencode reads here lists the squad.", mend: `${ownCommand()} install --global` }];
  const own = ours.flatMap((plugin): Fault[] => {
    const { spec, source, running } = plugin;
    if (running || givesWay(plugin, ours)) return [];
    const folder = dirname(source).replace(/[\\/]\.opencode$/, "");
    const scope =
      isInside(dirs.root, source) && !isInside(dirs.config, source) ? `--project ${shellWord(folder)}` : "--global";
    const what = isRegistryName(spec)
      ? `${source} names "${spec}", which opencode fetches from the registry, where anyone could own ${NAME}.`
      : `${source} lists ${spec}, but opencode could not load it.`;
    return [{ what, mend: `${ownCommand()} install ${scope}` }];
  });
  const others = loaded.plugins
    .filter((plugin) => !ours.includes(plugin) && OTHER_SQUADS.test(plugin.spec.replace(/^file:.*\/(?=.)/, "")))
    .map((plugin) => ({
      what: `${plugin.spec} is another squad plugin, and the two compete for agents and delegation. Remove it from ${plugin.source}.`,
      mend: removeCommand(plugin),
    }));
  return [...own, ...others];
}

/** Moving a file is the cure only where the agent has its name from it, and no config would miss it. */
export function ownAgentFault(agent: OwnAgent, dirs: ProjectDirs): Fault {
  const { name, file } = agent;
  const what = `${replacedSentence(agent)} Its permissions win too. Rename that agent, or move its text to .opencode/squad/${name}.md, which adds to the role.`;
  const namesItself = file.endsWith(".md") && new RegExp(`^name:\\W*${name}\\W*$`, "m").test(readText(file) ?? "");
  if (basename(file) !== `${name}.md` || namesItself) return { what, mend: editCommand(file) };
  const move = `mv -i ${shellWord(file)} ${shellWord(join(dirname(file), `my-${name}.md`))}`;
  const configs = configsNaming(dirs, file);
  if (configs.length === 0) return { what, mend: move };
  return {
    what: `${what} ${configs.join(" and ")} names the file with {file:…}: first change that to my-${name}.md, and the agent's name there to my-${name}.`,
    mend: [...configs.map(editCommand), move].join(" && "),
  };
}

function shadowFault(role: Role, loaded: Loaded, dirs: ProjectDirs): Fault | undefined {
  const { name } = role;
  const { ownPrompt, prompt, disabled } = loaded.agents[name] ?? {};
  if (disabled) {
    if (name !== "orchestrator") return undefined;
    const file = agentFile(dirs, name) ?? configOfAgent(dirs, name, ["disable", "disabled"]);
    return { what: `${file} disables the orchestrator. Remove that setting.`, mend: editCommand(file) };
  }
  if (prompt === promptOf(role)) return undefined;
  const [agent] = replacingAgents(dirs, [role]);
  if (agent) return ownAgentFault(agent, dirs);
  if (ownPrompt)
    return {
      what: `A config that opencode reads gives its own prompt to the ${name}. Rename that agent.`,
      mend: "opencode debug config",
    };
  // No host says which plugin it was, and the one loaded last has the last word.
  const ours = ownPlugins(loaded);
  const suspect = loaded.plugins.findLast((plugin) => !ours.includes(plugin));
  return {
    what: `Another plugin has replaced the ${name}${suspect ? `, most likely ${suspect.spec}` : ""}. Remove one of the two.`,
    mend: suspect ? removeCommand(suspect) : `${ownCommand()} uninstall`,
  };
}

export const shadowFaults = (loaded: Loaded, roles: Role[], dirs: ProjectDirs): Fault[] =>
  roles.flatMap((role) => shadowFault(role, loaded, dirs) ?? []);

export const stateFaults = ({ state }: ProjectDirs): Fault[] =>
  desktopStates(state).map((old) => ({
    what: `What the desktop app stored in ${old} could not be moved to ${state}, so its jobs count as another machine's. Close the app, and try again.`,
    mend: `${ownCommand()} doctor`,
  }));

const INSTALL_GIT: Record<string, string> = { darwin: "xcode-select --install", win32: "winget install Git.Git" };

const UPDATE_GIT: Record<string, string> = { darwin: "brew install git", win32: "winget upgrade Git.Git" };

export function gitFaults({ dir }: ProjectDirs): Fault[] {
  const version = askGit(dir, "--version");
  if (!version) {
    const mend = INSTALL_GIT[process.platform] ?? "sudo apt install git  # or your system's package manager";
    return [{ what: "git is not installed, or not on the PATH. Jobs need it for their diffs.", mend }];
  }
  const what = oldGitFault(version);
  const mend =
    UPDATE_GIT[process.platform] ?? "sudo apt install git  # or, if that is no newer, see git-scm.com/downloads";
  return what ? [{ what, mend }] : [];
}
