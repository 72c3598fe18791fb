import { changedTests } from "../present/gate-text.ts";
import { type Presented, present } from "../runner/decide.ts";
import { patchOf } from "../runner/measure.ts";
import { splitPatch } from "../runner/patch.ts";
import type { Project } from "../runner/squad.ts";
import type { JobFile } from "../store/job-file.ts";
import { dueDecision } from "../workflow/next.ts";

export interface FileDiff {
  /** Empty for the note on files whose contents are not recorded. */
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
  const shown = await present(project, file);
  if (!shown) return undefined;
  const { job } = file;
  const piece = dueDecision(job)?.piece;
  if (shown.kind === "requirements") return { ...shown, document: "requirements" };
  if (piece === job.design) return { ...shown, document: job.plan ? "design" : "requirements" };
  const tests = new Map(piece && changedTests(job, piece).map(({ path, what }) => [path, what]));
  const files = splitPatch(await patchOf(project, file, piece))
    .filter(({ text }) => text)
    .map((part) => ({ ...part, changedTest: tests.get(part.path) }));
  return { ...shown, files: files.sort((a, b) => Number(!a.changedTest) - Number(!b.changedTest)) };
}
