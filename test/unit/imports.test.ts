import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

// A folder may import from its own row and from the rows below it.
const LAYERS = [
  ["index.ts", "tui.ts"],
  ["cli"],
  ["hosts"],
  ["web", "tui"],
  ["plugin"],
  ["runner"],
  ["proof"],
  ["present"],
  ["workspace"],
  ["guard"],
  ["agents", "edits"],
  ["config"],
  ["store"],
  ["base"],
  ["workflow"],
];

const rowOf = (path: string) => LAYERS.findIndex((row) => row.includes(path.split("/")[0]));

const imports = readdirSync("src", { recursive: true })
  .map((file) => String(file).replaceAll("\\", "/"))
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) =>
    [...readFileSync(`src/${file}`, "utf8").matchAll(/(?:from |import\(|^import )"([^"]+)"/gm)].map(([, name]) => ({
      file,
      name,
      local: name.startsWith(".") ? posix.join(posix.dirname(file), name) : undefined,
    })),
  );

const offenders = (isWrong: (found: (typeof imports)[number]) => unknown) =>
  imports.filter(isWrong).map(({ file, name }) => `${file} → ${name}`);

test("imports point down the layers", () => {
  expect(imports.length).toBeGreaterThan(100);
  expect(
    offenders(({ file, local }) => rowOf(file) < 0 || (local && !local.startsWith("..") && rowOf(local) < rowOf(file))),
  ).toEqual([]);
});

test("only the adapters and the entries know a host", () => {
  const mayKnow = (file: string) => rowOf(file) === 0 || file.startsWith("hosts/");
  const knows = (name = "") => /^(@opencode|hosts\/opencode)/.test(name);
  expect(offenders(({ file, name, local }) => knows(local ?? name) && !mayKnow(file))).toEqual([]);
});

test("replaying a journal asks no rule", () => {
  const replaying = ["fold", "facts", "job", "events"].map((name) => `workflow/${name}.ts`);
  expect(offenders(({ file, local }) => replaying.includes(file) && local && !replaying.includes(local))).toEqual([]);
});

test("the workflow does no I/O", () => {
  const pure = ["zod", "picomatch", "node:path"];
  expect(offenders(({ file, name, local }) => file.startsWith("workflow/") && !local && !pure.includes(name))).toEqual(
    [],
  );
});
