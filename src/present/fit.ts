import type { Room } from "../base/host.ts";
import { clip, counted } from "../base/text.ts";

function heightOf(line: string, columns: number): number {
  let [height, used] = [1, 0];
  for (const word of line.split(/(?<= )/)) {
    if (used > 0 && used + word.trimEnd().length > columns) [height, used] = [height + 1, 0];
    for (used += word.length; used > columns + 1; used -= columns) height++;
  }
  return height;
}

/**
 * A host's dialog does not scroll, and text that is too tall pushes the choices off the screen.
 * So the rows of lists are shortened, then the text is cut from its end, and the cut is said.
 */
export function fitToRoom(body: string[], footer: string[], page: string, { rows, columns }: Room): string[] {
  const fits = (lines: string[]): boolean => lines.reduce((sum, line) => sum + heightOf(line, columns), 0) <= rows;
  if (fits([...body, ...footer])) return [...body, ...footer];
  const short = body.map((line) => (line.startsWith("  ") ? clip(line, columns) : line));
  if (fits([...short, ...footer])) return [...short, ...footer];

  const notice = (left: number): string =>
    `CUT TO FIT (${counted(left, "more line")}). Read it whole before you decide: ${page}`;
  let kept = 1;
  while (fits([...short.slice(0, kept + 1), notice(short.length)]) && kept < short.length) kept++;
  let part = short[kept] ?? "";
  while (part && !fits([...short.slice(0, kept), part, notice(short.length)])) {
    part = part.length > columns ? clip(part, part.length - Math.ceil(columns / 2)) : "";
  }
  return [...short.slice(0, kept), ...(part ? [part] : []), notice(short.length - kept)];
}
