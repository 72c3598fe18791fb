import { chmodSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import * as z from "zod";
import { listFolder, remove, writeWhole } from "../src/base/files.ts";
import { settingsSchema } from "../src/settings/schema.ts";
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
  alias: { "js-yaml": "./scripts/js-yaml.ts" },
  // Some bundled packages are CommonJS and require Node's own modules.
  banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
});
const forBrowser = build({ ...shared, entryPoints: { board: "src/web/page/main.tsx" }, target: "es2022" });
const builds = await Promise.all([forNode, forBrowser]);

const schema = z.toJSONSchema(settingsSchema, { io: "input", target: "draft-7" });
const outputs = new Map([
  ...builds.flatMap(({ outputFiles }) => outputFiles).map(({ path, text }) => [path, text] as const),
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
