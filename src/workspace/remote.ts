/** Publishing a branch. Only the human's answer or command leads here. */
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { askGit, branchName, runProgram } from "../base/git.ts";
import { messageOf } from "../base/text.ts";
import type { Base } from "../workflow/events.ts";

/** A pre-push hook may run the project's tests. */
const TIMEOUT_MS = 10 * 60_000;
/** A prompt for a password would draw over the host's screen, and wait there for ever. */
const NO_PROMPTS = { GIT_TERMINAL_PROMPT: "0", SSH_ASKPASS_REQUIRE: "force" };

export const hasGh = (): boolean =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .some((folder) => ["gh", "gh.exe"].some((name) => existsSync(join(folder, name))));

/** Where git would push the branch that the job started from. */
export function remoteOf(root: string, base?: Base): string | undefined {
  const remotes = askGit(root, "remote")?.split("\n") ?? [];
  if (remotes.length < 2) return remotes[0];
  const branch = `branch.${branchName(base?.branch)}`;
  const configured = [`${branch}.pushRemote`, "remote.pushDefault"].map((key) => askGit(root, "config", key));
  return [...configured, "origin", askGit(root, "config", `${branch}.remote`)].find(
    (name) => name && remotes.includes(name),
  );
}

/** The user's own commits that a push of the job's branch would publish with it. */
export const unpushedCount = (root: string, remote: string, base?: Base): number =>
  Number(askGit(root, "rev-list", "--count", base?.head ?? "", "--not", `--remotes=${remote}`) ?? 0);

export async function push(root: string, remote: string, branch: string, canPrompt: boolean): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const env = { GIT_LITERAL_PATHSPECS: "0", ...(!canPrompt && NO_PROMPTS) };
  const args = ["push", "--no-follow-tags", "--recurse-submodules=no", "--", remote, `${ref}:${ref}`];
  await runProgram("git", args, { cwd: root, env, signal: AbortSignal.timeout(TIMEOUT_MS) });
}

export interface PullRequest {
  title: string;
  body: string;
}

/** Returns its address, also where the branch has one already. */
export async function openPullRequest(
  root: string,
  remote: string,
  branch: string,
  base: Base | undefined,
  { title, body }: PullRequest,
): Promise<string | undefined> {
  // gh opens it on `upstream` where there is one, and must then be told whose fork has the branch.
  const isFork = remote !== "upstream" && askGit(root, "config", "remote.upstream.url");
  const owner = isFork && /([\w-]+)\/[^/]+\/?$/.exec(askGit(root, "config", `remote.${remote}.url`) ?? "")?.[1];
  const start = branchName(base?.branch);
  const isPublished =
    start && askGit(root, "rev-parse", "-q", "--verify", `refs/remotes/${isFork ? "upstream" : remote}/${start}`);
  const args = [
    ...["pr", "create", "--head", owner ? `${owner}:${branch}` : branch],
    ...(isPublished ? ["--base", start] : []),
    ...["--title", title, "--body-file", "-"],
  ];
  const said = await runProgram("gh", args, { cwd: root, input: body, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(
    (error) => {
      if (!/already exists/.test(messageOf(error))) throw error;
      return messageOf(error);
    },
  );
  return said
    .toString()
    .match(/https?:\/\/\S+/g)
    ?.at(-1);
}
