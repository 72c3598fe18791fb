import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { DetectResult } from "package-manager-detector";
import { ancestorsOf, isInside, listFolder, readText, relativePath } from "../base/files.ts";

const MANIFESTS = new Set([
  ...["package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml"],
  ...["yarn.lock", "bun.lock", "bun.lockb", "deno.json", "deno.jsonc", "deno.lock"],
  ...["pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "poetry.lock", "pdm.lock", "Pipfile", "Pipfile.lock"],
  ...["environment.yml", "Gemfile", "Gemfile.lock", "composer.json", "composer.lock", "mix.exs", "mix.lock"],
  ...["go.mod", "go.sum", "Cargo.toml", "Cargo.lock", "pubspec.yaml", "pubspec.lock", "Podfile", "Podfile.lock"],
]);

/** Whether a change to this file calls for an install. */
export const isManifest = (path: string): boolean =>
  MANIFESTS.has(posix.basename(path)) || /(^|[/_-])requirements([^/]*|\/[^/]+)\.txt$|\.gemspec$/.test(path);

const VIRTUALENVS = [".venv", "venv", "env", ".env"].map((name) => `${name}/pyvenv.cfg`);

/** The way from `dir` to the nearest of these files, in it or above it within the root. */
export function nearest(dir: string, root: string, ...names: string[]): string | undefined {
  const folders = ancestorsOf(dir).filter((folder) => isInside(root, folder));
  const found = folders.flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync);
  return found && relativePath(dir, found);
}

export const hasDependencies = (dir: string, root: string): boolean =>
  nearest(dir, root, "node_modules", ".pnp.cjs", "vendor/bundle", "vendor/autoload.php", ...VIRTUALENVS) !== undefined;

export async function packageManager(dir: string, root: string): Promise<DetectResult | null> {
  const { detect } = await import("package-manager-detector/detect");
  return detect({ cwd: dir, stopDir: root });
}

/** Of the project's own virtualenv, active or not. */
export function virtualenvPython(dir: string, root: string): string | undefined {
  const config = nearest(dir, root, ...VIRTUALENVS);
  return config && join(config, "..", process.platform === "win32" ? "Scripts" : "bin", "python");
}

async function nodeSetup(dir: string, root: string): Promise<string[]> {
  if (!nearest(dir, root, "package.json")) return [];
  const manager = await packageManager(dir, root);
  if (!manager) return ["npm install --no-package-lock"];
  // With CI=true, these two refuse a manifest that is ahead of the lockfile.
  if (manager.agent === "yarn@berry") return ["yarn install --no-immutable"];
  if (manager.name === "pnpm") return ["pnpm install --no-frozen-lockfile"];
  return [`${manager.name} install`];
}

function pythonSetup(dir: string, root: string): string[] {
  // Without --inexact, uv removes the extras that the user has installed.
  if (nearest(dir, root, "uv.lock")) return process.env.UV_PROJECT_ENVIRONMENT ? [] : ["uv sync --inexact"];
  if (nearest(dir, root, "poetry.lock")) {
    // Left to itself, Poetry installs into the active environment, or into one in its cache.
    const poetry = "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_IN_PROJECT=true poetry";
    return [`${poetry} check --lock || ${poetry} lock`, `${poetry} install`];
  }
  const python = virtualenvPython(dir, root);
  if (!python) return [];
  // An environment that uv made has no pip.
  const byUv = /^uv =/m.test(readText(join(dir, python, "../../pyvenv.cfg")) ?? "");
  const install = byUv ? `uv pip install --python ${python}` : `${python} -m pip install`;
  const lists = listFolder(dir).filter((name) => /^((dev|test)[_-])?requirements([_-](dev|test))?\.txt$/.test(name));
  if (lists.length > 0) return [`${install} ${lists.map((name) => `-r ${name}`).join(" ")}`];
  const isPackage = existsSync(join(dir, "setup.py")) || readText(join(dir, "pyproject.toml"))?.includes("[project]");
  return isPackage ? [`${install} -e .`] : [];
}

/** What a user of this project would run in `dir` to install its dependencies, as far as that stays inside the root. */
export async function usualSetup(dir: string, root: string): Promise<string[]> {
  return [
    ...(await nodeSetup(dir, root)),
    ...pythonSetup(dir, root),
    ...(nearest(dir, root, "Gemfile") && nearest(dir, root, "vendor/bundle") ? ["bundle install"] : []),
    ...(existsSync(join(dir, "composer.json")) ? ["composer install || composer update --minimal-changes"] : []),
  ];
}
