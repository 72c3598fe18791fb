import { existsSync, readlinkSync, symlinkSync, unlinkSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { attempt, isInside, listFolder, realPath, statOf } from "../base/files.ts";

/** A folder of the user's, and its place in the copy. */
export interface Move {
  from: string;
  to: string;
}

/** Windows takes these too, and they need no escape in JSON, Python or a shell. */
export const withSlashes = (path: string): string => path.replaceAll(sep, "/");

// A shell may have a backslash before any sign, and JSON doubles the separator of Windows.
const patternOf = (path: string): string =>
  path
    .split(sep)
    .map((name) => name.replace(/[^\w\u0080-\uffff]/g, "\\\\?\\$&"))
    .join(sep === "/" ? "/" : "[\\\\/]+");

// As in `x=/repo`, `file:///repo` and `-I/repo`, but not `/other/repo`, `https://repo` or `"$DEST"/repo`.
const PATH_START = /(?<=^|[\s"'`=:;,([{<>|&!@]|:\/{2,}|(?:^|[\s"'=])-[A-Za-z])(?<!(?:\$\{?\w+\}?|\))")/.source;
// Neither `/repo2` nor `/repo/../other` is in `/repo`.
const NAME_END = /(?![\w.+@~\u0080-\uffff-]|\/\.\.(?![\w.]))/.source;

/** Finds the folder in a text, also under the other names given, but not a sibling such as `/repo copy`. */
export function mentionsOf({ from, to }: Move, otherNames: string[] = []): RegExp {
  const siblings = (attempt(() => listFolder(dirname(from))) ?? [])
    .filter((name) => name.startsWith(`${basename(from)} `))
    .map((name) => join(dirname(from), name));
  const anyOf = (paths: string[]): string => `(?:${paths.map(patternOf).join("|")})${NAME_END}`;
  return new RegExp(`${PATH_START}(?!${anyOf([to, ...siblings])})${anyOf([from, ...otherNames])}`, "g");
}

/** The target for the copy of a link. `path` is its place from the root, and `folder` is where the original really is. */
export function linkTarget(moves: [Move, ...Move[]], path: string, folder: string, target: string): string {
  const [root] = moves;
  const destination = join(dirname(path), target);
  const staysInside = !isAbsolute(target) && destination.split(sep)[0] !== "..";
  if (staysInside && (folder === join(root.from, dirname(path)) || existsSync(join(root.from, destination))))
    return target;

  const written = resolve(folder, target);
  if (isInside(root.to, written)) return target;
  // The way back may lead through other links, as after `npm link`.
  for (const end of [written, attempt(() => realPath(written)) ?? written]) {
    const move = moves.find(({ from }) => isInside(from, end));
    if (move) return relative(join(root.to, dirname(path)), join(move.to, relative(move.from, end))) || ".";
  }
  return written;
}

/** Turns the links among these checked-out paths away from the user's folder, and keeps those to elsewhere working. */
export function repointLinks(from: string, to: string, paths: string[]): void {
  for (const path of paths) {
    const link = join(to, path);
    if (!statOf(link)?.isSymbolicLink()) continue;
    const before = readlinkSync(link);
    const after = linkTarget([{ from, to }], path, join(from, dirname(path)), before);
    if (after === before) continue;
    unlinkSync(link);
    symlinkSync(after, link);
  }
}
