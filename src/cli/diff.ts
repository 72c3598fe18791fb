import { hideSecrets } from "../store/secrets.ts";
import { learnSecrets } from "../workspace/job-secrets.ts";
import { JobWork } from "../workspace/job-work.ts";
import type { Args } from "./args.ts";
import { openHere, ownJob } from "./project.ts";
import { showPatch, spelledOut, warn } from "./terminal.ts";

export async function run({ target, raw }: Args): Promise<void> {
  const project = openHere();
  const work = new JobWork(ownJob(project, target));
  const { change, leftOut } = await work.soFar();
  const patch = change && (await work.repository.patch(change, raw));
  if (leftOut.length > 0) warn(`Without the unfinished ${leftOut.join(", ")}, which conflicts with the rest.`);
  if (!patch?.length) return warn(`Job ${work.file.id} has changed no files.`);
  if (raw) return void process.stdout.write(patch);
  if (change) await learnSecrets(work, change);
  const shown = hideSecrets(project.dirs, patch.toString());
  showPatch(shown);
  if (spelledOut(shown) !== patch.toString())
    warn("Control characters are spelled out and secrets hidden. --raw prints the exact patch.");
}
