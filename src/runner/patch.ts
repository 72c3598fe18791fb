import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { writeWhole } from "../base/files.ts";
import { splitPatch } from "../base/patch.ts";
import { fenced, listOf, paragraphs } from "../base/text.ts";
import { holdsPrivateKey } from "../edits/ignores.ts";
import { type RuleParts, rulesOf } from "../guard/guard.ts";
import { statePath } from "../store/paths.ts";
import { isSecret } from "../store/secret-files.ts";
import { hideSecrets } from "../store/secrets.ts";

const MAX_INLINE_CHARS = 24_000;
export const GENERATED = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|.*\.lockb?|.*\.min\.\w+|.*\.map)$/;

/** A patch for a brief: bounded however large it is, and without what the role could not read from the files. */
export function patchFor(parts: RuleParts, role: string, patch: string): string {
  if (!patch.trim()) return "No file was changed.";
  const { dirs } = parts;
  const rules = rulesOf(parts, role);
  const files = splitPatch(patch).map(({ path, text }) => {
    const hidden =
      path && (isSecret(path) || holdsPrivateKey(text) || rules.onFiles("read", [join(dirs.root, path)])?.refuse);
    return { path, text: hidden ? `# ${path} changed; its contents are not shown\n` : hideSecrets(dirs, text) };
  });
  let room = MAX_INLINE_CHARS;
  const fits = ({ path, text }: (typeof files)[number]): boolean => {
    if (text.length > room || (GENERATED.test(path) && text.length > 2000)) return false;
    room -= text.length;
    return true;
  };
  const inline = new Set(files.filter(fits));
  const shown = inline.size > 0 && fenced([...inline].map(({ text }) => text).join(""), "diff");
  if (inline.size === files.length) return paragraphs(shown);
  const file = statePath(dirs, "output", `${randomUUID()}.diff`);
  writeWhole(file, files.map(({ text }) => text).join(""));
  const left = files.filter((file) => !inline.has(file)).map(({ path }) => path);
  return paragraphs(shown, `Too large to show here: ${listOf(left, 40)}. The whole diff is in ${file}; read it.`);
}
