// What an install or an uninstall would change. Nothing here writes.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { realPath, relativePath, statOf } from "../../base/files.ts";
import type { ConfigKind } from "../../hosts/config-files.ts";
import { type Change, changeTo, readJsonc } from "./changes.ts";
import { copyChanges, type Receipt, receiptOf, removalChanges } from "./copy.ts";
import { ownEntries, pluginList, repointed, withEntry, withoutEntries } from "./entry.ts";
import type { Jsonc } from "./jsonc.ts";
import type { Target } from "./target.ts";

export interface Plan {
  configs: Change[];
  copy: Change[];
}

/** One file under two names is edited once. */
const existing = (files: string[]): Jsonc[] =>
  files
    .filter(
      (file, index) => existsSync(file) && files.findLastIndex((other) => realPath(other) === realPath(file)) === index,
    )
    .map(readJsonc);

/** The config that needs a new entry, if the host would find none. */
function needsEntry({ rivals, preferred, fresh }: ConfigKind, configs: Jsonc[]): Jsonc | undefined {
  const hidden = configs.filter((config) => rivals.includes(config.file) && pluginList(config)).slice(0, -1);
  if (configs.some((config) => !hidden.includes(config) && ownEntries(config).length > 0)) return undefined;
  const choices = configs.filter(({ file }) => preferred.includes(file));
  return choices.findLast(pluginList) ?? choices.at(-1) ?? readJsonc(fresh);
}

export function planInstall({ kinds, copy }: Target): Plan {
  const made: Receipt["configs"] = {};
  const configs = kinds.flatMap((kind) => {
    const found = existing(kind.read);
    const home = needsEntry(kind, found);
    const edited = found.filter((config) => config !== home).map((config) => repointed(config, copy));
    if (home) {
      const added = withEntry(home, copy, kind.schema);
      made[relativePath(copy, home.file)] = statOf(home.file) ? added.made : "file";
      edited.push(added.config);
    }
    return edited.flatMap(({ file, text }) => changeTo(file, text));
  });
  return { configs, copy: copyChanges(copy, made) };
}

export function planUninstall({ kinds, copy, scope }: Target): Plan {
  const recorded = receiptOf(copy)?.configs ?? {};
  // A variable may have named a file at install that it no longer names.
  const named = scope === "global" ? Object.keys(recorded).map((path) => resolve(copy, path)) : [];
  const configs = existing([...named, ...kinds.flatMap(({ read }) => read)]).flatMap((config) => {
    if (ownEntries(config).length === 0) return [];
    const made = recorded[relativePath(copy, config.file)] ?? "entry";
    const { text } = withoutEntries(config, made);
    return changeTo(config.file, made === "file" && text === "" ? undefined : text);
  });
  return { configs, copy: removalChanges(copy) };
}
