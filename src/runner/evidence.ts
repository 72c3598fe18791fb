import { resolve } from "node:path";
import { isInside, readBytes, realPath, statOf } from "../base/files.ts";
import type { Folder } from "../base/project-dirs.ts";
import { BOARDS } from "../store/boards-folder.ts";

interface Citable {
  folder: Folder;
  /** The commands of checks that passed, and the names of their tests. */
  passed: string[];
  deletedPaths: string[];
}

/** What follows a path to name lines: `:3`, `:1, 5-6`, `#L3C2-L5`, or in prose ` (lines 3 to 5)`. */
const LINES =
  /(?<=[^\s\d:]\d*)(?:[:\uff1a]L?|#L|(?<prose>[,:]? (?:\(|at |on )?(?:lines? |L)))\d+(?:C\d+)?(?:(?: ?[-\u2013\u2014~] ?|\.\.| to |, ?)L?\d+(?:C\d+)?(?![\w./]\w| [a-z]))*/gi;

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
export function evidenceFault(evidence: string, { folder, passed, deletedPaths }: Citable): string | undefined {
  let found = passed.some((name) => cites(evidence, name)) || deletedPaths.some((path) => evidence.includes(path));
  // A link's text is only a short name for its target.
  const text = evidence.slice(0, 4000).replace(/\[[^[\]]*\]\(([^\s()]+\d)\)/g, " $1 ");
  for (const cited of text.matchAll(LINES)) {
    // A path may hold spaces and brackets, so each place where it could start is tried.
    const before = text
      .slice(Math.max(0, cited.index - 200), cited.index)
      .replace(/[`'"*]+$/, "")
      .replaceAll("\\", "/");
    const starts = [...before.matchAll(/(?<![\w./@~+-])([_@]|[ab]\/)?(?=[^\s\0])/g)].flatMap(({ index, 0: mark }) => [
      before.slice(index),
      before.slice(index + mark.length),
    ]);
    const path = starts.find((start) => lineCountOf(folder, start) !== undefined);
    const count = path === undefined ? undefined : lineCountOf(folder, path);
    const name = path ?? /[\w./@~+:-]*$/.exec(before)?.[0] ?? "";
    const missing = cited[0].match(/(?<![C\d])\d+/gi)?.find((line) => Number(line) < 1 || Number(line) > (count ?? 0));
    if (count !== undefined && missing) return `${name} has no line ${missing}`;
    const looksLikeFile =
      /\/.*\.[a-z]\w*$|\.[a-z]\w{0,3}$/i.test(name) &&
      // In prose, `Math.max (line 4)` names no file.
      (!cited.groups?.prose || name.includes("/")) &&
      !name.includes("://") &&
      !deletedPaths.some((path) => path.endsWith(name));
    if (count === undefined && looksLikeFile) return `${name} is no file of the project`;
    found ||= count !== undefined;
  }
  return found
    ? undefined
    : "the evidence must be an existing path:line, a deleted path, or in backticks the command of a check that ran tests and passed, or the name of a test that passed";
}
