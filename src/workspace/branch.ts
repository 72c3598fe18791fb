/** The only writes to the user's repository: new objects, and one new branch. */
import { join } from "node:path";
import { UPDATE_INDEX } from "../base/git.ts";
import type { Change } from "../workflow/events.ts";
import { FileIndex } from "./file-index.ts";
import type { Repository } from "./repository.ts";
import { askUserGit, resolveCommit, userGit } from "./user-git.ts";

export interface Commit {
  change: Change;
  message: string;
}

async function requireIdentity(root: string): Promise<void> {
  const known = (who: string) => askUserGit(root, "-c", "user.useConfigOnly=true", "var", `GIT_${who}_IDENT`);
  if (!(await known("AUTHOR")) || !(await known("COMMITTER")))
    throw new Error(
      'git does not know who you are. Run `git config --global user.name "…"`, and the same for user.email.',
    );
}

/** git runs a filter at the top of the work tree, which here is not the project, and passes over one that fails. */
async function filtersRunIn(root: string): Promise<string[]> {
  const configured = await askUserGit(root, "config", "-z", "--get-regexp", "^filter\\..*\\.(clean|process)$");
  return [...(configured ?? "").matchAll(/(filter\.[^\n]+)(\.\w+)\n([^\0]+)/g)].flatMap(([, filter, kind, command]) => [
    ...["-c", `${filter}${kind}=cd "$SQUAD_PROJECT" && ${command}`],
    ...["-c", `${filter}.required=true`],
  ]);
}

/** The user's git takes the files in, so that its line endings and filters, such as LFS, apply as in `git add`. */
async function addTo(
  index: string,
  repository: Repository,
  change: Change,
  gitDir: string,
  filters: string[],
): Promise<string> {
  const files = [...(await repository.difference(change))];
  return repository.scratch(async (folder) => {
    await FileIndex.use(repository, folder, async (own) => {
      await own.git(["read-tree", change.after]);
      await own.git(
        ["checkout-index", "-z", "--stdin"],
        files.flatMap(([path, { after }]) => (after ? path : [])),
      );
    });
    const env = { GIT_DIR: gitDir, GIT_WORK_TREE: folder, GIT_INDEX_FILE: index, SQUAD_PROJECT: repository.dirs.root };
    const input = files.map(([path]) => path).join("\0");
    await userGit(folder, [...filters, ...UPDATE_INDEX], { env, input });
    return userGit(folder, ["write-tree"], { env });
  });
}

function commitAll(repository: Repository, head: string, commits: Commit[]): Promise<string> {
  const { root } = repository.dirs;
  return repository.scratch(async (folder) => {
    const index = join(folder, "index");
    await userGit(root, ["read-tree", head], { env: { GIT_INDEX_FILE: index } });
    const signing = (await askUserGit(root, "config", "--bool", "commit.gpgSign")) === "true" ? ["-S"] : [];
    const [gitDir, filters] = await Promise.all([
      userGit(root, ["rev-parse", "--absolute-git-dir"]),
      filtersRunIn(root),
    ]);
    let tip = head;
    for (const { change, message } of commits) {
      const tree = await addTo(index, repository, change, gitDir, filters);
      tip = await userGit(root, ["commit-tree", ...signing, "-p", tip, tree], { input: message });
    }
    return tip;
  });
}

/** No branch is ever moved. One that has these very files is used again, as after a kill; else the name gets a number. */
export async function makeBranch(
  repository: Repository,
  head: string,
  commits: Commit[],
): Promise<{ branch: string; commit: string }> {
  const { root } = repository.dirs;
  await requireIdentity(root);
  const commit = await commitAll(repository, head, commits);
  const tree = await userGit(root, ["rev-parse", `${commit}^{tree}`]);
  const refs = (
    await userGit(root, ["for-each-ref", "--format=%(refname) %(tree)", "refs/heads", "refs/remotes"])
  ).split("\n");
  const taken = refs.map((line) => line.replace(/^refs\/(heads|remotes\/[^/]+)\/| .*/g, "").toLowerCase());
  // git cannot have both a branch `squad` and a folder of that name.
  const wanted = `squad${taken.includes("squad") ? "-" : "/"}${repository.job}`;
  for (let number = 1; ; number++) {
    const branch = number === 1 ? wanted : `${wanted}-${number}`;
    const ref = `refs/heads/${branch}`;
    if (refs.includes(`${ref} ${tree}`)) return { branch, commit: (await resolveCommit(root, ref)) ?? commit };
    if (taken.some((name) => `${name}/`.startsWith(`${branch}/`))) continue;
    await userGit(root, ["update-ref", "-m", "opencode-squad: created", ref, commit, ""]);
    return { branch, commit };
  }
}
