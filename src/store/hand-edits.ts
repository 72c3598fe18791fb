import { join } from "node:path";
import { structuredPatch } from "diff";
import { readJson, readText, statOf, writeJson, writeWhole } from "../base/files.ts";
import { clip, keyOf } from "../base/text.ts";
import { trustedText } from "./distrust.ts";
import type { JobFile } from "./job-file.ts";
import { jobPath } from "./paths.ts";

export const DOCUMENTS = ["requirements", "design"] as const;
type Document = (typeof DOCUMENTS)[number];

/** What this machine has written to a document, and which edits by hand it has already taken in. */
interface Written {
  latest: string;
  rendered: string[];
  heard: string[];
}

/** A formatter's or git's changes to spacing, bullets and escapes are no change of meaning. */
const meaningOf = (text: string): string =>
  keyOf(
    text
      .replace(/^\s*[-*+] /gm, "")
      .replace(/\\(?=[^\w\s]|_)/g, "")
      .replace(/\s+/g, " ")
      .trim(),
  );

/** Opens a document's last section, which earlier versions did not write. */
export const CONDITIONS_HEADING = "## Also signed";
const CONDITIONS = new RegExp(`^${CONDITIONS_HEADING}$.*(?=^<!-- prettier-ignore-end)`, "ms");

/** A page that comes from elsewhere has not been edited if it only lacks that section. */
function firstRecord(found: string, text: string): Written {
  const isSame = meaningOf(found) === meaningOf(text.replace(CONDITIONS, ""));
  return { latest: "", rendered: isSame ? [meaningOf(found)] : [], heard: [] };
}

const recordFile = (file: JobFile, document: Document): string => jobPath(file.dirs, file.id, document);
export const pageFile = (file: JobFile, document: Document): string => join(file.folder, `${document}.md`);

/** Writes a new version of a document. One that the user has edited stays until then, and is kept beside it after. */
export function writeDocument(file: JobFile, document: Document, text: string): void {
  const found = readText(pageFile(file, document)) ?? "";
  const written = readJson<Written>(recordFile(file, document)) ?? firstRecord(found, text);
  const rendered = [...new Set([...written.rendered, meaningOf(text)])];
  const edited = found.trim() && !rendered.includes(meaningOf(found));
  if (written.latest !== text) writeJson(recordFile(file, document), { ...written, latest: text, rendered });
  if (found === text || (edited && written.latest === text)) return;
  if (edited) {
    let number = 1;
    while (statOf(join(file.folder, `${document}.edited-${number}.md`))) number++;
    writeWhole(join(file.folder, `${document}.edited-${number}.md`), found);
  }
  writeWhole(pageFile(file, document), text);
}

/** Puts each new edit by hand into the journal, as the human's change request. */
export function recordHandEdits(file: JobFile): void {
  for (const document of DOCUMENTS) {
    const written = readJson<Written>(recordFile(file, document));
    const found = trustedText(pageFile(file, document))?.replaceAll("\r\n", "\n");
    if (file.job.outcome || !written || !found?.trim()) continue;
    const meaning = meaningOf(found);
    if (written.rendered.includes(meaning) || written.heard.includes(meaning)) continue;
    const patch = structuredPatch("", "", written.latest, found, "", "", { context: 1, timeout: 1000 });
    const diff = patch?.hunks.flatMap((hunk) => hunk.lines).join("\n") ?? found;
    file.append({ type: "document_edited", document, diff: clip(diff, 20_000) });
    writeJson(recordFile(file, document), { ...written, heard: [...written.heard, meaning] });
  }
}
