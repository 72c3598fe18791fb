import { homedir } from "node:os";
import { parseJson } from "../base/files.ts";
import { type Place, redact } from "../base/place.ts";
import { type Entry, eventSchema, JOURNAL_VERSION } from "../workflow/events.ts";

/** A journal that cannot be used. It is left as it is, and other jobs go on. */
export class JournalError extends Error {}

export const isFromNewerVersion = (text: string): boolean =>
  [...text.matchAll(/^\s*\{\s*"v"\s*:\s*(\d+)/gm)].some(([, version]) => Number(version) > JOURNAL_VERSION);

export const newerVersionError = (file: string): JournalError =>
  new JournalError(`${file} was written by a newer opencode-squad. Upgrade the plugin; the file is left as it is.`);

/** A last line without its line break was torn by a crash, and is dropped. `trusted` skips the schema. */
export function parseJournal(text: string, file: string, trusted: boolean): Entry[] {
  if (!trusted && isFromNewerVersion(text)) throw newerVersionError(file);
  return text.split("\n").flatMap((line, index, all) => {
    const entry = parseJson<Entry & { v: number }>(line);
    if (entry && entry.v > JOURNAL_VERSION) throw newerVersionError(file);
    if (entry && (trusted || (typeof entry.at === "string" && eventSchema.safeParse(entry).success))) return entry;
    if (!line.trim() || (!entry && index === all.length - 1)) return [];
    const conflict = /^(<{7}|={7}|>{7}|\|{7})/.test(line);
    const cause = conflict
      ? "has git conflict markers. Keep one side of the conflict whole"
      : "is not a valid event. Restore the file from git";
    throw new JournalError(`${file}:${index + 1} ${cause}, or remove the job's folder.`);
  });
}

/** Boards get committed, so they hold no path of this machine and no key. */
export function scrub(place: Place, text: string): string {
  const folders: [string, string][] = [
    [place.state, "<state folder>"],
    [place.dir, "."],
    [place.root, "<worktree>"],
    [homedir(), "~"],
  ];
  return folders.reduce(
    (rest, [folder, name]) => {
      // `/app` is as likely a route in a requirement as a folder, and gives nothing away.
      if (folder.split(/[\\/]/).filter(Boolean).length < 2 || !rest.includes(folder)) return rest;
      const escaped = folder.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      return rest.replace(new RegExp(`(?<![\\w.])${escaped}(?![\\w-])`, "g"), name);
    },
    redact(place, text),
  );
}

export const scrubbedJson = (place: Place, value: object): string =>
  JSON.stringify(value, (_, field: unknown) => (typeof field === "string" ? scrub(place, field) : field));
