import { posix } from "node:path";
import picomatch from "picomatch";
import type { StagePiece } from "./job.ts";

const clean = (pattern: string): string =>
  posix.normalize(pattern.replaceAll("\\", "/").normalize().toLowerCase()).replace(/\/$/, "");

const within = (folder: string, path: string): boolean =>
  folder === "." || path === folder || path.startsWith(`${folder}/`);

/** Real paths have `[id]` and `(group)` in them, so a pattern is tried as a plain path or folder first. */
export const claims = (patterns: string[], path: string): boolean =>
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
  return within(a.base, b.base) && (!b.isFile || claims([a.pattern], b.pattern));
}

const scopesOf = (patterns: string[]): Scope[] => (patterns.length > 0 ? patterns : ["."]).map(scopeOf);
const anyMeet = (a: Scope[], b: Scope[]): boolean => a.some((one) => b.some((other) => scopesMeet(one, other)));

/** When unsure, they can. */
export const canOverlap = (a: string[], b: string[]): boolean => anyMeet(scopesOf(a), scopesOf(b));

/** The waiting stages whose `after` is met and that can safely write at once. */
export function nextWave(stages: StagePiece[]): StagePiece[] {
  const approved = new Set(stages.filter((piece) => piece.status === "approved").map((piece) => piece.id));
  const wave: StagePiece[] = [];
  const taken: Scope[] = [];
  for (const piece of stages) {
    if (piece.status !== "waiting" || !(piece.stage.after ?? []).every((id) => approved.has(id))) continue;
    const scopes = scopesOf(piece.stage.files);
    const collided = wave.some((other) => piece.apart.includes(other.id) || other.apart.includes(piece.id));
    if (collided || anyMeet(scopes, taken)) continue;
    wave.push(piece);
    taken.push(...scopes);
  }
  return wave;
}
