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

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: { index: "src/index.ts", cli: "src/cli/main.ts" },
  // Chunks lie beside the entries, so the package's root is one folder up from any of them.
  outdir: dist,
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  alias: { "js-yaml": "./scripts/js-yaml.ts" },
  // Some bundled packages are CommonJS and require Node's own modules.
  banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
  metafile: true,
  write: false,
  logLevel: "warning",
});

const schema = z.toJSONSchema(settingsSchema, { io: "input", target: "draft-7" });
const outputs = new Map([
  ...outputFiles.map(({ path, text }) => [path, text] as const),
  [join(dist, "squad.schema.json"), `${JSON.stringify(schema, null, 2)}\n`],
  [join(dist, "LICENSES.txt"), licencesOf(root, metafile)],
]);

// File by file, since a host may be loading the plugin from this checkout.
for (const [path, text] of outputs) writeWhole(path, text);
for (const name of listFolder(dist)) if (!outputs.has(join(dist, name))) remove(join(dist, name));
chmodSync(join(dist, "cli.js"), 0o755);
