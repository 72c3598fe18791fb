import { homedir } from "node:os";
import { join } from "node:path";
import { readText, statOf } from "../../base/files.ts";
import { clip, listOf } from "../../base/text.ts";
import { hideSecrets } from "../../store/secrets.ts";
import { isStage, nameOf, type Piece, workspaceNumberOf } from "../../workflow/job.ts";
import type { StepOf } from "../../workflow/next.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { developerBrief } from "../briefs.ts";
import { firstReads, pathsIn } from "../first-reads.ts";
import { patchFor } from "../patch.ts";
import { installIfNeeded } from "../workspace-checks.ts";
import { give, refusalOf } from "./give.ts";
import type { Run } from "./step.ts";

const MAX_SUMMARY_CHARS = 4000;

interface Report {
  status: "done" | "blocked";
  summary: string;
  howToTry?: string;
  forReviewer?: string;
}

const hasMarkers = (file: string): boolean =>
  Boolean(statOf(file)?.isFile()) && /^<{7} [\s\S]*?^={7}\r?$[\s\S]*?^>{7} /m.test(readText(file) ?? "");

/** The workspace is gone by the time that others read the report. */
const withoutFolder = (text: string, dir: string): string =>
  text.replaceAll(dir, ".").replaceAll(dir.replace(homedir(), "~"), ".");

/** In the user's folder an edit needs a read first, so there the files would be paid for twice. */
async function startingPoint(
  { squad, file, work }: Run,
  piece: Piece,
  workspace: Workspace,
): Promise<{ patch?: string; files?: string }> {
  const { dirs } = file;
  const reads = (paths: string[]): string | undefined =>
    workspace.inPlace ? undefined : firstReads(squad, "developer", workspace, paths);
  // A quick job's files are only the orchestrator's guess, and each would be paid for in every call.
  if (isStage(piece)) return { files: reads([...piece.stage.files, ...pathsIn(piece.stage.brief)]) };
  const change = work.changeOf(piece);
  const changed = (await work.repository.files(change)).flatMap(({ path, before }) =>
    before ? join(dirs.root, path) : [],
  );
  const patch = patchFor(squad, "developer", (await work.repository.patch(change)).toString());
  return { patch, files: reads([...piece.conflicts.map((path) => join(dirs.root, path)), ...changed]) };
}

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
    async brief(resumed) {
      const knowsJob =
        resumed &&
        file.job.assignments.some(
          ({ session, outcome }) => session === piece.author?.session && outcome === "finished",
        );
      return developerBrief(squad.dirs, file.job, piece, {
        knowsJob,
        workspace,
        setup,
        ...(!knowsJob && (await startingPoint(run, piece, workspace))),
      });
    },
    tool: "squad_report",
    submit(given: Report) {
      const marked =
        given.status === "done" ? piece.conflicts.filter((path) => hasMarkers(join(workspace.root, path))) : [];
      if (marked.length > 0)
        return refusalOf("Report", [`conflict markers are left in ${listOf(marked, 20)}`], "squad_report");
      const bounded = (text?: string): string | undefined =>
        text && clip(hideSecrets(squad.dirs, withoutFolder(text, workspace.dir)), MAX_SUMMARY_CHARS);
      report = {
        ...given,
        summary: bounded(given.summary) ?? "",
        howToTry: bounded(given.howToTry),
        forReviewer: bounded(given.forReviewer),
      };
      return undefined;
    },
    // Only now, since the tool calls of the report's own message may still have been writing.
    async afterwards() {
      await workspace.commit(`Work on ${nameOf(piece)}`, (commit) => {
        const { status, ...said } = report ?? { status: "blocked", summary: "" };
        const isReported =
          status === "done" && file.append({ type: "work_reported", piece: piece.id, ...said, commit });
        if (!isReported && commit !== work.commitOf(piece))
          file.append({ type: "work_saved", piece: piece.id, commit });
      });
      if (report?.status === "blocked")
        file.append({ type: "work_stalled", piece: piece.id, stall: { reason: "blocked", detail: report.summary } });
    },
  });
}
