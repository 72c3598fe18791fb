import { createHash } from "node:crypto";
import { readlinkSync } from "node:fs";
import { isReadable, readBytes, statOf, unlessMissing } from "../base/files.ts";

export const MAX_KEPT_BYTES = 8 * 2 ** 20;
export const LINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

/** What a file was at one moment. `null` stands for no file. */
export interface Version {
  /** A git blob id where the contents are kept, else the file's size and time. */
  id: string;
  mode: string;
  content?: Buffer;
  /** In place of contents that hold a secret: the text with that hidden. */
  hidden?: string;
}

/** One change to one file. */
export interface FileEdit {
  path: string;
  before: Version | null;
  after: Version | null;
}

export const blobHeader = (content: Buffer): Buffer => Buffer.from(`blob ${content.length}\0`);

export const blobId = (content: Buffer): string =>
  createHash("sha1").update(blobHeader(content)).update(content).digest("hex");

export const isBlobId = (id: string): boolean => /^[0-9a-f]{40}$/.test(id);

export const sameVersion = (a: Version | null, b: Version | null): boolean => a?.id === b?.id && a?.mode === b?.mode;

export const isBinary = (content?: Buffer): boolean => content?.subarray(0, 8000).includes(0) ?? false;

export function readVersion(file: string, keep: boolean): Version | null {
  const stat = statOf(file);
  if (!stat || !(stat.isFile() || stat.isSymbolicLink())) return null;
  const mode = stat.isSymbolicLink() ? LINK_MODE : stat.mode & 0o100 ? "100755" : "100644";
  if (!keep || stat.size > MAX_KEPT_BYTES || (stat.isFile() && !isReadable(file)))
    return { id: `${stat.size}@${stat.mtimeMs}`, mode };
  const content = mode === LINK_MODE ? unlessMissing(() => readlinkSync(file, "buffer")) : readBytes(file);
  return content ? { id: blobId(content), mode, content } : null;
}
