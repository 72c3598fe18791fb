import { homedir } from "node:os";
import { parseJson } from "../base/files.ts";
import { type ProjectDirs, REDACTED } from "../base/project-dirs.ts";
import { type Entry, entrySchema, JOURNAL_VERSION } from "../workflow/events.ts";
import { migrate } from "./format1.ts";
import { hideSecrets } from "./secrets.ts";

/** A journal that cannot be used. It is left as it is, and other jobs go on. */
export class JournalError extends Error {}

export const isFromNewerVersion = (text: string): boolean =>
  [...text.matchAll(/^\s*\{\s*"v"\s*:\s*(\d+)/gm)].some(([, version]) => Number(version) > JOURNAL_VERSION);

export const newerVersionError = (file: string): JournalError =>
  new JournalError(`${file} was written by a newer opencode-squad. Upgrade the plugin; the file is left as it is.`);

const WORKTREE = "<worktree>";

/** Gives a check that names the worktree its meaning back. */
const unscrubbed = ({ root }: ProjectDirs, line: string): string =>
  line.replaceAll(WORKTREE, () => JSON.stringify(root).slice(1, -1));

const isFormat1 = (line: string): boolean => /^\s*\{\s*"v"\s*:\s*1\b/.test(line);

/** A last line without its line break was torn by a crash, and is dropped. */
export const soundLines = (text: string): string[] =>
  text.split(/\r?\n/).filter((line, index, all) => index < all.length - 1 || parseJson(line));

/** A line as `.boards/` has it. Format 1 was scrubbed when it was written. */
export const publicLine = (dirs: ProjectDirs, line: string): string =>
  isFormat1(line) || !line.trim() ? line : scrubbedJson(dirs, JSON.parse(line));

/** Whether a line is the other with more of it hidden. */
function hidesMoreThan(line: string, other: string): boolean {
  const [first = "", ...rest] = line.split(REDACTED);
  let end = other.startsWith(first) ? first.length : -1;
  for (const part of rest) {
    const index = end < 0 ? -1 : other.indexOf(part, end + 1);
    end = index < 0 || /(?<!\\)"/.test(other.slice(end, index)) ? -1 : index + part.length;
  }
  return end === other.length;
}

/**
 * What `.boards/` should hold, and whether what it holds says anything else. The known secrets change with the
 * project's files, so a line may differ in what is hidden. What was hidden once stays so.
 */
export function mirrorOf(dirs: ProjectDirs, lines: string[], found: string): { truth: string; differs: boolean } {
  const had = found.split("\n");
  let differs = had.slice(lines.length).join("\n") !== "";
  const truth = lines.map((line, index) => {
    const [fresh, old = ""] = [publicLine(dirs, line), had[index]];
    if (old === fresh || (index >= had.length - 1 && fresh.startsWith(old))) return `${fresh}\n`;
    const kept = parseJson(old) ? publicLine(dirs, old) : old;
    if (hidesMoreThan(kept, fresh)) return `${kept}\n`;
    differs = true;
    return `${fresh}\n`;
  });
  return { truth: truth.join(""), differs };
}

/** A line from another machine, as this one keeps it. */
export const ownLine = (dirs: ProjectDirs, line: string): string => (isFormat1(line) ? line : unscrubbed(dirs, line));

/** `trusted` skips the schema. Lines of format 1 come first, if there are any, and are migrated as they are read. */
export function parseJournal(dirs: ProjectDirs, text: string, file: string, trusted: boolean): Entry[] {
  if (!trusted && isFromNewerVersion(text)) throw newerVersionError(file);
  const lines = soundLines(text).flatMap((line, index) => (line.trim() ? { line, number: index + 1 } : []));
  const fault = (index: number): JournalError => {
    const { line = "", number } = lines[index] ?? {};
    const cause = /^(<{7}|={7}|>{7}|\|{7})/.test(line)
      ? "has git conflict markers. Keep one side of the conflict whole"
      : "is not a valid event. Restore the file from git";
    return new JournalError(`${file}:${number} ${cause}, or remove the job's folder.`);
  };
  const migrateLine = migrate();
  return lines.flatMap(({ line }, index) => {
    const isOld = isFormat1(line);
    const entry = parseJson<Entry & { v: number }>(isOld ? unscrubbed(dirs, line) : line);
    if (!entry) throw fault(index);
    if (entry.v > JOURNAL_VERSION) throw newerVersionError(file);
    try {
      const entries = isOld ? migrateLine(entry) : [entry];
      if (!trusted) for (const one of entries) entrySchema.parse(one);
      return entries;
    } catch {
      throw fault(index);
    }
  });
}

/** Boards get committed, so they hold no path of this machine and no secret. */
export function scrub(dirs: ProjectDirs, text: string): string {
  const folders: [string, string][] = [
    [dirs.state, "<state folder>"],
    [dirs.dir, "."],
    [dirs.root, WORKTREE],
    [homedir(), "~"],
  ];
  return folders.reduce(
    (rest, [folder, name]) => {
      // `/app` is as likely a route in a requirement as a folder, and gives nothing away.
      if (folder.split(/[\\/]/).filter(Boolean).length < 2 || !rest.includes(folder)) return rest;
      const escaped = folder.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      return rest.replace(new RegExp(`(?<![\\w.])${escaped}(?![\\w-])`, "g"), name);
    },
    hideSecrets(dirs, text),
  );
}

export const scrubbedJson = (dirs: ProjectDirs, value: object): string =>
  JSON.stringify(value, (_, field: unknown) => (typeof field === "string" ? scrub(dirs, field) : field));
