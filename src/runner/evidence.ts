import { resolve } from "node:path";
import { isInside, readBytes, realPath, statOf } from "../base/files.ts";
import type { Folder } from "../base/place.ts";
import { BOARDS } from "../store/boards-folder.ts";

export interface Facts {
  folder: Folder;
  /** The commands of checks that passed, and the names of their tests. */
  passed: string[];
  deletedPaths: string[];
}

/** What follows a path to name a line or a range: `:3`, `#L3-L5`, ` (lines 3 to 5)`. */
const LINES = /(?<=[^\s\d:]\d*)(?:[:\uff1a]L?|#L|,? \(?lines? )\d+(?:(?:[-\u2013~]|\.\.| to )L?\d+)?/gi;

function lineCountOf({ dir, root }: Folder, path: string): number | undefined {
  for (const base of [dir, root]) {
    const file = realPath(resolve(base, path));
    // The boards only repeat what was asked for.
    if (!isInside(root, file) || file.includes(BOARDS) || !statOf(file)?.isFile()) continue;
    const bytes = readBytes(file) ?? Buffer.alloc(0);
    let count = 1;
    for (let at = bytes.indexOf(10); at >= 0 && at < bytes.length - 1; at = bytes.indexOf(10, at + 1)) count++;
    return count;
  }
  return undefined;
}

/** A name counts only whole. One that is a single word, such as `make`, must also be set apart from the prose. */
function cites(evidence: string, name: string): boolean {
  const [opens, closes] = /\s/.test(name)
    ? [/(^|[^\w./-])$/, /^($|[\s`'"*,;)\u3000-\u303f\uff00-\uffef]|[.:](\s|$))/]
    : [/(^|[`'"*(:\uff08\uff1a]\s*)$/, /^(\.?$|[`'"*,;:)\u3000-\u303f\uff00-\uffef]|\s+(pass|\())/];
  const parts = name.trim() ? evidence.slice(0, 4000).split(name) : [];
  return parts.slice(1).some((after, index) => opens.test(parts[index]?.slice(-20) ?? "") && closes.test(after));
}

/** Why code cannot find what a reviewer cites, or nothing if it can. One invented citation spoils the rest. */
export function evidenceFault(evidence: string, { folder, passed, deletedPaths }: Facts): string | undefined {
  let found = passed.some((name) => cites(evidence, name)) || deletedPaths.some((path) => evidence.includes(path));
  for (const cited of evidence.slice(0, 4000).matchAll(LINES)) {
    // A path may hold spaces and brackets, so each place where it could start is tried.
    const before = evidence.slice(Math.max(0, cited.index - 200), cited.index).replace(/[`'"*]+$/, "");
    const starts = [...before.matchAll(/(?<![\w./@~+-])[^\s\0]/g)].map((start) => before.slice(start.index));
    const path = starts.find((start) => lineCountOf(folder, start) !== undefined);
    const count = path === undefined ? undefined : lineCountOf(folder, path);
    const name = path ?? /[\w./@~+:-]*$/.exec(before)?.[0] ?? "";
    const missing = cited[0].match(/\d+/g)?.find((line) => Number(line) < 1 || Number(line) > (count ?? 0));
    if (count !== undefined && missing) return `${name} has no line ${missing}`;
    const looksLikeFile =
      /\/.*\.[a-z]\w*$|\.[a-z]\w{0,3}$/i.test(name) &&
      !name.includes("://") &&
      !deletedPaths.some((path) => path.endsWith(name));
    if (count === undefined && looksLikeFile) return `${name} is no file of the project`;
    found ||= count !== undefined;
  }
  return found
    ? undefined
    : "the evidence must be an existing path:line, a deleted path, or in backticks the command of a check that ran tests and passed, or the name of a test that passed";
}
