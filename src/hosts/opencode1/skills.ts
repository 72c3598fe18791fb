import { join, resolve } from "node:path";
import { attempt, isInside, listFolder, readText } from "../../base/files.ts";
import { type ProjectDirs, projectFolders } from "../../base/project-dirs.ts";

const FOLDERS = [".opencode/skill", ".opencode/skills", ".claude/skills", ".agents/skills"];
const MAX_DEPTH = 3;

function skillsIn(folder: string, depth = 0): string[] {
  const name = attempt(() => readText(join(folder, "SKILL.md")))?.match(/^name:\s*["']?(.+?)["']?\s*$/m)?.[1];
  if (name) return [name];
  const inside = depth < MAX_DEPTH ? attempt(() => listFolder(folder)) : undefined;
  return (inside ?? []).flatMap((entry) => skillsIn(join(folder, entry), depth + 1));
}

/** The host finds its skills only after the roles' rules are fixed. */
export function projectSkills(dirs: ProjectDirs, configured: string[] = []): string[] {
  const usual = projectFolders(dirs).flatMap((folder) => FOLDERS.map((name) => join(folder, name)));
  const listed = configured.map((path) => resolve(dirs.dir, path)).filter((path) => isInside(dirs.root, path));
  return [...usual, ...listed].flatMap((folder) => skillsIn(folder));
}
