export interface Failure {
  name: string;
  message: string;
}

export interface TestResults {
  passed: string[];
  failed: Failure[];
  skipped: string[];
  /** How many ran (passed + failed), by the runner's own summary. */
  count: number;
  /** `failed` names every failure that the runner counted, and the run was not cut short (bail, crash, panic). */
  complete: boolean;
}

/** One entry for each run that it finds in the output, and none if its runner did not speak. */
export type Reader = (text: string) => Partial<TestResults>[];

/** A match's groups, with the text back to the match before it and on to the match after it. */
export interface Section {
  groups: string[];
  before: string;
  after: string;
}

export function sections(text: string, heading: RegExp): Section[] {
  const matches = [...text.matchAll(heading)];
  const endOf = (match?: RegExpExecArray): number => (match ? match.index + match[0].length : 0);
  return matches.map((match, at) => ({
    groups: match.slice(1).map((group) => group ?? ""),
    before: text.slice(endOf(matches[at - 1]), match.index),
    after: text.slice(endOf(match), matches[at + 1]?.index),
  }));
}

export const first = (text: string, pattern: RegExp): string => pattern.exec(text)?.[1] ?? "";
export const all = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, group = ""]) => group);
export const sum = (text: string, pattern: RegExp): number => all(text, pattern).reduce((total, n) => total + +n, 0);
/** With the next line too, if the first only announces it with a colon. */
export const firstLine = (text: string): string => first(text, /(\S.*(?:(?<=:)\s+(?!at )\S.*)?)/);
export const qualified = (...parts: string[]): string => parts.filter(Boolean).join(" > ");

/** A run that began and never reached its summary: `sign` is still to be seen after the last one. */
export const unfinished = (text: string, runs: Section[], sign: RegExp): Partial<TestResults>[] =>
  sign.test(runs.at(-1)?.after ?? text) ? [{ complete: false }] : [];

/** The same for a runner that opens each run with `banner`. */
export const unmatched = (text: string, ended: number, banner: RegExp): Partial<TestResults>[] =>
  all(text, banner).length > ended ? [{ complete: false }] : [];
