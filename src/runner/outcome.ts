import { clip, counted, lines, messageOf, oneLine } from "../base/text.ts";
import { costText, standing, testsText, whereTheWorkIs } from "../present/labels.ts";
import { proofLines } from "../present/proof-text.ts";
import { builtRows, howToTry } from "../present/reports.ts";
import type { JobFile } from "../store/job-file.ts";
import { redChecks } from "../workflow/checks.ts";
import type { Job } from "../workflow/job.ts";
import { next } from "../workflow/next.ts";
import { standingProof } from "../workflow/proof.ts";
import { waivedRequirements } from "../workflow/review.ts";

export const outcomeToTell = (text: string, detail = ""): string => `${text}\nNext: tell the user${detail}`;

export const stoppedText = (file: JobFile, error: unknown): string =>
  outcomeToTell(
    `Job ${file.id} has stopped: ${messageOf(error)}\nNothing is lost. Once that is mended, squad_run goes on from here.`,
  );

const toTry = (job: Job): string[] =>
  howToTry(job, job.acceptance)
    .slice(-3)
    .map((text) => `- To try it: ${oneLine(text, 300)}`);

const findingsOf = (job: Job): string[] =>
  [
    ...redChecks(job.acceptance).map((result) => `Still red: ${result.command} ${testsText(result)}`),
    ...proofLines(standingProof(job, job.acceptance)),
  ]
    .slice(0, 12)
    .map((line) => `- ${oneLine(line, 300)}`);

/** What the orchestrator is told of a job: where it stands, and in the last line what to do. */
export function outcomeOf(file: JobFile, canAsk: boolean, preface?: string): string {
  const { job } = file;
  const step = next(job);
  const state = lines(preface, `Job ${file.id}: ${standing(job)}.`);
  switch (step.do) {
    case "end": {
      const [files, unmet] = [job.acceptance.changes?.fileCount, waivedRequirements(job)];
      const facts = [
        job.outcome === "done" && files && `It changed ${counted(files, "file")}.`,
        ...(job.outcome === "done" ? [...builtRows([...job.stages, job.acceptance]), ...toTry(job)] : []),
        ...(job.outcome === "done" ? findingsOf(job) : []),
        whereTheWorkIs(job, file.id),
        ...job.notices,
        unmet.length > 0 && `Left unmet by overrule: ${unmet.join(", ")}.`,
        `Cost: ${costText(file.spent())}. Board: ${file.shown("board.md")}`,
      ];
      return outcomeToTell(lines(state, ...facts));
    }
    case "amend": {
      const wish = job.instructions.findLast(({ from }) => from === "human");
      const request = `The user's change request on ${wish?.about}:\n${clip(wish?.text ?? "", 4000)}`;
      const current = `The requirements so far are in ${file.shown("requirements.md")}.`;
      return outcomeToTell(
        lines(state, request, current),
        " what you will change and, in this same turn, call squad_start with the whole list, amended or as it was",
      );
    }
    case "ask": {
      const why = step.decision.piece?.stall && oneLine(step.decision.piece.stall.detail, 400);
      if (canAsk) return lines(state, why, "Next: call question with questions: [] (the plugin fills it in)");
      const how =
        "Nobody can be asked in this run, so the job is parked. The user signs with `opencode-squad sign` or on the board of `opencode-squad web`, then continues this session.";
      return outcomeToTell(lines(state, why, how));
    }
    case "work":
      return lines(state, ...job.notices, "Next: call squad_run");
  }
}
