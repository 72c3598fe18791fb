// The plugin's entry in one config file.
import { dirname, isAbsolute, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Node } from "jsonc-parser";
import { relativePath } from "../../base/files.ts";
import { type ListKey, PLUGIN_LISTS } from "../../config/opencode-files.ts";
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

export function pluginList(config: Jsonc, key: ListKey): Node | undefined {
  const list = member(config.root, key);
  if (list && list.type !== "array") throw faultAt(config, list.offset, `"${key}" must be a list`);
  return list;
}

/** An entry is a string, `[string, options]` or `{package, options}`. */
function partsOf(entry: Node): { spec: Node; options?: Node } {
  const [spec = entry, options] =
    entry.type === "object" ? [member(entry, "package"), member(entry, "options")] : (entry.children ?? []);
  return { spec, options };
}

/** In the order of the text. */
export const ownEntries = (config: Jsonc, lists: readonly ListKey[] = PLUGIN_LISTS): Node[] =>
  lists
    .flatMap((key) => pluginList(config, key)?.children ?? [])
    .filter((entry) => {
      const { value } = partsOf(entry).spec;
      return typeof value === "string" && isOurs(value, dirname(config.file));
    })
    .sort((a, b) => a.offset - b.offset);

export const hasOptions = (config: Jsonc): boolean => ownEntries(config).some((entry) => partsOf(entry).options);

/** Relative, so that it holds wherever the project or the home folder is moved. */
function specFor({ file }: Jsonc, folder: string): string {
  const way = relativePath(dirname(file), folder);
  return JSON.stringify(way.startsWith("../") || isAbsolute(way) ? way : `./${way}`);
}

/** Points the entries that exist at `folder`. Their options stay. */
export const repointed = (config: Jsonc, folder: string): Jsonc =>
  ownEntries(config).reduceRight(
    (edited, entry) => replace(edited, partsOf(entry).spec, specFor(config, folder)),
    config,
  );

const BLANK_OBJECT = /(?<=^\uFEFF?)\{\s*"\$schema": "[^"]*"\s*\}(\r\n?|\n)/;

const blankObject = ({ text }: Jsonc, schema: string): string =>
  ["{", `  "$schema": "${schema}"`, "}", ""].join(lineEndOf(text));

export function withEntry(
  config: Jsonc,
  folder: string,
  schema: string,
  key: ListKey = "plugin",
): { config: Jsonc; made: Made } {
  const [list, spec] = [pluginList(config, key), specFor(config, folder)];
  if (list) return { config: append(config, list, spec), made: "entry" };
  if (config.root) return { config: append(config, config.root, `"${key}": [${spec}]`), made: "list" };
  return { ...withEntry(withObject(config, blankObject(config, schema)), folder, schema, key), made: "object" };
}

function withoutEntriesIn(config: Jsonc, key: ListKey, made: Made): Jsonc {
  const [entry] = ownEntries(config, [key]);
  if (entry) return withoutEntriesIn(without(config, entry), key, made);
  const list = pluginList(config, key);
  const isEmpty = list && /^\[\s*\]$/.test(config.text.slice(list.offset, list.offset + list.length));
  if (made === "entry" || !isEmpty || !list.parent) return config;
  const rest = without(config, list.parent);
  return made === "list" ? rest : parseJsonc(rest.file, rest.text.replace(BLANK_OBJECT, ""));
}

/** What was made for the entry goes too, unless the user has put something into it since. */
export const withoutEntries = (config: Jsonc, made: Made): Jsonc =>
  PLUGIN_LISTS.filter((key) => ownEntries(config, [key]).length > 0).reduce(
    (edited, key) => withoutEntriesIn(edited, key, made),
    config,
  );
