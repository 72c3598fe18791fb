import { writeFileSync } from "node:fs";
import { build } from "esbuild";
import * as z from "zod";
import { settingsSchema } from "../src/settings/schema.ts";

await build({
  entryPoints: ["src/index.ts"],
  outdir: "dist",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  // Some bundled packages are CommonJS and require Node's own modules.
  banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
  logLevel: "warning",
});

writeFileSync(
  "dist/squad.schema.json",
  `${JSON.stringify(z.toJSONSchema(settingsSchema, { io: "input", target: "draft-7" }), null, 2)}\n`,
);
