/**
 * A protected file of the user's that changes during a role's command may have been saved by either. It is left as it
 * is, and the squad goes by its earlier contents until it is saved again.
 */
import { dirname } from "node:path";
import { listFolder, readJson, readText, realPath, statOf, writeJson } from "../base/files.ts";
import { exclusively } from "../base/lock.ts";
import { distrustFile } from "./paths.ts";

/** By path. `trusted` is missing where there was no file. */
type Distrusted = Record<string, { stamp: string; trusted?: string }>;

function stampOf(file: string): string {
  const stat = statOf(realPath(file));
  return stat ? `${stat.mtimeMs} ${stat.size} ${stat.ino}` : "missing";
}

function currentRecords(): Distrusted {
  const all = Object.entries(readJson<Distrusted>(distrustFile()) ?? {});
  return Object.fromEntries(all.filter(([file, { stamp }]) => stamp === stampOf(file)));
}

export const distrustedFiles = (): string[] => Object.keys(currentRecords());

export function trustedText(file: string): string | undefined {
  const record = currentRecords()[file];
  return record ? record.trusted : readText(file);
}

/** The names in a folder, with those that a command may have removed. */
export function trustedNames(folder: string): string[] {
  const records = currentRecords();
  const known = Object.keys(records).filter((file) => dirname(file) === folder);
  const nameOf = (file: string): string => file.slice(folder.length + 1);
  const added = known.filter((file) => records[file]?.trusted === undefined).map(nameOf);
  return [...new Set([...listFolder(folder), ...known.map(nameOf)])].filter((name) => !added.includes(name));
}

export function distrust(file: string, trusted: string | undefined): void {
  exclusively(`${distrustFile()}.lock`, () =>
    writeJson(distrustFile(), { ...currentRecords(), [file]: { stamp: stampOf(file), trusted } }, { mode: 0o600 }),
  );
}
