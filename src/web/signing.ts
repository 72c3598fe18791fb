import type { Presented } from "../present/decision.ts";
import { changedTests } from "../present/gate-text.ts";
import { present } from "../runner/decide.ts";
import { splitPatch } from "../runner/patch.ts";
import type { Project } from "../runner/squad.ts";
import type { JobFile } from "../store/job-file.ts";
import { dueDecision } from "../workflow/next.ts";
import { JobWork } from "../workspace/job-work.ts";

export interface FileDiff {
  path: string;
  text: string;
  /** What was done to it, if it is a test that was there before. */
  changedTest?: string;
}

/** A decision with what it is about: one of the documents, or the code. */
export interface Signing extends Presented {
  document?: "requirements" | "design";
  files?: FileDiff[];
}

export async function signingOf(project: Project, file: JobFile): Promise<Signing | undefined> {
  const shown = present(project, file);
  if (!shown) return undefined;
  const { job } = file;
  const piece = dueDecision(job)?.piece;
  if (shown.kind === "requirements") return { ...shown, document: "requirements" };
  if (piece === job.design) return { ...shown, document: job.plan ? "design" : "requirements" };
  const tests = new Map(piece && changedTests(job, piece).map(({ path, what }) => [path, what]));
  const work = new JobWork(file);
  const change = piece && job.base ? work.changeOf(piece) : (await work.soFar()).change;
  const files = splitPatch(change ? (await work.repository.patch(change)).toString() : "")
    .filter(({ text }) => text)
    .map((part) => ({ ...part, changedTest: tests.get(part.path) }));
  return { ...shown, files: files.sort((a, b) => Number(!a.changedTest) - Number(!b.changedTest)) };
}
