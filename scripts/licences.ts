import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Metafile } from "esbuild";

function noticeOf(folder: string): { name: string; text: string } {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^(licen[cs]e|copying)/i.test(entry));
  if (!file) throw new Error(`${folder} is bundled but has no licence file.`);
  return { name: `${name} ${version} (${license})`, text: readFileSync(join(folder, file), "utf8").trim() };
}

/** The licence of every package that has code in the bundle. */
export function licencesOf(root: string, builds: Metafile[]): string {
  const folders = builds
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  return [...new Set(folders)]
    .sort()
    .map((folder) => noticeOf(join(root, folder)))
    .map(({ name, text }) => `${name}\n${"=".repeat(name.length)}\n\n${text}\n`)
    .join("\n\n");
}
