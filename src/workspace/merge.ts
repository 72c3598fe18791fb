/** Merges file by file. Unlike git's merge, it accepts changes to neighbouring lines. */

import { ancestorPaths } from "../base/git.ts";
import { hunksOf } from "../base/patch.ts";
import { isBinary, LINK_MODE } from "../edits/version.ts";
import type { Change } from "../workflow/events.ts";
import { blobOf, type Difference, type Entries, type Entry, modeOf, type Repository } from "./repository.ts";

type FileMerge = { entry: Entry | undefined; conflict?: undefined } | { entry?: undefined; conflict: string };

/** Replaces the base's lines from `start` to before `end`. `line` is where that is in the changed file. */
interface Replacement {
  start: number;
  end: number;
  line: number;
  text: string;
}

const linesOf = (content?: Buffer): string[] => content?.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];

async function replacementsOf(
  repository: Repository,
  base: string,
  side: string,
  lines: string[],
): Promise<Replacement[]> {
  const diff = await repository.git(["diff", "--text", "--no-ext-diff", "--histogram", "-U0", base, side]);
  return hunksOf(diff).map(({ before, removed, after, added }) => ({
    start: before - 1,
    end: before - 1 + removed,
    line: added > 0 ? after : Math.max(after - 1, 1),
    text: lines.slice(after - 1, after - 1 + added).join(""),
  }));
}

function collide(a: Replacement, b: Replacement): boolean {
  if (a.start < b.end && b.start < a.end) return true;
  if (a.end !== b.start && b.end !== a.start) return false;
  const [first, second] = a.end === b.start ? [a, b] : [b, a];
  // Lines that the neighbouring change brings too would be doubled, and two insertions at one place have no order.
  const doubles = (one: Replacement, other: Replacement) =>
    one.start === one.end && `\n${other.text}`.includes(`\n${one.text}`);
  const joinsLines = first.text !== "" && !first.text.endsWith("\n");
  return first.start === second.end || doubles(a, b) || doubles(b, a) || joinsLines;
}

async function mergeLines(repository: Repository, ids: [string, string, string]): Promise<Buffer | string> {
  const contents = await repository.contents(ids);
  if ([...contents.values()].some(isBinary)) return "changed since";
  const [base = [], ourLines = [], theirLines = []] = ids.map((id) => linesOf(contents.get(id)));
  const [ours, all] = await Promise.all([
    replacementsOf(repository, ids[0], ids[1], ourLines),
    replacementsOf(repository, ids[0], ids[2], theirLines),
  ]);
  const same = (a: Replacement, b: Replacement) => a.start === b.start && a.end === b.end && a.text === b.text;
  const theirs = all.filter((other) => !ours.some((own) => same(own, other)));
  const clash = ours.find((own) => theirs.some((other) => collide(own, other)));
  if (clash) return `changed since, near line ${clash.line}`;
  let [merged, position] = ["", 0];
  for (const { start, end, text } of [...ours, ...theirs].sort((a, b) => a.start - b.start || a.end - b.end)) {
    merged += base.slice(position, start).join("") + text;
    position = end;
  }
  return Buffer.from(merged + base.slice(position).join(""), "latin1");
}

/** Makes a change to `ours`. A conflict says what has happened to ours. */
export async function mergeFile(
  repository: Repository,
  { before, after }: { before?: Entry; after?: Entry },
  ours: Entry | undefined,
): Promise<FileMerge> {
  if (ours === before) return { entry: after };
  if (ours === after || before === after) return { entry: ours };
  if (!ours) return { conflict: "deleted since" };
  if (!before) return { conflict: "a different file of this name exists" };
  if (!after || [before, ours, after].map(modeOf).includes(LINK_MODE)) return { conflict: "changed since" };
  const mode = modeOf(modeOf(ours) === modeOf(before) ? after : ours);
  const [base, our, their] = [blobOf(before), blobOf(ours), blobOf(after)];
  if (new Set([base, our, their]).size < 3) return { entry: `${mode} ${our === base ? their : our}` };
  const merged = await mergeLines(repository, [base, our, their]);
  return typeof merged === "string" ? { conflict: merged } : { entry: `${mode} ${await repository.store(merged)}` };
}

/** What to put into the commit `ours` to make a change to it. A conflicting file is taken from the preferred side. */
export async function mergeByFile(
  repository: Repository,
  change: Change,
  ours: string,
  prefer: "ours" | "theirs",
): Promise<{ entries: Entries; conflicts: Difference }> {
  const [difference, present] = await Promise.all([repository.difference(change), repository.entries(ours)]);
  const staying = [...present.keys()].filter((path) => !difference.has(path) || difference.get(path)?.after);
  const [files, folders] = [new Set(staying), new Set(staying.flatMap(ancestorPaths))];
  const entries: Entries = new Map();
  const conflicts: Difference = new Map();
  for (const [path, file] of difference) {
    const { entry, conflict } = await mergeFile(repository, file, present.get(path));
    const displaces = entry && (folders.has(path) || ancestorPaths(path).some((above) => files.has(above)));
    if (conflict || displaces) conflicts.set(path, file);
    if (!conflict && !displaces) entries.set(path, entry);
    else if (prefer === "theirs") entries.set(path, file.after);
  }
  return { entries, conflicts };
}
