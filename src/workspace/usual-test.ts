import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readJson, readText } from "../base/files.ts";
import type { Folder } from "../base/project-dirs.ts";
import { nearest, packageManager, virtualenvPython } from "./setup.ts";

async function nodeTest({ dir, root }: Folder): Promise<string | undefined> {
  const script = readJson<{ scripts?: { test?: string } }>(join(dir, "package.json"))?.scripts?.test;
  if (!script || script.includes("no test specified")) return undefined;
  const name = (await packageManager(dir, root))?.name ?? "npm";
  // `bun test` is bun's own runner, not the script.
  return name === "bun" ? "bun run test" : `${name} test`;
}

function pythonTest({ dir, root }: Folder): string | undefined {
  const read = (name: string): string => readText(join(dir, name)) ?? "";
  const hasTests = ["", "test", "tests"].some((folder) =>
    listFolder(join(dir, folder)).some((name) => /^(conftest|test_.*|.*_test)\.py$|^pytest\.ini$/.test(name)),
  );
  if (!hasTests && !["pyproject.toml", "setup.cfg", "tox.ini"].some((name) => read(name).includes("pytest")))
    return undefined;
  if (nearest(dir, root, "uv.lock")) return "uv run pytest";
  const python = virtualenvPython(dir, root);
  if (python) return `${python} -m pytest`;
  return nearest(dir, root, "poetry.lock") ? "poetry run pytest" : "pytest";
}

/** What a user of this project would type in this folder to run its tests: one line, or none. */
export async function usualTest(folder: Folder): Promise<string[]> {
  const has = (name: string): boolean => existsSync(join(folder.dir, name));
  const candidates = [
    await nodeTest(folder),
    has("Cargo.toml") && "cargo test",
    has("go.mod") && "go test ./...",
    pythonTest(folder),
    has("pom.xml") && "mvn -q test",
    has("gradlew") && "./gradlew test",
    /^test\s*:/m.test(readText(join(folder.dir, "Makefile")) ?? "") && "make test",
  ];
  return candidates.filter((line) => typeof line === "string").slice(0, 1);
}
