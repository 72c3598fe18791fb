import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Metafile } from "esbuild";

function noticeOf(folder: string): { head: string; terms: string } {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^(licen[cs]e|copying)/i.test(entry));
  if (!file) throw new Error(`${folder} is bundled but has no licence file.`);
  const text = readFileSync(join(folder, file), "utf8");
  const start = Math.max(0, text.search(/Permission (is hereby|to use)/));
  const terms = text.slice(start).replace(/(?<=\S)\s(?=\S)/g, " ");
  return { head: `${name} ${version} (${license})\n${text.slice(0, start)}`.trim(), terms: terms.trim() };
}

/** The licence of every package that has code in the bundle. */
export function licencesOf(root: string, builds: Metafile[]): string {
  const folders = builds
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => noticeOf(join(root, folder)));
  // Most share their terms, which then stand once, under the names and copyright lines of them all.
  return [...new Set(notices.map(({ terms }) => terms))]
    .map((shared) => [...notices.flatMap(({ head, terms }) => (terms === shared ? head : [])), shared].join("\n\n"))
    .join(`\n\n${"=".repeat(80)}\n\n`);
}
