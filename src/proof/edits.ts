import type { Change } from "../workflow/events.ts";
import { blobOf, type Entries, type Entry, modeOf, type Repository } from "../workspace/repository.ts";
import type { FileKind } from "./file-kinds.ts";
import type { TextEdit } from "./weakening.ts";

export interface Edit extends TextEdit {
  kind: FileKind;
  entries: { before?: Entry; after?: Entry };
}

export async function editsOf(
  repository: Repository,
  change: Change,
  kindOf: (path: string) => FileKind,
): Promise<Edit[]> {
  const files = [...(await repository.difference(change))];
  const textIn = await repository.texts(
    files.flatMap(([, { before, after }]) => [before, after].flatMap((entry) => (entry ? blobOf(entry) : []))),
  );
  const textOf = (entry?: Entry): string | null => (entry ? textIn(blobOf(entry)) : null);
  return files.map(([path, entries]) => ({
    path,
    kind: kindOf(path),
    entries,
    before: textOf(entries.before),
    after: textOf(entries.after),
  }));
}

/** What a file is to hold instead of its new text: `null` for no file, and nothing to leave it as it is. */
export type Alteration = (edit: Edit) => Promise<string | null | undefined> | string | null | undefined;

export async function altered(repository: Repository, edits: Edit[], alter: Alteration): Promise<Entries> {
  const entries: Entries = new Map();
  for (const edit of edits) {
    const text = await alter(edit);
    const { before, after } = edit.entries;
    if (text === undefined || text === edit.after) continue;
    // The old blob itself, since a binary file does not survive as text.
    if (text === null || text === edit.before) entries.set(edit.path, text === null ? undefined : before);
    else if (after) entries.set(edit.path, `${modeOf(after)} ${await repository.store(Buffer.from(text))}`);
  }
  return entries;
}
