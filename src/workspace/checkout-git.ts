import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readText, remove, statOf, writeWhole } from "../base/files.ts";
import { ATTRIBUTES } from "../base/git.ts";
import { AUTHOR } from "./create-repository.ts";
import { copyIndex, FileIndex } from "./file-index.ts";
import type { Repository } from "./repository.ts";

const BRANCH = "refs/heads/squad";

/** These hold an agent's stash and branches. All else, such as a merge in progress or a remote, goes. */
const KEPT = ["objects", "refs", "logs", "packed-refs"];

const SETTINGS = `[core]
bare = false
autocrlf = false
fsmonitor = false
hooksPath = /dev/null
[user]
name = ${AUTHOR.name}
email = ${AUTHOR.email}
[commit]
gpgSign = false
[gc]
auto = 0
`;

/** Makes or mends the `.git` that agents and tools find in a checkout. The plugin itself never reads it. */
export async function alignCheckoutGit(
  repository: Repository,
  index: FileIndex,
  state: { commit: string; excludes: string[]; repointed: string[] },
): Promise<void> {
  const folder = join(index.root, ".git");
  if (!statOf(folder)?.isDirectory()) remove(folder);
  for (const name of listFolder(folder)) if (!KEPT.includes(name)) remove(join(folder, name));
  for (const path of [BRANCH, `${BRANCH}.lock`]) remove(join(folder, path));
  const files = {
    config: `${readText(repository.path("config"))}${SETTINGS}`,
    "objects/info/alternates": `${repository.path("objects")}\n`,
    "info/attributes": ATTRIBUTES,
    "info/exclude": `${state.excludes.join("\n")}\n`,
    shallow: readText(repository.path("shallow")),
    "packed-refs": existsSync(join(folder, "packed-refs")) ? undefined : readText(repository.path("packed-refs")),
    [BRANCH]: `${state.commit}\n`,
    HEAD: `ref: ${BRANCH}\n`,
  };
  for (const [path, text] of Object.entries(files)) if (text) writeWhole(join(folder, path), text);
  const own = new FileIndex(repository, index.root, join(folder, "index"));
  copyIndex(index.file, own.file);
  if (state.repointed.length === 0) return;
  const known = new Set(await own.paths());
  const links = state.repointed.filter((path) => known.has(path));
  await own.git(["update-index", "--skip-worktree", "-z", "--stdin"], links);
}
