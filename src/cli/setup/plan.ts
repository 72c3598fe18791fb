// What an install or an uninstall would change. Nothing here writes.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { realPath, relativePath, statOf } from "../../base/files.ts";
import type { ConfigKind } from "../../config/opencode-files.ts";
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
function needsEntry({ read, rivals, preferred, fresh, lists }: ConfigKind, all: Jsonc[]): Jsonc | undefined {
  const among = (files: string[]): Jsonc[] => files.flatMap((name) => all.filter(({ file }) => file === name));
  const hasList = (config: Jsonc): unknown => pluginList(config, lists[0]);
  const hidden = among(rivals).filter(hasList);
  const winner = hidden.pop();
  if (among(read).some((config) => !hidden.includes(config) && ownEntries(config, lists).length > 0)) return undefined;
  const choices = among(preferred);
  // Beside an entry for the other host, since one in a stronger file would override its options.
  const beside = choices.findLast((config) => ownEntries(config).length > 0);
  const choice = beside ?? choices.findLast(hasList) ?? choices.at(-1) ?? readJsonc(fresh);
  // Any other rival would hide the user's list, or be hidden by it.
  return (rivals.includes(choice.file) && winner) || choice;
}

export function planInstall({ kinds, copy }: Target): Plan {
  const made: Receipt["configs"] = {};
  let configs = existing([...new Set(kinds.flatMap(({ read }) => read))]).map((config) => repointed(config, copy));
  for (const kind of kinds) {
    const home = needsEntry(kind, configs);
    if (!home) continue;
    const added = withEntry(home, copy, kind.schema, kind.lists[0]);
    made[relativePath(copy, home.file)] = statOf(home.file) ? added.made : "file";
    configs = [...configs.filter((config) => config !== home), added.config];
  }
  return { configs: configs.flatMap(({ file, text }) => changeTo(file, text)), copy: copyChanges(copy, made) };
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
