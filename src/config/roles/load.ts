import { basename, extname, join } from "node:path";
import * as z from "zod";
import { globalFolders, type ProjectDirs, projectFolders } from "../../base/project-dirs.ts";
import { messageOf, paragraphs } from "../../base/text.ts";
import { trustedNames } from "../../store/distrust.ts";
import type { Settings } from "../settings/schema.ts";
import { readMarkdown } from "./markdown.ts";
import { BASE_ROLES, type BaseRole, GROUPS, RIGHTS, type Rights } from "./rights.ts";

// Strict, because a host sends any key that it does not know on to the provider.
const frontMatter = z.strictObject({
  description: z.string().optional(),
  extends: z.string().toLowerCase().optional(),
  without: z.array(z.enum(["search", "web", "edit", "shell"])).optional(),
  temperature: z.number().min(0).max(2).optional(),
  color: z
    .string()
    .regex(/^#[0-9a-f]{6}$/i, 'expected a quoted colour such as "#3b82f6"')
    .optional(),
});

const TAKEN_NAMES = ["build", "plan", "general", "explore", "title", "summary", "compaction"];

type RoleFile = { name: string; file: string; front: z.infer<typeof frontMatter>; body: string };

export interface Role {
  name: string;
  base: BaseRole;
  description: string;
  body: string;
  rights: Rights;
  temperature?: number;
  color?: string;
}

export const promptOf = (role: Role): string => `You are the ${role.name} of a squad. ${role.body}`;

/** Weakest first. */
export const roleFolders = (dirs: ProjectDirs): string[] => [
  ...globalFolders(dirs).map((folder) => join(folder, "squad")),
  ...projectFolders(dirs)
    .map((folder) => join(folder, ".opencode", "squad"))
    .reverse(),
];

interface LoadedRoles {
  roles: Role[];
  faults: string[];
  /** Settings that name a role which does not exist. */
  misnamed: string[];
}

const nameOf = (file: string): string => basename(file, extname(file)).toLowerCase();

/** The active roles, the orchestrator among them. A faulty file is reported and takes no other role down. */
export function loadRoles(packageRoot: string, dirs: ProjectDirs, settings: Settings): LoadedRoles {
  const faults: string[] = [];
  const read = (file: string): RoleFile[] => {
    try {
      return [{ name: nameOf(file), file, ...readMarkdown(file, frontMatter) }];
    } catch (error) {
      faults.push(messageOf(error));
      return [];
    }
  };
  const paths = [
    ...BASE_ROLES.map((name) => join(packageRoot, "agents", `${name}.md`)),
    ...roleFolders(dirs).flatMap((folder) =>
      trustedNames(folder)
        .filter((name) => /^(?!\.|readme\.md$).*\.md$/i.test(name))
        .sort()
        .map((name) => join(folder, name)),
    ),
  ];
  const files = paths.flatMap(read);

  const names = [...new Set([...BASE_ROLES, ...files.map((file) => file.name)])];
  const roles = names.flatMap((name) => {
    try {
      return [build(name, files, [], faults)];
    } catch (error) {
      faults.push(messageOf(error));
      return [];
    }
  });
  const onDisk = [...names, ...paths.map(nameOf)];
  const misnamed = Object.entries({
    active_agents: settings.active_agents ?? [],
    models: Object.keys(settings.models),
  }).flatMap(([key, named]) =>
    named
      .filter((name) => !onDisk.includes(name))
      .map((name) => `${key} names "${name}", but the roles are ${names.join(", ")}`),
  );
  const isActive = ({ name }: Role): boolean =>
    name === "orchestrator" || (settings.active_agents?.includes(name) ?? true);
  return { roles: roles.filter(isActive), faults: [...new Set(faults)], misnamed };
}

function build(name: string, files: RoleFile[], heirs: string[], faults: string[]): Role {
  const own = files.filter((file) => file.name === name);
  const base = BASE_ROLES.find((role) => role === name);
  if (!base) return own.reduce(addFile, inherit(name, own, files, heirs, faults));
  const sound = own.filter(({ file, front }) => {
    if (front.extends) faults.push(`${file}: ${name} is built in and cannot extend a role. Rename the file.`);
    return !front.extends;
  });
  return sound.reduce(addFile, { name, base, description: name, body: "", rights: RIGHTS[base] });
}

function inherit(name: string, own: RoleFile[], files: RoleFile[], heirs: string[], faults: string[]): Role {
  const parent = own.findLast((file) => file.front.extends)?.front.extends;
  const fault = (cause: string): Error => new Error(`${own.at(-1)?.file}: ${cause}`);
  if (!/^[a-z][a-z0-9_-]*$/.test(name)) throw fault("name a role file with letters, digits and dashes.");
  if (TAKEN_NAMES.includes(name)) throw fault(`"${name}" is one of opencode's own agents. Rename the file.`);
  if (!parent) throw fault(`there is no role "${name}". To define it, add "extends: <role>" to the front matter.`);
  if (parent === "orchestrator") throw fault("a squad has one orchestrator. Extend another role.");
  if (heirs.includes(name)) throw fault(`"extends" goes in a circle through ${heirs.join(", ")}.`);
  if (!files.some((file) => file.name === parent)) throw fault(`it extends "${parent}", which is no role.`);
  return { ...build(parent, files, [...heirs, name], faults), name };
}

/** A file adds to the prompt and can only take rights away. */
function addFile(role: Role, { front, body }: RoleFile): Role {
  const given = (front.without ?? []).flatMap((group) => GROUPS[group]);
  return {
    ...role,
    description: front.description ?? role.description,
    temperature: front.temperature ?? role.temperature,
    color: front.color ?? role.color,
    body: paragraphs(role.body, body),
    rights: { has: role.rights.has, never: [...role.rights.never, ...given] },
  };
}
