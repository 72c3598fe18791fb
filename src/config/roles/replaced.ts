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
  /** A file without a body leaves the role its own prompt. */
  hasPrompt: boolean;
  /** Set where only this host gives the agent that name. */
  host?: 1 | 2;
}

type Configured = Record<string, { prompt?: unknown; system?: unknown } | null> | undefined;

/** opencode 1 goes by `name:`, and opencode 2 by the file's name. */
function inMarkdown(file: string, stem: string): OwnAgent[] {
  // The hosts take front matter that is not valid YAML, so it is only searched.
  const text = attempt(() => readText(file)) ?? "";
  const [front = ""] = /^---.*?\n---/s.exec(text) ?? [];
  const name = /^name:[ \t]*["']?([^"'\r\n]+)/m.exec(front)?.[1]?.trim() ?? stem;
  const agent = { name, file, hasPrompt: text.slice(front.length).trim() !== "" };
  if (name === stem) return [agent];
  return [
    { ...agent, host: 1 },
    { ...agent, name: stem, host: 2 },
  ];
}

function inConfig(file: string): OwnAgent[] {
  const config: Record<string, Configured> | undefined = parse(attempt(() => readText(file)) ?? "");
  return ["agent", "agents", "mode"]
    .flatMap((key) => Object.entries(config?.[key] ?? {}))
    .flatMap(([name, agent]) => (agent?.prompt || agent?.system ? { name, file, hasPrompt: true } : []));
}

/** The agents to which the user's configs give a prompt, and then those in Markdown. */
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
  return roles
    .flatMap((role) => agents.findLast(({ name }) => name === role.name) ?? [])
    .filter(({ hasPrompt }) => hasPrompt);
}

/** `gains` are the rights that it has beyond the role's, where a host has said so. */
export const replacedSentence = ({ name, file, host }: OwnAgent, gains: string[] = []): string =>
  `${host ? `On opencode ${host}, your` : "Your"} agent in ${file} replaces the ${name}'s prompt${gains.length > 0 ? ` and lets it ${gains.join(" and ")}` : ""}.`;
