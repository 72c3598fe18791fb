// Fetches the named folders of test/pinned ahead of time. The hosts' types are also linked to where tsc and editors look.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readJson, remove, statOf, withFolder } from "../src/base/files.ts";
import { fetchPinned, PINNED } from "../test/harness/pinned.ts";

function linkTypes(fetched: string): void {
  const manifest = readJson<{ dependencies: object }>(join(PINNED, "types", "package.json"));
  for (const name of Object.keys(manifest?.dependencies ?? {})) {
    const link = fileURLToPath(new URL(`../node_modules/${name}`, import.meta.url));
    if (statOf(link)?.isDirectory()) continue;
    remove(link);
    withFolder(link, () => symlinkSync(join(fetched, name), link, "junction"));
  }
}

for (const name of process.argv.slice(2)) {
  const fetched = fetchPinned(name);
  if (name === "types") linkTypes(fetched);
}
