import type { ProjectDirs } from "../base/project-dirs.ts";
import { bullets } from "../base/text.ts";
import type { SquadConfig } from "../config/roles/squad-config.ts";
import type { JobFile } from "../store/job-file.ts";
import type { Jobs } from "../store/jobs.ts";
import type { JobSettings } from "../workflow/events.ts";
import { takeBase } from "../workspace/base.ts";
import { Repository } from "../workspace/repository.ts";
import { usualSetup } from "../workspace/setup.ts";

export async function jobSettings(squadConfig: SquadConfig, { dir, root }: ProjectDirs): Promise<JobSettings> {
  const replaced = squadConfig.replacedRoles();
  return {
    ...squadConfig.jobSettings(),
    replacedRoles: replaced.length > 0 ? replaced : undefined,
    usualSetup: await usualSetup(dir, root),
  };
}

/** The stages whose files are in the folder, as their own merge or later work left them. */
async function stagesPresent({ dirs, id, job, entries }: JobFile): Promise<string[]> {
  const repository = new Repository(dirs, id);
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
  { squadConfig, jobs }: { squadConfig: SquadConfig; jobs: Jobs },
  file: JobFile,
  session: string,
): Promise<void> {
  const faults = file.known ? [] : squadConfig.reload().faults;
  if (faults.length > 0) throw new Error(`The settings must be mended first:\n${bullets(faults)}`);
  const foreign = file.known
    ? undefined
    : { rules: await jobSettings(squadConfig, file.dirs), present: await stagesPresent(file) };
  jobs.assign(session, file);
  if (foreign || file.job.session !== session) file.append({ type: "job_taken_over", session, foreign });
}
