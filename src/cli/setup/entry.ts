// The plugin's entry in one config file.
import { dirname, isAbsolute, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Node } from "jsonc-parser";
import { relativePath } from "../../base/files.ts";
import { manifestOf, NAME } from "../package.ts";
import { append, faultAt, type Jsonc, lineEndOf, member, parseJsonc, replace, withObject, without } from "./jsonc.ts";

/** The most that had to be made to hold the entry, and that goes again with it. */
export type Made = "file" | "object" | "list" | "entry";

export const isRegistryName = (spec: string): boolean => spec === NAME || spec.startsWith(`${NAME}@`);

/** Whether an entry of a config in `folder` means this plugin: by name, by any copy of it, or by one that is gone. */
export function isOurs(spec: string, folder: string): boolean {
  if (!/^(\.|file:\/\/\/)/.test(spec) && !isAbsolute(spec)) return isRegistryName(spec);
  const path = spec.startsWith("file:") ? fileURLToPath(spec) : resolve(folder, spec);
  const root = path.replace(/[\\/]dist[\\/]index\.js$|[\\/]$/, "");
  const manifest = manifestOf(root);
  return manifest ? manifest.name === NAME : new RegExp(`[\\\\/]\\.?${NAME}$`).test(root);
}

export function pluginList(config: Jsonc): Node | undefined {
  const list = member(config.root, "plugin");
  if (list && list.type !== "array") throw faultAt(config, list.offset, '"plugin" must be a list');
  return list;
}

/** An entry is a string, or a string with options. */
const specOf = (entry: Node): Node => (entry.type === "array" && entry.children?.[0]) || entry;

export const ownEntries = (config: Jsonc): Node[] =>
  (pluginList(config)?.children ?? []).filter((entry) => {
    const { value } = specOf(entry);
    return typeof value === "string" && isOurs(value, dirname(config.file));
  });

export const hasOptions = (config: Jsonc): boolean => ownEntries(config).some(({ children }) => children?.[1]);

/** Relative, so that it holds wherever the project or the home folder is moved. */
function specFor({ file }: Jsonc, folder: string): string {
  const way = relativePath(dirname(file), folder);
  return JSON.stringify(way.startsWith("../") || isAbsolute(way) ? way : `./${way}`);
}

/** Points the entries that exist at `folder`. Their options stay. */
export const repointed = (config: Jsonc, folder: string): Jsonc =>
  ownEntries(config).reduceRight((edited, entry) => replace(edited, specOf(entry), specFor(config, folder)), config);

const BLANK_OBJECT = /(?<=^\uFEFF?)\{\s*"\$schema": "[^"]*"\s*\}(\r\n?|\n)/;

const blankObject = ({ text }: Jsonc, schema: string): string =>
  ["{", `  "$schema": "${schema}"`, "}", ""].join(lineEndOf(text));

export function withEntry(config: Jsonc, folder: string, schema: string): { config: Jsonc; made: Made } {
  const [list, spec] = [pluginList(config), specFor(config, folder)];
  if (list) return { config: append(config, list, spec), made: "entry" };
  if (config.root) return { config: append(config, config.root, `"plugin": [${spec}]`), made: "list" };
  return { ...withEntry(withObject(config, blankObject(config, schema)), folder, schema), made: "object" };
}

/** What was made for the entry goes too, unless the user has put something into it since. */
export function withoutEntries(config: Jsonc, made: Made): Jsonc {
  const [entry] = ownEntries(config);
  if (entry) return withoutEntries(without(config, entry), made);
  const list = pluginList(config);
  const isEmpty = list && /^\[\s*\]$/.test(config.text.slice(list.offset, list.offset + list.length));
  if (made === "entry" || !isEmpty || !list.parent) return config;
  const rest = without(config, list.parent);
  return made === "list" ? rest : parseJsonc(rest.file, rest.text.replace(BLANK_OBJECT, ""));
}
