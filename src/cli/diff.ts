import { redact } from "../base/place.ts";
import { editsOf, trailOf } from "../runner/measure.ts";
import type { Args } from "./args.ts";
import { openHere, ownJob } from "./project.ts";
import { showPatch, spelledOut, warn } from "./terminal.ts";

export async function run({ target, raw }: Args): Promise<void> {
  const project = openHere();
  const file = ownJob(project, target);
  const [trail, edits] = [trailOf(project, file), await editsOf(project, file)];
  const patch = await trail.patch(edits);
  if (!patch) return warn(`Job ${file.id} has changed no files.`);
  if (raw) return void process.stdout.write(await trail.exactPatch(edits));
  const shown = redact(project.place, patch);
  showPatch(shown);
  if (spelledOut(shown) !== patch)
    warn("Control characters are spelled out and keys hidden. --raw prints the exact patch.");
}
