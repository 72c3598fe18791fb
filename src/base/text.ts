import { createHash } from "node:crypto";
import { stripVTControlCharacters } from "node:util";

export const hashOf = (data: string | Buffer): string => createHash("sha256").update(data).digest("hex");

/** A file name that stands for any string. */
export const keyOf = (name: string): string => hashOf(name).slice(0, 24);

/** Without escape sequences, control characters and direction marks, which could redraw a terminal or disguise text. */
export const plain = (text: string): string =>
  stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "");

export const clip = (text: string, maxChars: number): string =>
  text.length > maxChars ? `${text.slice(0, maxChars - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;

export const oneLine = (text: string, maxChars = Number.POSITIVE_INFINITY): string =>
  clip(plain(text.replace(/\s+/g, " ")).trim(), maxChars);

export const listOf = (items: string[], max: number): string =>
  items.slice(0, max).join(", ") + (items.length > max ? ` and ${items.length - max} more` : "");

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

type Part = string | false | 0 | undefined;
export const lines = (...parts: Part[]): string => parts.filter(Boolean).join("\n");
export const paragraphs = (...parts: Part[]): string => parts.filter(Boolean).join("\n\n");
export const bullets = (items: string[]): string => items.map((item) => `- ${item}`).join("\n");

/** A code block that its contents cannot close. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((max, run) => Math.max(max, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export const slugOf = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 40)
    .replace(/^-|-$/g, "");

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
