import { bullets, paragraphs } from "../../base/text.ts";
import { jobViews } from "../../present/jobs.ts";
import { jobsText, MAX_ENDED } from "../../present/text.ts";
import type { Parts } from "../../runner/squad.ts";

export function squadCommand({ squadConfig, jobs }: Parts<"squadConfig" | "jobs">, footer: string): string {
  squadConfig.reload();
  return paragraphs(
    squadConfig.faults.length > 0 && `To mend:\n${bullets(squadConfig.faults)}`,
    jobsText(jobViews(jobs, MAX_ENDED), jobs.count()),
    footer,
  );
}
