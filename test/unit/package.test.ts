import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const read = (path: string) => readFileSync(path, "utf8");

const AT_ONCE = /(?:from|import)"\.\/([^"]+)"/g;
const EVER = /(?:from|import\(?)"\.\/([^"]+)"/g;

/** The code that a file of the bundle loads. */
function loadedBy(entry: string, imports = AT_ONCE): string {
  const files = new Set([entry]);
  for (const file of files) for (const [, name] of read(`dist/${file}`).matchAll(imports)) files.add(name);
  return [...files].map((file) => read(`dist/${file}`)).join("\n");
}

test("the package is under 1.5 MB, needs no other, and carries the licences of what it bundles", () => {
  const printed = execSync("npm pack --dry-run --json --ignore-scripts", { encoding: "utf8", stdio: "pipe" });
  const [{ unpackedSize, files }] = JSON.parse(printed.slice(printed.search(/^\[$/m)));
  expect(unpackedSize).toBeLessThan(1_500_000);
  expect(files.map(({ path }: { path: string }) => path)).toEqual(
    expect.arrayContaining(["agents/reviewer.md", "skills/squad/SKILL.md", "commands/test.md", "dist/LICENSES.txt"]),
  );
  expect(JSON.parse(read("package.json")).dependencies).toBeUndefined();
  expect(read("dist/LICENSES.txt")).toMatch(/^js-yaml .*^zod /ms);
  expect(read("dist/LICENSES.txt")).not.toMatch(/^esbuild /m);
});

test("the plugin loads none of the CLI, and the CLI none of the plugin until a command needs it", () => {
  const [ofPlugin, ofCli] = ["squad_verdict", "Show the diff and change nothing"];
  expect([ofPlugin, ofCli].map((words) => loadedBy("index.js", EVER).includes(words))).toEqual([true, false]);
  expect([ofPlugin, ofCli].map((words) => loadedBy("cli.js").includes(words))).toEqual([false, true]);
});

test("neither the plugin nor the sidebar loads the web board, and the TUI starts on a few kilobytes", () => {
  expect(["index.js", "tui.js"].map((entry) => loadedBy(entry, EVER).includes("frame-ancestors"))).toEqual([
    false,
    false,
  ]);
  expect(loadedBy("tui.js").length).toBeLessThan(10_000);
});
