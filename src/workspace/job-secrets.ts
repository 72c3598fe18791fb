import { isSecret } from "../store/secret-files.ts";
import { learnSecretFile, watchSecretsIn } from "../store/secrets.ts";
import type { Change } from "../workflow/events.ts";
import { piecesOf, workspaceNumberOf } from "../workflow/job.ts";
import type { JobWork } from "./job-work.ts";
import type { Repository } from "./repository.ts";

/** Has the values in those of these files that are secret hidden from now on. */
export async function learnSecretFiles(
  repository: Repository,
  files: { path: string; oldPath?: string; before?: string | null; after?: string | null }[],
): Promise<void> {
  const versions = files
    .flatMap(({ path, oldPath = path, before, after }) => [
      { path: oldPath, blob: before },
      { path, blob: after },
    ])
    .flatMap(({ path, blob }) => (blob && isSecret(path) ? { path, blob } : []));
  const textOf = await repository.texts(versions.map(({ blob }) => blob));
  for (const { path, blob } of versions) learnSecretFile(repository.dirs, path, textOf(blob));
}

/** Before a change is shown or published. The user's folder may never hold the secrets of the job's files. */
export async function learnSecrets(work: JobWork, change: Change): Promise<void> {
  const { dirs, job } = work.file;
  for (const number of new Set(piecesOf(job).map(workspaceNumberOf))) watchSecretsIn(dirs, work.workspace(number));
  await learnSecretFiles(work.repository, await work.repository.files(change));
}
