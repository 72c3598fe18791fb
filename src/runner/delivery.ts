/** How a job's work gets onto a branch of the user's repository, and into a pull request. */
import { listOf, messageOf } from "../base/text.ts";
import { commitMessage, subjectLike } from "../present/commit-message.ts";
import { pullRequestBody, templateIn } from "../present/pull-request.ts";
import { scrub } from "../store/journal.ts";
import type { Base, Change, Delivery } from "../workflow/events.ts";
import { type Part, partsOf } from "../workflow/history.ts";
import { withNewCommits } from "../workspace/base.ts";
import { type Commit, makeBranch } from "../workspace/branch.ts";
import { learnSecrets } from "../workspace/job-secrets.ts";
import type { JobWork } from "../workspace/job-work.ts";
import { hasGh, openPullRequest, type PullRequest, push, remoteOf } from "../workspace/remote.ts";
import { withoutUncommitted } from "../workspace/uncommitted.ts";
import { askUserGit, resolveCommit } from "../workspace/user-git.ts";
import { secretsAdded } from "./measure.ts";
import { moveBase, withoutApplied } from "./move-base.ts";

const applyInstead = (id: string): string => `\`opencode-squad apply ${id}\` brings it into your folder.`;

const latestSubjects = async ({ file: { dirs, job } }: JobWork): Promise<string[]> =>
  (
    await askUserGit(
      dirs.root,
      "log",
      "--no-merges",
      "--no-show-signature",
      "-50",
      "--format=%s",
      job.base?.head ?? "HEAD",
    )
  )?.split("\n") ?? [];

/**
 * A part on top of the one before. History must not keep what was taken out again, so a file gets its last version
 * if the job has put it back or removed it, or if it had a secret. So does one that does not fit.
 */
async function replay(work: JobWork, part: Part, onto: string, whole: Change): Promise<string> {
  const { repository } = work;
  const { commit, conflicts } = await repository.merge(
    { base: part.before, ours: onto, theirs: part.after },
    part.title,
  );
  const [touched, lasting] = [await work.paths({ before: onto, after: commit }), await repository.difference(whole)];
  const secrets = await secretsAdded(work, { before: whole.after, after: commit }, new Set(touched));
  const unfit = [
    ...conflicts,
    ...touched.filter((path) => !lasting.has(path)),
    ...secrets.map((where) => where.replace(/:\d+$/, "")),
  ];
  if (unfit.length === 0) return commit;
  const versions = await repository.entries(whole.after, unfit);
  const tree = await repository.tree(commit, new Map(unfit.map((path) => [path, versions.get(path)])));
  return repository.commit(tree, onto, part.title);
}

async function commitsFor(work: JobWork, whole: Change, written: string): Promise<Commit[]> {
  const { job, entries, dirs } = work.file;
  const parts = partsOf(entries);
  if (parts.length === 0 || written !== job.acceptance.commit)
    parts.push({ ...whole, kind: "stage", title: `${job.title} (unfinished)`, details: [] });
  const subjects = await latestSubjects(work);
  for (const part of parts) await learnSecrets(work, part);
  const commits: Commit[] = [];
  let before = whole.before;
  for (const part of parts) {
    const change = {
      before,
      after: part === parts.at(-1) ? whole.after : await replay(work, part, before, whole),
    };
    const paths = await work.paths(change);
    if (paths.length > 0) commits.push({ change, message: scrub(dirs, commitMessage(subjects, part, paths)) });
    before = change.after;
  }
  return commits;
}

/** A commit that the user has dropped or amended since must not come back with the job's branch. */
async function isDropped({ file: { dirs } }: JobWork, { head = "", branch }: Base): Promise<boolean> {
  const tip = branch && (await resolveCommit(dirs.root, branch));
  const holders = tip ? [tip] : ["HEAD", "--branches", "--remotes"];
  return (await askUserGit(dirs.root, "rev-list", "-1", head, "--not", ...holders)) !== undefined;
}

/** The branch that holds this commit of the job. One that was made for it before stays as the user has left it. */
async function branchFor(work: JobWork, written: string): Promise<Delivery> {
  const { job, entries, dirs, id } = work.file;
  const earlier = entries.findLast((entry) => entry.type === "work_delivered");
  if (earlier?.commit === written && (await resolveCommit(dirs.root, `refs/heads/${earlier.delivery.branch}`)))
    return earlier.delivery;
  if (!job.base?.head) throw new Error("the folder had no git commit when the job began.");
  if (await isDropped(work, job.base))
    throw new Error(`the job starts from a commit that you have dropped or rewritten since. ${applyInstead(id)}`);
  const checked = job.acceptance.rounds.at(-1)?.commit === written ? job.acceptance.changes : undefined;
  if (checked?.notAsBranch) throw new Error(`${checked.notAsBranch}. ${applyInstead(id)}`);
  const whole = checked?.asBranch ?? (await withoutUncommitted(work.repository, job.base, written));
  if ("fault" in whole) throw new Error(`${whole.fault}. ${applyInstead(id)}`);
  const commits = await commitsFor(work, whole, written);
  if (commits.length === 0) throw new Error("the job has changed no files.");
  return makeBranch(work.repository, job.base.head, commits);
}

export async function pullRequestOf(work: JobWork): Promise<PullRequest> {
  const { job, dirs } = work.file;
  const title = subjectLike(
    await latestSubjects(work),
    { kind: "stage", title: job.title },
    job.acceptance.changes?.files ?? job.stages.flatMap(({ stage }) => stage.files),
  );
  return { title: scrub(dirs, title), body: scrub(dirs, pullRequestBody(job, templateIn(dirs.root))) };
}

/** With both, the branch was made but its pull request was not. */
type Delivered = { delivery: Delivery; fault?: string } | { delivery?: undefined; fault: string };

async function publish(work: JobWork, delivery: Delivery, canPrompt: boolean): Promise<Delivered> {
  const { job, dirs, id } = work.file;
  const { branch } = delivery;
  const remote = remoteOf(dirs.root, job.base);
  const { change } = await work.soFar();
  if (change) await learnSecrets(work, change);
  const secrets = change ? await secretsAdded(work, change) : [];
  if (secrets.length > 0) {
    const byHand = `If it is made up, push the branch yourself; \`opencode-squad pr ${id} --print\` gives the text.`;
    return {
      delivery,
      fault: `The branch ${branch} is not pushed: it adds what looks like a secret, in ${listOf(secrets, 4)}. ${byHand}`,
    };
  }
  let state = "is not pushed";
  try {
    if (!remote) throw new Error("the repository has no remote. Add one with `git remote add origin <url>`");
    if (!hasGh()) throw new Error("gh is not installed. Get it from https://cli.github.com and run `gh auth login`");
    await push(dirs.root, remote, branch, canPrompt);
    state = "is pushed, but has no pull request";
    const url = await openPullRequest(dirs.root, remote, branch, job.base, await pullRequestOf(work));
    return { delivery: { ...delivery, url } };
  } catch (error) {
    const retry = `\`opencode-squad pr ${id}\` tries again, and with --print gives the text.`;
    return { delivery, fault: `The branch ${branch} ${state}: ${messageOf(error).replace(/\.$/, "")}. ${retry}` };
  }
}

/** Puts a commit of the job on a branch. `canPrompt` says that git may ask for a password. */
export async function putOnBranch(
  work: JobWork,
  commit: string,
  { asPullRequest, canPrompt }: { asPullRequest: boolean; canPrompt: boolean },
): Promise<Delivered> {
  let delivery: Delivery;
  try {
    delivery = await branchFor(work, commit);
  } catch (error) {
    return { fault: `No branch was made: ${messageOf(error)}` };
  }
  return asPullRequest ? publish(work, delivery, canPrompt) : { delivery };
}

/** The last step of a job that was accepted as a branch. Where none can be made, the human is asked again. */
export async function deliver(work: JobWork, asPullRequest: boolean): Promise<void> {
  const { file } = work;
  const commit = work.commitOf();
  const { base } = file.job;
  const rewritten = base && (await isDropped(work, base)) && (await withNewCommits(work.repository, base));
  if (rewritten) {
    const text =
      "No branch was made: you have rewritten the commit that the job starts from. The work is checked on your new one.";
    file.append({ type: "notice_added", text });
    return moveBase(work, (await withoutApplied(work, rewritten)) ?? rewritten);
  }
  const { delivery, fault } = await putOnBranch(work, commit, { asPullRequest, canPrompt: false });
  if (!delivery) return void file.append({ type: "delivery_failed", text: fault });
  if (fault) file.append({ type: "notice_added", text: fault });
  file.append({ type: "work_delivered", delivery, commit });
}
