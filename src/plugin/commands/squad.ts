import { bullets, paragraphs } from "../../base/text.ts";
import { jobViews } from "../../present/jobs.ts";
import { jobsText } from "../../present/text.ts";
import type { Squad } from "../../runner/squad.ts";

export function squadCommand({ crew, jobs }: Squad, footer: string): string {
  crew.reload();
  return paragraphs(crew.faults.length > 0 && `To mend:\n${bullets(crew.faults)}`, jobsText(jobViews(jobs)), footer);
}
