import { readFileSync, writeFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";

const fileOf = (name: string) => new URL(`${name}.json.gz`, import.meta.url);

export const load = <T>(name: string): T => JSON.parse(gunzipSync(readFileSync(fileOf(name))).toString());

export const save = (name: string, value: unknown) =>
  writeFileSync(fileOf(name), gzipSync(JSON.stringify(value), { level: 9 }));
