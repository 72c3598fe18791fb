import { basename } from "node:path";
import { type Folder, type ProjectDirs, REDACTED } from "../base/project-dirs.ts";
import { SecretFiles } from "./secret-files.ts";
import { type Found, patternsIn } from "./secret-patterns.ts";

const MAX_PASSES = 4;
const MAX_LINES = 10;
const projects = new Map<string, SecretFiles>();

function filesOf(dirs: ProjectDirs): SecretFiles {
  const files = projects.get(dirs.dir) ?? new SecretFiles(dirs);
  projects.set(dirs.dir, files);
  return files;
}

/** From now on the secret files of a job's copy count as the project's. */
export function watchSecretsIn(dirs: ProjectDirs, { root, dir }: Folder): void {
  for (const folder of [root, dir]) filesOf(dirs).watch(folder);
}

export const learnSecretFile = (dirs: ProjectDirs, path: string, text: string): void =>
  filesOf(dirs).refresh().learn(basename(path), text);

/** Provider keys, the values in the project's secret files, and what looks like a secret; in order, and they may overlap. */
function secretsIn(dirs: ProjectDirs, shown: string): Found[] {
  if (shown.length < 6) return [];
  const { values, examples } = filesOf(dirs).refresh();
  // No secret is found in a placeholder, or across one.
  const text = shown.replaceAll(REDACTED, "`".repeat(REDACTED.length));
  const found = patternsIn(text, examples);
  for (const value of [...dirs.keys, ...values])
    for (let index = text.indexOf(value); index >= 0; index = text.indexOf(value, index + value.length))
      found.push({ index, value });
  return found.sort((a, b) => a.index - b.index);
}

export const holdsSecret = (dirs: ProjectDirs, content: string | Buffer): boolean =>
  secretsIn(dirs, content.toString()).length > 0;

/** For all that is stored or shown. The number of lines stays the same. */
export function hideSecrets(dirs: ProjectDirs, text: string, passes = MAX_PASSES): string {
  let [hidden, end] = ["", 0];
  for (const { index, value } of secretsIn(dirs, text)) {
    if (index >= end) hidden += text.slice(end, index) + REDACTED;
    end = Math.max(end, index + value.length);
  }
  hidden += text.slice(end);
  // A token that stood right beside a secret is only now told by its edges.
  return end > 0 && passes > 1 ? hideSecrets(dirs, hidden, passes - 1) : hidden;
}

/** The lines of a file with a secret that it did not hold before, or with a placeholder in the stead of one. */
export function linesAddingSecrets(dirs: ProjectDirs, before: string, after: string): number[] {
  const found = secretsIn(dirs, after);
  if (after.includes(REDACTED)) found.push({ index: after.indexOf(REDACTED), value: REDACTED });
  const held = new Set(found.length > 0 ? secretsIn(dirs, before).map(({ value }) => value) : []);
  if (before.includes(REDACTED)) held.add(REDACTED);
  const added = found.filter(({ value }) => !held.has(value)).slice(0, MAX_LINES);
  return [...new Set(added.map(({ index }) => after.slice(0, index).split("\n").length))];
}

/** A copy of plain data, with secrets hidden in every text, or in those of the named fields. */
export function hideSecretsIn<T>(dirs: ProjectDirs, data: T, fields?: Set<string>): T {
  const hide = (field: unknown): unknown => (typeof field === "string" ? hideSecrets(dirs, field) : field);
  return JSON.parse(JSON.stringify(data), (name, field: unknown) => {
    if (!fields) return hide(field);
    if (!fields.has(name)) return field;
    return Array.isArray(field) ? field.map(hide) : hide(field);
  });
}
