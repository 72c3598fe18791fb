/** Reads the user's repository, and brings its history into the private one. */

import { randomUUID } from "node:crypto";
import { constants, existsSync, mkdirSync } from "node:fs";
import { copyFile, rename } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import pLimit from "p-limit";
import { codeOf, listFolder, readText, remove, writeWhole } from "../base/files.ts";
import { gitBytes, type ProgramOptions, splitNul } from "../base/git.ts";
import type { Repository } from "./repository.ts";

/** With these, git starts no hook or daemon, downloads nothing, and writes no shared index. */
const READ_ONLY = [
  "core.fsmonitor=false",
  "core.hooksPath=/dev/null",
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "protocol.allow=never",
].flatMap((setting) => ["-c", setting]);

const userBytes = (cwd: string, args: string[], options?: Partial<ProgramOptions>): Promise<Buffer> =>
  gitBytes([...READ_ONLY, "--no-replace-objects", ...args], { cwd, ...options });

export const userGit = async (cwd: string, args: string[], options?: Partial<ProgramOptions>): Promise<string> =>
  (await userBytes(cwd, args, options)).toString().replace(/\n$/, "");

/** Nothing where git has no answer, or where this folder is not the top of a repository. */
export async function askUserGit(cwd: string, ...args: string[]): Promise<string | undefined> {
  if (!existsSync(join(cwd, ".git"))) return undefined;
  // A broken .git must not lead git on to a repository further up.
  return (await userGit(cwd, args, { accept: [1, 128], env: { GIT_CEILING_DIRECTORIES: dirname(cwd) } })) || undefined;
}

export const resolveCommit = (cwd: string, name: string): Promise<string | undefined> =>
  askUserGit(cwd, "rev-parse", "-q", "--verify", `${name}^{commit}`);

export const gitPath = async (cwd: string, name: string): Promise<string> =>
  resolve(cwd, await userGit(cwd, ["rev-parse", "--git-path", name]));

export async function outsideSparseCheckout(root: string): Promise<Set<string>> {
  const listed = splitNul(await userGit(root, ["ls-files", "-t", "-z"]));
  return new Set(listed.flatMap((line) => (line.startsWith("S ") ? line.slice(2) : [])));
}

/** Far faster than a fetch, which packs everything anew. */
async function copyObjects(from: string, to: string): Promise<void> {
  const limit = pLimit(8);
  const copy = async (folder: string, name: string): Promise<void> => {
    const [target, draft] = [join(to, folder, name), join(to, folder, `tmp_${randomUUID()}`)];
    if (existsSync(target)) return;
    try {
      await copyFile(join(from, folder, name), draft, constants.COPYFILE_FICLONE);
      await rename(draft, target);
    } catch (error) {
      remove(draft);
      throw error;
    }
  };
  const namesIn = (folder: string, pattern: RegExp) =>
    listFolder(join(from, folder)).filter((name) => pattern.test(name));
  const copyAll = (folder: string, names: string[]): Promise<unknown> => {
    mkdirSync(join(to, folder), { recursive: true });
    return limit.map(names, (name) => copy(folder, name));
  };
  try {
    for (const folder of namesIn("", /^[0-9a-f]{2}$/)) await copyAll(folder, namesIn(folder, /^[0-9a-f]+$/));
    const indexes = namesIn("pack", /^[^.].*\.idx$/);
    const packs = indexes
      .map((name) => name.replace(/idx$/, "pack"))
      .filter((name) => existsSync(join(from, "pack", name)));
    // git takes a pack for complete once its index is there.
    await copyAll("pack", packs);
    await copyAll("pack", indexes);
  } catch (error) {
    // The user's git has repacked meanwhile.
    if (codeOf(error) !== "ENOENT" || !existsSync(to)) throw error;
    await copyObjects(from, to);
  }
}

/** Makes the user's commit and its history known. False if the two repositories use different hash functions. */
export async function importHistory(repository: Repository, head: string): Promise<boolean> {
  const { root } = repository.dirs;
  const known = listFolder(repository.path("refs", "history")).filter((name) => !name.startsWith("."));
  if (known.includes(head)) return true;
  const [empty, tags, filter] = await Promise.all([
    repository.store(Buffer.alloc(0)),
    userGit(root, ["for-each-ref", "--merged", head, "--format=%(objectname) %(refname)", "refs/tags"]),
    askUserGit(root, "config", "--get-regexp", "^remote\\..*\\.partialclonefilter$", "tree:"),
  ]);
  if (empty.length !== head.length) return false;
  const tagIds = tags.match(/^\w+/gm) ?? [];
  if (known.length === 0) {
    const borrowed = (await userGit(root, ["count-objects", "-v"])).match(/(?<=^alternate: ).*/gm) ?? [];
    for (const folder of [await gitPath(root, "objects"), ...borrowed])
      await copyObjects(resolve(root, folder), repository.path("objects"));
  } else {
    // Unlike a fetch, this passes over what a partial clone lacks.
    const list = ["rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin"];
    const wanted = [head, ...tagIds, ...known.map((id) => `^${id}`)].join("\n");
    const objects = await userBytes(root, list, { input: `${wanted}\n` });
    const pack = await userBytes(root, ["pack-objects", "--stdout", "-q"], { input: objects });
    await repository.git(["index-pack", "--stdin"], { input: pack });
  }
  // git cannot walk a history whose trees are missing, so that of a treeless clone ends here.
  const ends = [readText(repository.path("shallow")), readText(await gitPath(root, "shallow")), filter && head];
  const shallow = new Set(ends.join("\n").match(/\w+/g));
  if (shallow.size > 0) writeWhole(repository.path("shallow"), `${[...shallow].join("\n")}\n`);
  // Some builds take their version from `git describe`.
  writeWhole(repository.path("packed-refs"), tags && `${tags}\n`);
  repository.setRef(`history/${head}`, head);
  return true;
}
