import { styleText } from "node:util";
import { plain } from "../base/text.ts";

/** The command line itself is wrong. Exits with 2. */
export class UsageError extends Error {}

export const canAsk = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

type Style = "bold" | "red" | "green" | "cyan";

const paint = (text: string, style?: Style): string =>
  style && process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;

/** Whatever a model wrote stays text. */
export const say = (text: string, style?: Style): void => void process.stdout.write(`${paint(plain(text), style)}\n`);

export const warn = (text: string): void => void process.stderr.write(`${plain(text)}\n`);

/** Spells out what `plain` would drop, for text in which nothing may go unseen. In JSON, the value stays the same. */
export const spelledOut = (text: string): string =>
  text.replace(/(?!\r\n)[^\n -~]/gu, (char) => plain(char) || `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

const PATCH_STYLES: [RegExp, Style][] = [
  [/^(diff |--- |\+\+\+ )/, "bold"],
  [/^@@/, "cyan"],
  [/^\+/, "green"],
  [/^-/, "red"],
];

export function showPatch(patch: string): void {
  const painted = spelledOut(patch)
    .split("\n")
    .map((line) => paint(line, PATCH_STYLES.find(([start]) => start.test(line))?.[1]));
  process.stdout.write(painted.join("\n"));
}

export function table(rows: string[][]): string {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows
    .map((row) => `  ${row.map((cell, column) => cell.padEnd(widthOf(column))).join("  ")}`.trimEnd())
    .join("\n");
}

/** For a command that the user is to copy. */
export function shellWord(word: string): string {
  if (process.platform === "win32") return `"${word}"`;
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
