import type { JobFile } from "../store/job-file.ts";
import { dueDecision } from "../workflow/next.ts";
import type { Project } from "./squad.ts";

/** An acceptance is of the files that were checked. If they have changed since, the checks run again first. */
export async function noticeTreeChange({ changes }: Project, file: JobFile): Promise<void> {
  if (dueDecision(file.job)?.kind !== "acceptance") return;
  const { checkedTree, firstTree } = file.job;
  if ((await changes.scanner.scan()) === checkedTree) return;
  file.append({
    type: "tree_changed",
    paths: changes.ledger.history.pathsSince(checkedTree ?? firstTree).slice(0, 200),
  });
}
