import { isAscii } from "node:buffer";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import * as z from "zod";
import { listFolder, remove, writeWhole } from "../src/base/files.ts";
import { settingsSchema } from "../src/config/settings/schema.ts";
import { licencesOf } from "./licences.ts";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

const shared = {
  absWorkingDir: root,
  // Chunks lie beside the entries, so the package's root is one folder up from any of them.
  outdir: dist,
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
  write: false,
  logLevel: "warning",
} as const;

const forNode = build({
  ...shared,
  entryPoints: { index: "src/index.ts", cli: "src/cli/main.ts", tui: "src/tui.ts" },
  // The host supplies these to a TUI plugin.
  external: ["@opentui/solid", "solid-js"],
  splitting: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  // The first line spares the hosts' Bun from transpiling the bundle. Some packages in it require Node's own modules.
  banner: {
    js: '// @bun\nimport{createRequire as __require}from"node:module";const require=__require(import.meta.url);',
  },
});
const forBrowser = build({ ...shared, entryPoints: { board: "src/web/page/main.tsx" }, target: "es2022" });
const builds = await Promise.all([forNode, forBrowser]);

// Bun reads a file that it does not transpile as Latin-1, and esbuild leaves regular expressions unescaped.
const garbled = builds[0].outputFiles.find(({ contents }) => !isAscii(contents));
if (garbled)
  throw new Error(`${garbled.path} is not ASCII. Write the characters of regular expressions as \\u escapes.`);

const schema = z.toJSONSchema(settingsSchema, { io: "input", target: "draft-7" });
const outputs = new Map<string, string | Buffer>([
  ...builds[0].outputFiles.map(({ path, text }) => [path, text] as const),
  // Only the board's server reads these, and a project that installs the squad commits every byte.
  ...builds[1].outputFiles.map(({ path, contents }) => [`${path}.gz`, gzipSync(contents)] as const),
  [join(dist, "squad.schema.json"), `${JSON.stringify(schema, null, 2)}\n`],
  [
    join(dist, "LICENSES.txt"),
    licencesOf(
      root,
      builds.map(({ metafile }) => metafile),
    ),
  ],
]);

// File by file, since a host may be loading the plugin from this checkout.
for (const [path, text] of outputs) writeWhole(path, text);
for (const name of listFolder(dist)) if (!outputs.has(join(dist, name))) remove(join(dist, name));
chmodSync(join(dist, "cli.js"), 0o755);
