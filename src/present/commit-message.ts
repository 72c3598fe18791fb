import { posix } from "node:path";
import { oneLine, paragraphs } from "../base/text.ts";
import type { Part } from "../workflow/history.ts";
import { wrapped } from "./fit.ts";

const CONVENTIONAL = /^(feat|fix|docs|style|refactor|perf|tests?|build|ci|chore|revert)(\(.+?\))?!?: /i;
const AREA = /^[\w./-]+: /;
const BRACKETS = /^\[[\w./ -]+\] /;

function typeOf({ kind, title }: Pick<Part, "kind" | "title">, paths: string[]): string {
  if (paths.every((path) => /\.(mdx?|rst|adoc)$|(^|\/)docs?\//i.test(path))) return "docs";
  if (/^(add|write|extend) (\w+ )?tests?\b/i.test(title)) return "test";
  if (/^refactor/i.test(title)) return "refactor";
  return kind === "fix" || /\b(fix\w*|bug|crash\w*)\b/i.test(title) ? "fix" : "feat";
}

/** A folder or file of the change that the log has used as an area, else its first file's. */
function areaOf(paths: string[], subjects: string[]): string {
  const namesOf = (path: string): string[] => [
    posix.dirname(path),
    ...path
      .replace(/\.\w+$/, "")
      .split("/")
      .reverse(),
  ];
  const names = paths.flatMap(namesOf).filter((name) => name !== ".");
  const used = subjects.map((subject) => /[\w./-]+/.exec(subject)?.[0]);
  return names.find((name) => used.includes(name)) ?? names.find((name) => !/^(src|lib|tests?)$/.test(name)) ?? "all";
}

/** A title as most of the project's latest subjects are written: their prefix, first letter and full stop. */
export function subjectLike(subjects: string[], part: Pick<Part, "kind" | "title">, paths: string[]): string {
  const most = (pattern: RegExp, of = subjects): boolean =>
    of.filter((one) => pattern.test(one)).length * 2 > of.length;
  const bare = (subject: string): string => subject.replace(CONVENTIONAL, "").replace(BRACKETS, "");
  const given = oneLine(part.title, 100);
  const prefix = most(CONVENTIONAL)
    ? (CONVENTIONAL.exec(given)?.[0] ?? `${typeOf(part, paths)}: `)
    : most(AREA)
      ? (AREA.exec(given)?.[0] ?? `${areaOf(paths, subjects)}: `)
      : most(BRACKETS) && (BRACKETS.exec(given)?.[0] ?? `[${areaOf(paths, subjects)}] `);
  const texts = subjects.map((subject) => bare(subject).replace(AREA, ""));
  const title = bare(prefix && given.startsWith(prefix) ? given.slice(prefix.length) : given).replace(/\.$/, "");
  // A first word that is a name in code, such as `parseArgs` or `CSV`, keeps its case.
  const cased = (prefix === "fix: " ? title.replace(/^fix(es)?:? /i, "") : title).replace(
    /^\p{L}(?=\p{Ll}*( |$))/u,
    (first) => (most(/^\p{Ll}/u, texts) ? first.toLowerCase() : first.toUpperCase()),
  );
  return `${prefix || ""}${cased}${most(/\.$/) ? "." : ""}`;
}

export const commitMessage = (subjects: string[], part: Part, paths: string[]): string =>
  `${paragraphs(subjectLike(subjects, part, paths), part.details.flatMap((text) => wrapped(`- ${oneLine(text, 600)}`, 72)).join("\n"))}\n`;
