import { join } from "node:path";
import { expect, test } from "vitest";
import { usualTest } from "../../src/workspace/usual-test.ts";
import { tempProject } from "./folder.ts";

const manifest = '{"scripts": {"test": "vitest"}}';

test.for([
  [{ "pnpm-lock.yaml": "", "app/package.json": manifest }, ["pnpm test"]],
  [{ "app/package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\""}}' }, []],
  [{ ".venv/pyvenv.cfg": "", "app/tests/test_a.py": "" }, ["../.venv/bin/python -m pytest"]],
  [{ "uv.lock": "", "app/pyproject.toml": "[tool.pytest.ini_options]" }, ["uv run pytest"]],
  [{ "app/pyproject.toml": "[tool.ruff]", "app/Makefile": "test:\n" }, ["make test"]],
])("the usual test of a package with %j is %j", async ([files, expected]) => {
  const { dir } = tempProject(files);
  expect(await usualTest({ root: dir, dir: join(dir, "app") })).toEqual(expected);
});
