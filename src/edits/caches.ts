import { ancestorPaths } from "../base/git.ts";

/** In a copy, for what the plugin itself puts there. */
export const OWN_CACHE = ".squad-cache";

/** Never part of a diff, even where the project does not ignore them. */
export const CACHES: string[] = [
  ...[OWN_CACHE, "node_modules", ".pnpm-store/", ".eslintcache", "*.tsbuildinfo", ".turbo/", ".nyc_output/"],
  ...["__pycache__/", "*.pyc", "*.egg-info/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".hypothesis/"],
  ...[".coverage", ".tox/", ".nox/", ".gradle/", "*.log", ".DS_Store", "Thumbs.db", ".venv", "/venv/"],
  // Further down, `venv` may be a module of the project's.
  ...["bin/", "include/", "lib/", "lib64", "share/", "Lib/", "Scripts/", "pyvenv.cfg"].map((part) => `**/venv/${part}`),
];

/** Tests for being one of these files, or inside one of these folders, which end in a slash. */
export function within(entries: Iterable<string>): (path: string) => boolean {
  const all = new Set(entries);
  return (path) => all.has(path) || (all.size > 0 && ancestorPaths(path).some((folder) => all.has(`${folder}/`)));
}

/** A virtualenv can have any name. */
export const virtualenvsAmong = (paths: string[]): string[] =>
  paths.filter((path) => path.endsWith("/pyvenv.cfg")).map((path) => path.slice(0, -"pyvenv.cfg".length));
