/** The user's own agents that have a role's name. A host merges the two, and the user's prompt and permissions win. */
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { attempt, listFolder, readText } from "../../base/files.ts";
import { globalFolders, type ProjectDirs, projectFolders } from "../../base/project-dirs.ts";
import { configFiles } from "../opencode-files.ts";

export interface OwnAgent {
  name: string;
  /** Markdown, or one of opencode's configs. */
  file: string;
  /** Set where only this host gives the agent that name. */
  host?: 1 | 2;
}

type Configured = Record<string, { prompt?: unknown; system?: unknown } | null> | undefined;

/** Even a file without a body replaces the prompt, with none. opencode 1 goes by `name:`, and opencode 2 by the file's name. */
function inMarkdown(file: string, stem: string): OwnAgent[] {
  // The hosts take front matter that is not valid YAML, so it is only searched.
  const [front = ""] = /^---.*?\n---/s.exec(attempt(() => readText(file)) ?? "") ?? [];
  const name = /^name:[ \t]*["']?([^"'\r\n]+)/m.exec(front)?.[1]?.trim() ?? stem;
  if (name === stem) return [{ name, file }];
  return [
    { name, file, host: 1 },
    { name: stem, file, host: 2 },
  ];
}

function inConfig(file: string): OwnAgent[] {
  const config: Record<string, Configured> | undefined = parse(attempt(() => readText(file)) ?? "");
  return ["agent", "agents", "mode"]
    .flatMap((key) => Object.entries(config?.[key] ?? {}))
    .flatMap(([name, agent]) => (agent?.prompt || agent?.system ? { name, file } : []));
}

/** The agents to which the user's files give a prompt, those in Markdown last. */
export function ownAgents(dirs: ProjectDirs): OwnAgent[] {
  const inProject = [homedir(), ...projectFolders(dirs).reverse()].map((folder) => join(folder, ".opencode"));
  const inFolders = [...new Set([...globalFolders(dirs), ...inProject])]
    .flatMap((folder) => ["agent", "agents", "mode", "modes"].map((kind) => join(folder, kind)))
    .flatMap((folder) =>
      (attempt(() => listFolder(folder)) ?? [])
        .filter((name) => name.endsWith(".md"))
        .flatMap((name) => inMarkdown(join(folder, name), name.slice(0, -3))),
    );
  return [...configFiles(dirs).flatMap(inConfig), ...inFolders];
}

/** For each role, the strongest. A config that only takes in a Markdown file comes before it. */
export function replacingAgents(dirs: ProjectDirs, roles: { name: string }[]): OwnAgent[] {
  const agents = ownAgents(dirs);
  return roles.flatMap((role) => agents.findLast(({ name }) => name === role.name) ?? []);
}

/** `gains` are the rights that it has beyond the role's, where a host has said so. */
export const replacedSentence = ({ name, file, host }: OwnAgent, gains: string[] = []): string =>
  `${host ? `On opencode ${host}, your` : "Your"} agent in ${file} replaces the ${name}'s prompt${gains.length > 0 ? ` and lets it ${gains.join(" and ")}` : ""}.`;
