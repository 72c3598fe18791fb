import type { Room } from "../base/host.ts";
import { clip, counted } from "../base/text.ts";

const FEW_ROWS = 3;

/** Further rows keep the indent of the first. A word that is too long stays whole. */
export function wrapped(line: string, columns: number): string[] {
  const indent = /^ *(- )?/.exec(line)?.[0] ?? "";
  const rows = [""];
  for (const word of line.slice(indent.length).split(/(?<= )/)) {
    const last = rows.pop() ?? "";
    if (last && indent.length + last.length + word.trimEnd().length > columns) rows.push(last, word);
    else rows.push(last + word);
  }
  return rows.map((row, index) => (index === 0 ? indent : " ".repeat(indent.length)) + row.trimEnd());
}

/** East Asian letters take two columns. */
const widthOf = (text: string): number => text.length + (text.match(/[\u2e80-\ud7a3\uff00-\uff60]/g)?.length ?? 0);

const heightOf = (lines: string[], columns: number): number =>
  lines
    .flatMap((line) => wrapped(line, columns))
    .reduce((sum, row) => sum + Math.ceil(widthOf(row || " ") / columns), 0);

export interface Page {
  /** What the decision rests on, the gravest first. */
  body: string[];
  /** Left out without a word where there is no room for it. */
  extra: string[];
  footer: string[];
  /** In place of the footer where room is short. It names `file`. */
  shortFooter: string[];
  file: string;
}

/**
 * A host's dialog does not scroll, and text that is too tall pushes the choices off the screen. So the extra goes,
 * then the rows of lists are shortened, then the text is cut from its end, and the cut is said.
 */
export function fitToRoom({ body, extra, footer, shortFooter, file }: Page, room?: Room): string[] {
  if (!room) return [...body, ...extra, ...footer];
  const { rows, columns } = room;
  const fits = (lines: string[]): boolean => heightOf(lines, columns) <= rows;
  const laidOut = (lines: string[]): string[] =>
    lines.flatMap((line) => (line.startsWith(" ") ? wrapped(line, columns) : line));
  const shortened = (lines: string[]): string[] =>
    lines.map((line) => (line.startsWith(" ") ? clip(line, columns) : line));
  // A heading does not stay without its rows.
  const someExtra = extra
    .map((_, index) => shortened(extra.slice(0, extra.length - index)))
    .filter((some) => !some.at(-1)?.endsWith(":"));
  const short = shortened(body);
  const whole = [
    ...[extra, ...someExtra.slice(0, -FEW_ROWS)].map((some) => [...body, ...some, ...footer]),
    ...someExtra.map((some) => [...body, ...some, ...shortFooter]),
    ...[footer, shortFooter].map((end) => [...body, ...end]),
    [...short, ...shortFooter],
  ].find(fits);
  if (whole) return laidOut(whole);

  const notice = (left: number): string => `CUT TO FIT (${counted(left, "more line")}). Read: ${file}`;
  let kept = 1;
  while (fits([...short.slice(0, kept + 1), notice(short.length)]) && kept < short.length) kept++;
  let part = short[kept] ?? "";
  while (part && !fits([...short.slice(0, kept), part, notice(short.length)])) {
    part = part.length > columns ? clip(part, part.length - Math.ceil(columns / 2)) : "";
  }
  return [...short.slice(0, kept), ...(part ? [part] : []), notice(short.length - kept)];
}
