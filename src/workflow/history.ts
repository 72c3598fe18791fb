import type { Change, Entry } from "./events.ts";
import { apply, fold } from "./fold.ts";
import type { Job } from "./job.ts";

/** A part of a job's work that deserves a commit of its own. */
export interface Part extends Change {
  kind: "stage" | "fix";
  title: string;
  details: string[];
}

type Reason = Pick<Part, "title" | "details">;

/** Why the acceptance is being written again. The human's own words were not meant for the public. */
function titleOfFix({ acceptance }: Job, isAsked: boolean): string {
  const result = acceptance.rounds.at(-1)?.result;
  if (acceptance.conflicts.length > 0) return "Fit the work to later changes";
  if (isAsked || result === "rejected") return "Address review comments";
  return result === "unproven" ? "Add missing tests" : "Repair failing checks";
}

/** Each merged stage and each later fix, in order. What came in from the user's side lies between them. */
export function partsOf(entries: Entry[]): Part[] {
  const job = fold(entries.slice(0, 1));
  if (!job) return [];
  const parts: Part[] = [];
  let [before, isAsked] = ["", false];
  let reason: Reason | undefined;
  const close = (kind: Part["kind"], after: string | undefined, why: Reason): void => {
    if (before && after && after !== before) parts.push({ kind, before, after, ...why });
    [before, reason] = [after ?? before, undefined];
  };
  const closeFix = (): void => {
    close("fix", job.acceptance.commit, reason ?? { title: "Apply what the checks changed", details: [] });
  };
  for (const entry of entries.slice(1)) {
    if (entry.type === "work_reported" && entry.piece === "acceptance")
      [reason, isAsked] = [{ title: titleOfFix(job, isAsked), details: [entry.summary] }, false];
    if (entry.type === "work_saved" && entry.piece === "acceptance" && entry.byHand)
      reason ??= { title: "Add edits made by hand", details: [] };
    if (entry.type === "decision_made") isAsked = entry.choice === "change";
    if (entry.type === "base_moved") closeFix();
    apply(job, entry);
    if (entry.type === "base_taken") [before, parts.length] = [entry.base.commit, 0];
    if (entry.type === "base_moved") before = entry.commit;
    if (entry.type === "checks_ran" && entry.piece === "acceptance") closeFix();
    const stage = entry.type === "stage_merged" && job.stages.find(({ id }) => id === entry.piece)?.stage;
    if (!stage) continue;
    const details = job.requirements.filter(({ id }) => stage.requirements.includes(id)).map(({ text }) => text);
    close("stage", job.acceptance.commit, { title: stage.title, details });
  }
  return parts;
}
