/** How a job's work gets onto a branch of the user's repository, and into a pull request. */
import { messageOf } from "../base/text.ts";
import { commitMessage, subjectLike } from "../present/commit-message.ts";
import { pullRequestBody, templateIn } from "../present/pull-request.ts";
import { scrub } from "../store/journal.ts";
import { linesAddingSecrets } from "../store/secrets.ts";
import type { Change, Delivery } from "../workflow/events.ts";
import { type Part, partsOf } from "../workflow/history.ts";
import { type Commit, makeBranch } from "../workspace/branch.ts";
import type { JobWork } from "../workspace/job-work.ts";
import { hasGh, openPullRequest, type PullRequest, push, remoteOf } from "../workspace/remote.ts";
import { withoutUncommitted } from "../workspace/uncommitted.ts";
import { askUserGit, commitOf } from "../workspace/user-git.ts";

const latestSubjects = async ({ file: { place, job } }: JobWork): Promise<string[]> =>
  (
    await askUserGit(
      place.root,
      "log",
      "--no-merges",
      "--no-show-signature",
      "-50",
      "--format=%s",
      job.base?.head ?? "HEAD",
    )
  )?.split("\n") ?? [];

/** A part on top of the one before. A file that does not fit, or that has a secret which was taken out later, gets its last version. */
async function replay({ repository, file }: JobWork, part: Part, onto: string, last: string): Promise<string> {
  const { commit, conflicts } = await repository.merge(
    { base: part.before, ours: onto, theirs: part.after },
    part.title,
  );
  const touched = await repository.difference({ before: onto, after: commit });
  const passing = (await repository.files({ before: last, after: commit })).filter(({ path }) => touched.has(path));
  const textOf = await repository.texts(
    passing.flatMap(({ before, after }) => [before, after]).filter((blob) => blob !== null),
  );
  const leaking = passing.filter(
    ({ before, after }) => linesAddingSecrets(file.place, textOf(before ?? ""), textOf(after ?? "")).length > 0,
  );
  const unfit = [...conflicts, ...leaking.map(({ path }) => path)];
  if (unfit.length === 0) return commit;
  const versions = await repository.entries(last, unfit);
  return repository.commit(
    await repository.tree(commit, new Map(unfit.map((path) => [path, versions.get(path)]))),
    onto,
    part.title,
  );
}

async function commitsFor(work: JobWork, whole: Change, written: string): Promise<Commit[]> {
  const { job, entries, place } = work.file;
  const parts = partsOf(entries);
  if (parts.length === 0 || written !== job.acceptance.commit)
    parts.push({ ...whole, kind: "stage", title: `${job.title} (unfinished)`, details: [] });
  const subjects = await latestSubjects(work);
  const commits: Commit[] = [];
  let before = whole.before;
  for (const part of parts) {
    const change = {
      before,
      after: part === parts.at(-1) ? whole.after : await replay(work, part, before, whole.after),
    };
    const paths = await work.paths(change);
    if (paths.length > 0) commits.push({ change, message: scrub(place, commitMessage(subjects, part, paths)) });
    before = change.after;
  }
  return commits;
}

/** The branch that holds this commit of the job. One that was made for it before stays as the user has left it. */
export async function branchFor(work: JobWork, written: string): Promise<Delivery> {
  const { job, entries, place, id } = work.file;
  const earlier = entries.findLast((entry) => entry.type === "work_delivered");
  if (earlier?.commit === written && (await commitOf(place.root, `refs/heads/${earlier.delivery.branch}`)))
    return earlier.delivery;
  if (!job.base?.head) throw new Error("the folder had no git commit when the job began.");
  const known = job.acceptance.rounds.at(-1)?.commit === written && job.acceptance.changes?.notAsBranch;
  const whole = known ? { fault: known } : await withoutUncommitted(work.repository, job.base, written);
  if (whole.fault !== undefined)
    throw new Error(`${whole.fault}. \`opencode-squad apply ${id}\` brings it into your folder.`);
  const commits = await commitsFor(work, whole, written);
  if (commits.length === 0) throw new Error("the job has changed no files.");
  return makeBranch(work.repository, job.base.head, commits);
}

export async function pullRequestOf(work: JobWork): Promise<PullRequest> {
  const { job, place } = work.file;
  const title = subjectLike(
    await latestSubjects(work),
    { kind: "stage", title: job.title },
    job.acceptance.changes?.files ?? job.stages.flatMap(({ stage }) => stage.files),
  );
  return { title: scrub(place, title), body: scrub(place, pullRequestBody(job, templateIn(place.root))) };
}

/** What goes wrong here leaves the branch as it is, so it is returned and not thrown. */
export async function publish(
  work: JobWork,
  delivery: Delivery,
  canPrompt = false,
): Promise<{ delivery: Delivery; fault?: string }> {
  const { job, place, id } = work.file;
  const { branch } = delivery;
  const remote = remoteOf(place.root, job.base);
  let state = "is not pushed";
  try {
    if (!remote) throw new Error("the repository has no remote. Add one with `git remote add origin <url>`");
    if (!hasGh()) throw new Error("gh is not installed. Get it from https://cli.github.com and run `gh auth login`");
    await push(place.root, remote, branch, canPrompt);
    state = "is pushed, but has no pull request";
    const url = await openPullRequest(place.root, remote, branch, job.base, await pullRequestOf(work));
    return { delivery: { ...delivery, url } };
  } catch (error) {
    const retry = `\`opencode-squad pr ${id}\` tries again, and with --print gives the text.`;
    return { delivery, fault: `The branch ${branch} ${state}: ${messageOf(error).replace(/\.$/, "")}. ${retry}` };
  }
}

/** The last step of a job that was accepted as a branch. Where none can be made, the human is asked again. */
export async function deliver(work: JobWork, asPullRequest: boolean): Promise<void> {
  const { file } = work;
  const commit = work.commitOf();
  let branch: Delivery;
  try {
    branch = await branchFor(work, commit);
  } catch (error) {
    file.append({ type: "delivery_failed", text: `No branch was made: ${messageOf(error)}` });
    return;
  }
  const { delivery, fault } = asPullRequest ? await publish(work, branch) : { delivery: branch, fault: undefined };
  if (fault) file.append({ type: "notice_added", text: fault });
  file.append({ type: "work_delivered", delivery, commit });
}
