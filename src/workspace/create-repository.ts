import { randomUUID } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { remove, writeWhole } from "../base/files.ts";
import { ATTRIBUTES, askGit, git, oldGitFault, WITHOUT_USER_CONFIG } from "../base/git.ts";
import { createStateFolder, type ProjectDirs } from "../base/project-dirs.ts";

export const AUTHOR = { name: "opencode-squad", email: "squad@localhost" };

/** The environment of every call on the private repository, in place of the user's git config. */
export const OWN_SETTINGS = {
  ...WITHOUT_USER_CONFIG,
  GIT_CONFIG_PARAMETERS: [
    WITHOUT_USER_CONFIG.GIT_CONFIG_PARAMETERS,
    "'core.compression=1'",
    "'checkout.workers=0'",
    // A file that is new in a folder which the other side has moved is no conflict.
    "'merge.directoryRenames=false'",
    // Refs are written as plain files, which saves a process for each commit.
    "'gc.packRefs=false'",
    "'gc.autoDetach=false'",
  ].join(" "),
  GIT_DEFAULT_REF_FORMAT: "files",
  GIT_AUTHOR_NAME: AUTHOR.name,
  GIT_AUTHOR_EMAIL: AUTHOR.email,
  GIT_COMMITTER_NAME: AUTHOR.name,
  GIT_COMMITTER_EMAIL: AUTHOR.email,
};

/** Where two processes do this at once, the first one wins. */
export async function createRepository(dirs: ProjectDirs, folder: string): Promise<void> {
  const tooOld = oldGitFault((await git(["version"], { cwd: dirs.root })).trim());
  if (tooOld) throw new Error(`${tooOld} Update git.`);
  createStateFolder(dirs);
  const draft = `${folder}-${randomUUID()}`;
  const format = askGit(dirs.root, "rev-parse", "--show-object-format") ?? "sha1";
  try {
    const init = ["init", "--bare", "--template=", `--object-format=${format}`, draft];
    await git(init, { cwd: dirs.state, env: OWN_SETTINGS });
    writeWhole(join(draft, "info", "attributes"), ATTRIBUTES);
    renameSync(draft, folder);
  } catch (error) {
    remove(draft);
    if (!existsSync(folder)) throw error;
  }
}
