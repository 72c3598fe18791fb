import { posix } from "node:path";
import picomatch from "picomatch";

const clean = (pattern: string): string =>
  posix.normalize(pattern.replaceAll("\\", "/").normalize().toLowerCase()).replace(/\/$/, "");

const within = (folder: string, path: string): boolean =>
  folder === "." || path === folder || path.startsWith(`${folder}/`);

/** Real paths have `[id]` and `(group)` in them, so a pattern is tried as a plain path or folder first. */
export const covers = (patterns: string[], path: string): boolean =>
  patterns
    .map(clean)
    .some((pattern) => within(pattern, clean(path)) || picomatch.isMatch(clean(path), pattern, { dot: true }));

interface Scope {
  pattern: string;
  base: string;
  isFile: boolean;
}

function scopeOf(raw: string): Scope {
  const pattern = clean(raw);
  const { base, isGlob, negated } = picomatch.scan(pattern);
  return { pattern, base: (!negated && base) || ".", isFile: !isGlob && posix.extname(pattern) !== "" };
}

function scopesMeet(a: Scope, b: Scope): boolean {
  if (within(b.base, a.base) && !within(a.base, b.base)) return scopesMeet(b, a);
  // One named file is the only case where a glob above it can be ruled out for certain.
  return within(a.base, b.base) && (!b.isFile || covers([a.pattern], b.pattern));
}

const scopesOf = (patterns: string[]): Scope[] => (patterns.length > 0 ? patterns : ["."]).map(scopeOf);

/** Whether two stages' `files` can name the same path. When unsure, they can. */
export function canOverlap(a: string[], b: string[]): boolean {
  const others = scopesOf(b);
  return scopesOf(a).some((one) => others.some((other) => scopesMeet(one, other)));
}
