import type { Presented } from "../present/decision.ts";
import { WARNING_WORDS } from "../present/proof-text.ts";
import { present } from "../runner/decide.ts";
import { splitPatch } from "../runner/patch.ts";
import type { Project } from "../runner/squad.ts";
import type { JobFile } from "../store/job-file.ts";
import { dueDecision } from "../workflow/next.ts";
import { isAlarm, standingProof } from "../workflow/proof.ts";
import { JobWork } from "../workspace/job-work.ts";

export interface FileDiff {
  path: string;
  text: string;
  /** Of the proof, about this file. */
  warning?: string;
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
  const alarms = piece ? standingProof(job, piece).warnings.filter(isAlarm) : [];
  const warnings = new Map(
    alarms.toReversed().map(({ where, kind }) => [where.replace(/:\d+$/, ""), WARNING_WORDS[kind]]),
  );
  const work = new JobWork(file);
  const change = piece && job.base ? work.changeOf(piece) : (await work.soFar()).change;
  const files = splitPatch(change ? (await work.repository.patch(change)).toString() : "")
    .filter(({ text }) => text)
    .map((part) => ({ ...part, warning: warnings.get(part.path) }));
  return { ...shown, files: files.sort((a, b) => Number(!a.warning) - Number(!b.warning)) };
}
