import { renderJob } from "../present/boards/render.ts";
import { recordHandEdits } from "../store/hand-edits.ts";
import type { JobFile } from "../store/job-file.ts";
import type { Jobs } from "../store/jobs.ts";

/** Brings the journal up to date, with the cost so far and the user's edits to the documents, and then the pages. */
export function updateBoards(jobs: Jobs, file: JobFile): void {
  file.repair();
  file.bill();
  recordHandEdits(file);
  renderJob(jobs, file);
}
