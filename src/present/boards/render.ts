import { join } from "node:path";
import { readText, writeWhole } from "../../base/files.ts";
import { bullets, paragraphs } from "../../base/text.ts";
import { boardsFolder } from "../../store/boards-folder.ts";
import { writeDocument } from "../../store/hand-edits.ts";
import type { JobFile } from "../../store/job-file.ts";
import type { Jobs } from "../../store/jobs.ts";
import { scrub, scrubbedJson } from "../../store/journal.ts";
import { latestVerdicts } from "../../store/verdicts.ts";
import { costText, standing } from "../labels.ts";
import { boardPage, rolePage, rolePageName, rolesOf } from "./board-page.ts";
import { designPage, requirementsPage } from "./documents.ts";
import { inline, page, table, timeText } from "./markdown.ts";

function writePage(path: string, body: string): void {
  if (readText(path) !== page(body)) writeWhole(path, page(body));
}

/** Writes a job's pages from its journal as it stands. */
export function renderJob(jobs: Jobs, file: JobFile): void {
  const { job, entries }: Pick<JobFile, "job" | "entries"> = JSON.parse(
    scrubbedJson(jobs.dirs, { job: file.job, entries: file.entries }),
  );
  const design = designPage(job);
  writeDocument(file, "requirements", page(requirementsPage(job)));
  if (design) writeDocument(file, "design", page(design));
  writePage(join(file.folder, "board.md"), boardPage(job));
  for (const role of rolesOf(job)) writePage(join(file.folder, rolePageName(role)), rolePage(job, entries, role));
  renderIndex(jobs);
}

export function renderIndex(jobs: Jobs): void {
  const rows = jobs
    .list()
    .map(({ file, job, fault }) =>
      job
        ? [
            `[${inline(scrub(jobs.dirs, job.title))}](${encodeURIComponent(file.id)}/board.md)`,
            inline(standing(job)),
            costText(job.spent),
            timeText(job.updatedAt),
          ]
        : [inline(file.id), `damaged: ${inline(scrub(jobs.dirs, fault))}`, "", ""],
    );
  const verdicts = latestVerdicts(jobs.dirs).map(({ command, verdict, target, at, details }) =>
    paragraphs(
      `## Latest /${command}: ${inline(verdict)}`,
      `${inline(target)}, ${timeText(at)}`,
      bullets(details.map(inline)),
    ),
  );
  writePage(
    join(boardsFolder(jobs.dirs), "README.md"),
    paragraphs(
      "# Boards",
      "opencode-squad writes these pages from each job's `journal.jsonl`.",
      rows.length > 0 ? table(["Job", "Status", "Cost", "Updated"], rows) : "No jobs yet.",
      ...verdicts,
    ),
  );
}
