import type { Place } from "../base/place.ts";
import { bullets } from "../base/text.ts";
import type { Crew } from "../config/roles/crew.ts";
import type { JobFile } from "../store/job-file.ts";
import type { Jobs } from "../store/jobs.ts";
import type { Rules } from "../workflow/events.ts";
import { takeBase } from "../workspace/base.ts";
import { Repository } from "../workspace/repository.ts";
import { usualSetup } from "../workspace/setup.ts";

export async function jobRules(crew: Crew, { dir, root }: Place): Promise<Rules> {
  const replaced = crew.replacedRoles();
  return {
    ...crew.jobRules(),
    replacedRoles: replaced.length > 0 ? replaced : undefined,
    usualSetup: await usualSetup(dir, root),
  };
}

/** The stages whose files are in the folder, as their own merge or later work left them. */
async function stagesPresent({ place, id, job, entries }: JobFile): Promise<string[]> {
  const repository = new Repository(place, id);
  const folder = await repository.blobs((await takeBase(repository)).commit);
  const recorded = entries.flatMap((entry) =>
    "blobs" in entry && entry.blobs ? { ...entry, blobs: entry.blobs } : [],
  );
  return job.stages.flatMap(({ id: stage, changes }) => {
    const merge = recorded.findLastIndex(({ type, piece }) => type === "stage_merged" && piece === stage);
    const versions = recorded.slice(merge).map(({ blobs }) => blobs);
    // Format 1 recorded only the names.
    const isThere =
      merge < 0
        ? changes?.files.some((path) => folder.has(path))
        : Object.keys(versions[0] ?? {}).every((path) =>
            versions.some((blobs) => blobs[path] === (folder.get(path) ?? "")),
          );
    return isThere ? stage : [];
  });
}

/** Makes a job this session's. One from another machine comes under this machine's settings. */
export async function takeOver(
  { crew, jobs }: { crew: Crew; jobs: Jobs },
  file: JobFile,
  session: string,
): Promise<void> {
  const faults = file.known ? [] : crew.reload().faults;
  if (faults.length > 0) throw new Error(`The settings must be mended first:\n${bullets(faults)}`);
  const foreign = file.known
    ? undefined
    : { rules: await jobRules(crew, file.place), present: await stagesPresent(file) };
  jobs.assign(session, file);
  if (foreign || file.job.session !== session) file.append({ type: "job_taken_over", session, foreign });
}
