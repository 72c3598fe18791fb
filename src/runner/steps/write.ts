import { join } from "node:path";
import { readText, statOf } from "../../base/files.ts";
import { clip, listOf } from "../../base/text.ts";
import { hideSecrets } from "../../store/secrets.ts";
import { nameOf, workspaceNumberOf } from "../../workflow/job.ts";
import type { StepOf } from "../../workflow/next.ts";
import { developerBrief } from "../briefs.ts";
import { installIfNeeded } from "../workspace-checks.ts";
import { give, refusalOf } from "./give.ts";
import type { Run } from "./step.ts";

const MAX_SUMMARY_CHARS = 4000;

interface Report {
  status: "done" | "blocked";
  summary: string;
}

const hasMarkers = (file: string): boolean =>
  Boolean(statOf(file)?.isFile()) && /^<{7} [\s\S]*?^={7}\r?$[\s\S]*?^>{7} /m.test(readText(file) ?? "");

export async function write(run: Run, step: StepOf<"write">): Promise<void> {
  const { squad, file, work, signal } = run;
  const { piece } = step;
  const number = workspaceNumberOf(piece);
  run.show(step, `a workspace for ${nameOf(piece)}`);
  await squad.workspaces.prepared(file, number, signal);
  const workspace = await work.openFor(piece, signal);
  const setup = piece.conflicts.length > 0 ? [] : await installIfNeeded(run, step, workspace);
  let report: Report | undefined;
  await give(run, step, {
    role: "developer",
    resume: piece.author?.session,
    workspace,
    brief: (resumed) =>
      developerBrief(squad.place, file.job, piece, { knowsJob: resumed && !!piece.author?.reported, workspace, setup }),
    tool: "squad_report",
    submit(given: Report) {
      const marked =
        given.status === "done" ? piece.conflicts.filter((path) => hasMarkers(join(workspace.root, path))) : [];
      if (marked.length > 0)
        return refusalOf("Report", [`conflict markers are left in ${listOf(marked, 20)}`], "squad_report");
      report = { ...given, summary: clip(hideSecrets(squad.place, given.summary), MAX_SUMMARY_CHARS) };
      return undefined;
    },
    // Only now, since the tool calls of the report's own message may still have been writing.
    async afterwards() {
      await workspace.commit(`Work on ${nameOf(piece)}`, (commit) => {
        const isReported =
          report?.status === "done" &&
          file.append({ type: "work_reported", piece: piece.id, summary: report.summary, commit });
        if (!isReported && commit !== work.commitOf(piece))
          file.append({ type: "work_saved", piece: piece.id, commit });
      });
      if (report?.status === "blocked")
        file.append({ type: "work_stalled", piece: piece.id, stall: { reason: "blocked", detail: report.summary } });
    },
  });
}
