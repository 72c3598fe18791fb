import { spawnSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { structuredPatch } from "diff";
import { remove } from "../base/files.ts";
import { gitEnvironment, WITHOUT_USER_CONFIG } from "../base/git.ts";
import { isBinary, type Version } from "./version.ts";

const MAX_DIFF_BYTES = 8192;
const MAX_MS = 15;
const CUT = "[cut";
export const NOT_RECORDED = "[contents not recorded]";
const BINARY = "[binary file]";

export interface ShortDiff {
  diff: string;
  /** Of the whole change, however much of it `diff` holds. */
  added?: number;
  removed?: number;
}

/** Whether its reader knows the change as well as by reading the file. */
export const isWhole = (diff: string): boolean => ![CUT, NOT_RECORDED, BINARY].some((mark) => diff.startsWith(mark));

/** The diff that the history keeps of one change, in at most 8 KiB. */
export function shortDiff(before: Version | null, after: Version | null, hide = (text: string) => text): ShortDiff {
  const mode = before && after && before.mode !== after.mode ? `[mode ${before.mode} → ${after.mode}]` : "";
  const [old, now] = [before, after].map((version) =>
    version?.hidden ? Buffer.from(version.hidden) : version ? version.content : Buffer.alloc(0),
  );
  if (mode && before?.id === after?.id) return { diff: mode, added: 0, removed: 0 };
  if (!old || !now) return { diff: NOT_RECORDED };
  if (isBinary(old) || isBinary(now)) return { diff: BINARY };
  if (old.equals(now) && old.length > 0) return { diff: NOT_RECORDED };
  if (old.equals(now)) return { diff: after ? "[new empty file]" : "[empty file deleted]", added: 0, removed: 0 };

  const lines = hunksOf(old, now);
  const [added, removed] = ["+", "-"].map((sign) => lines.filter((line) => line.startsWith(sign)).length);
  const whole = [...(mode ? [mode] : []), ...lines].join("\n");
  // Hidden before the cut, which could leave half of a secret.
  const bytes = Buffer.from(hide(whole.slice(0, 4 * MAX_DIFF_BYTES)));
  if (bytes.length <= MAX_DIFF_BYTES && whole.length <= 4 * MAX_DIFF_BYTES)
    return { diff: bytes.toString(), added, removed };
  const head = `${CUT}: the start of a change of +${added} -${removed} lines; read the file for the rest]\n`;
  return {
    diff: head + bytes.toString("utf8", 0, MAX_DIFF_BYTES - head.length).replace(/\uFFFD$/, ""),
    added,
    removed,
  };
}

/** An edit cannot wait for a process, so git gets only the changes that take long here. */
function hunksOf(old: Buffer, now: Buffer): string[] {
  const patch = structuredPatch("", "", old.toString(), now.toString(), "", "", { context: 3, timeout: MAX_MS });
  if (patch) {
    return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ]);
  }
  const cwd = mkdtempSync(join(tmpdir(), "squad-diff-"));
  try {
    for (const [name, content] of Object.entries({ old, now })) writeFileSync(join(cwd, name), content);
    const args = ["diff", "--no-index", "--no-color", "--no-ext-diff", "--no-textconv", "--text", "-U3", "old", "now"];
    const env = gitEnvironment(WITHOUT_USER_CONFIG);
    const printed =
      spawnSync("git", args, { cwd, env, encoding: "utf8", maxBuffer: 2 ** 28, windowsHide: true }).stdout ?? "";
    return printed.slice(printed.indexOf("\n@@") + 1, -1).split("\n");
  } finally {
    remove(cwd);
  }
}
