/** The files that a role would read first. In its brief they cost the same tokens, and spare a model call. */
import { resolve } from "node:path";
import { attempt, isInside, readText, realPath, relativePath, statOf } from "../base/files.ts";
import { counterpartOf, type Folder } from "../base/project-dirs.ts";
import { fenced, paragraphs } from "../base/text.ts";
import { holdsPrivateKey } from "../edits/ignores.ts";
import { type RuleParts, rulesOf } from "../guard/guard.ts";
import { isSecret } from "../store/secret-files.ts";
import { isBoards } from "../workspace/user-files.ts";
import { section } from "./briefs.ts";
import { GENERATED } from "./patch.ts";

const MAX_BYTES = 24_000;
const MAX_TRIED = 200;

/** Whatever in these texts could be a path. */
export const pathsIn = (...texts: (string | undefined)[]): string[] =>
  texts.join("\n").match(/[\p{L}\p{N}_@./-]*[\p{L}\p{N}_]\.[a-z]\w*/giu) ?? [];

/** The earlier paths come first. A file that the role could not read without a yes is left out. */
export function firstReads(parts: RuleParts, role: string, folder: Folder, paths: string[]): string | undefined {
  const { dirs } = parts;
  const rules = rulesOf(parts, role);
  const wanted = [...new Set(paths)]
    .slice(0, MAX_TRIED)
    .map((path) => counterpartOf(resolve(dirs.dir, path), dirs, folder));
  let room = MAX_BYTES;
  const shown = [...new Set(wanted)].flatMap((file) => {
    const stat = attempt(() => statOf(file));
    const path = relativePath(folder.root, file);
    const isPlain = stat?.isFile() && isInside(folder.root, file) && realPath(file) === file;
    if (!stat || !isPlain || stat.size > room || isSecret(path) || isBoards(path) || GENERATED.test(path)) return [];
    const text = attempt(() => readText(file));
    if (
      !text ||
      text.includes("\0") ||
      holdsPrivateKey(text) ||
      rules.onFiles("read", [counterpartOf(file, folder, dirs)])
    )
      return [];
    room -= stat.size;
    const numbered = text
      .trimEnd()
      .split(/\r?\n/)
      .map((line, index) => `${index + 1}: ${line}`);
    return `${relativePath(folder.dir, file)}\n${fenced(numbered.join("\n"))}`;
  });
  return section("Files, whole and as they are now. Do not read them again", paragraphs(...shown));
}
