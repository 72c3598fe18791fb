import { basename, dirname, join } from "node:path";
import { writeWhole } from "../../base/files.ts";
import { isSecret } from "../../store/secret-files.ts";
import { holdsSecret, watchSecretsIn } from "../../store/secrets.ts";
import type { Repository } from "../../workspace/repository.ts";
import type { ReviewFile } from "./review.ts";

/** Has the values in these secret files hidden from now on. The project's folder may never hold these versions. */
export async function learnSecrets(repository: Repository, files: ReviewFile[]): Promise<void> {
  const versions = files
    .flatMap(({ path, oldPath = path, before, after }) => [
      { path: oldPath, blob: before },
      { path, blob: after },
    ])
    .flatMap(({ path, blob }) => (blob && isSecret(path) ? { path, blob } : []));
  if (versions.length === 0) return;
  const textOf = await repository.texts(versions.map(({ blob }) => blob));
  await repository.scratch(async (scratch) => {
    for (const { path, blob } of versions) {
      const dir = join(scratch, blob, basename(dirname(path)));
      writeWhole(join(dir, basename(path)), textOf(blob), { mode: 0o600 });
      watchSecretsIn(repository.place, { root: dir, dir });
    }
    // Watched folders are read at the next search, which must come before these are gone.
    holdsSecret(repository.place, scratch);
  });
}
