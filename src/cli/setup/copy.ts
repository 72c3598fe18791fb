// The installed copy of the package, and the receipt in it that says what is the installer's to remove.
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { isInside, listFolder, readJson, realPath, relativePath, statOf } from "../../base/files.ts";
import { hashOf } from "../../base/text.ts";
import { manifestOf, packageRoot } from "../package.ts";
import { bytesOf, type Change, changeTo } from "./changes.ts";
import type { Made } from "./entry.ts";

const RECEIPT = "installed.json";

/** Paths are relative to the copy, so that it can be committed. */
export interface Receipt {
  configs: Record<string, Made>;
  /** The hash of each file as it was copied. */
  files: Record<string, string>;
}

/** One that is damaged, as by a merge conflict, vouches for no file but still marks the folder as the installer's. */
export function receiptOf(folder: string): Receipt | undefined {
  const file = join(folder, RECEIPT);
  return statOf(file) && { configs: {}, files: {}, ...readJson<Receipt>(file) };
}

function packageFiles(): Map<string, Buffer | string> {
  const manifest = manifestOf(packageRoot);
  if (!manifest) throw new Error(`${join(packageRoot, "package.json")} is missing or damaged.`);
  const { scripts, devDependencies, ...shipped } = manifest;
  const paths = manifest.files
    .flatMap((name) =>
      readdirSync(join(packageRoot, name), { recursive: true }).map((path) => join(packageRoot, name, String(path))),
    )
    .filter((path) => statOf(path)?.isFile())
    .concat(join(packageRoot, "LICENSE"));
  return new Map<string, Buffer | string>([
    ...paths
      .map((path) => [relativePath(packageRoot, path), bytesOf(path) ?? ""] as const)
      .sort(([a], [b]) => (a < b ? -1 : 1)),
    ["package.json", `${JSON.stringify(shipped, null, 2)}\n`],
    // Most projects ignore every `dist`, and a colleague's clone needs this one, with the same bytes.
    [".gitignore", "!*\n"],
    [".gitattributes", "* -text linguist-generated\n"],
    // Keeps the minified bundle out of what agents find with ripgrep.
    [".ignore", "dist\n"],
  ]);
}

/** A receipt may come with a cloned project, so it counts only for files that really are inside the copy. */
const copiedFiles = (folder: string): string[] =>
  Object.keys(receiptOf(folder)?.files ?? {}).filter((name) =>
    isInside(realPath(folder), realPath(resolve(folder, name))),
  );

export function copyChanges(folder: string, configs: Receipt["configs"]): Change[] {
  const earlier = receiptOf(folder);
  const isSource = realPath(folder) === realPath(packageRoot);
  // A checkout that lies where the copy would is loaded as it is.
  if (isSource && !earlier) return [];
  if (!earlier && listFolder(folder).length > 0)
    throw new Error(`${folder} exists and was not made by this installer. Move it away, then install again.`);
  const files = isSource ? new Map<string, string>() : packageFiles();
  const hashes = Object.fromEntries([...files].map(([name, content]) => [name, hashOf(content)]));
  const receipt: Receipt = {
    configs: { ...earlier?.configs, ...configs },
    files: (isSource && earlier?.files) || hashes,
  };
  const stale = copiedFiles(folder).filter((name) => !(name in receipt.files));
  return [
    // First, so that the next run can finish a copy that was cut short.
    ...changeTo(join(folder, RECEIPT), `${JSON.stringify(receipt, null, 2)}\n`),
    ...[...files.keys(), ...stale].flatMap((name) => changeTo(join(folder, name), files.get(name))),
  ];
}

export const removalChanges = (folder: string): Change[] =>
  receiptOf(folder) ? [...copiedFiles(folder), RECEIPT].flatMap((name) => changeTo(join(folder, name))) : [];

/** Whether a change would overwrite something that the user wrote. */
export function losesEdit(folder: string, { file, before }: Change): boolean {
  const name = relativePath(folder, file);
  return before !== undefined && name !== RECEIPT && receiptOf(folder)?.files[name] !== hashOf(before);
}
