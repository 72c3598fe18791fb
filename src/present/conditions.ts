/** What is signed along with a document. The gate and the file that it points to both show it, so it is said once. */
import { counted } from "../base/text.ts";
import { allChecks, setupOf } from "../workflow/checks.ts";
import type { Job } from "../workflow/job.ts";

/** A sentence, or the start of one that ends in commands. */
export interface Condition {
  text: string;
  commands?: string[];
}

export const IN_PLACE = "whatever is saved there during an assignment counts as the job's.";

/** Never summed up: signing lets each of these run. */
export function planConditions(job: Job): Condition[] {
  const [checks, setup] = [allChecks(job), setupOf(job)];
  const isInPlace = job.inPlace || job.settings.inPlace;
  const conditions: Condition[] = [];
  if (!job.settings.developer) conditions.push({ text: "No developer is active: the job ends with this signature." });
  if (checks.length === 0) conditions.push({ text: "There are no checks: nothing will be run to test the work." });
  else {
    conditions.push({ text: `Signing lets ${counted(checks.length, "check")} run on your machine:`, commands: checks });
    if (job.settings.limits.proof_minutes && !isInPlace)
      conditions.push({ text: "For proof they also run on altered code, in the job's copy." });
  }
  if (setup.length > 0) conditions.push({ text: "And, where dependencies change:", commands: setup });
  if (isInPlace) conditions.push({ text: `The job works in your folder: ${IN_PLACE}` });
  return conditions;
}

export function roleConditions({ settings: { reviewers, replacedRoles = [] } }: Job): Condition[] {
  const unreviewed = reviewers.length === 0 ? ["No reviewer is active: nothing will be reviewed."] : [];
  return [...replacedRoles, ...unreviewed].map((text) => ({ text }));
}

/** The requirements of a quick job sign its plan too. */
export function requirementsConditions(job: Job): Condition[] {
  if (job.quick) return planConditions(job);
  const commands = job.settings.checks;
  return commands.length > 0 ? [{ text: "Checks from your settings:", commands }] : [];
}
