/** The lines that one run of changes takes out and puts in. Each range starts at a line from 1, and may be empty. */
export interface Hunk {
  before: number;
  removed: number;
  after: number;
  added: number;
}

/** Reads what git prints with `-U0`, where an empty range names the line above it. */
export const hunksOf = (patch: string): Hunk[] =>
  [...patch.matchAll(/(?<=^|\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].map(
    ([, before, removed = 1, after, added = 1]) => ({
      before: Number(before) + Number(removed === "0"),
      removed: Number(removed),
      after: Number(after) + Number(added === "0"),
      added: Number(added),
    }),
  );

/** Where a line stands after these changes, unless they change it too. */
export function movedLine(hunks: Hunk[], line: number): number | undefined {
  const last = hunks.findLast(({ before }) => before <= line);
  if (!last) return line;
  const below = line - (last.before + last.removed);
  return below < 0 ? undefined : last.after + last.added + below;
}

function pathOfPart(part: string): string {
  const header = part.slice(0, 4000).split(/^@@/m)[0] ?? "";
  const named =
    /^(?:\+\+\+ "?b\/|rename to "?)(.+?)"?\t?$/m.exec(header) ?? /^diff --git .* "?b\/(.+?)"?$/m.exec(header);
  return named?.[1] ?? "";
}

export const splitPatch = (patch: string): { path: string; text: string }[] =>
  patch.split(/^(?=diff --git )/m).map((text) => ({ path: pathOfPart(text), text }));
