/** What developers have said of their work, and what the human has let pass. */
import { listOf, oneLine } from "../base/text.ts";
import { isStage, type Job, nameOf, type Piece, piecesOf } from "../workflow/job.ts";

/** A later report is a remark on rework, so it is the first that says what was built. */
export const whatWasBuilt = ({ rounds }: Piece): string | undefined => rounds.find(({ summary }) => summary)?.summary;

export function howToTry(job: Job, piece: Piece): string[] {
  const pieces = isStage(piece) ? [piece] : [...job.stages, piece];
  return pieces.flatMap((one) => {
    const text =
      one.rounds.findLast((round) => round.howToTry)?.howToTry ?? (isStage(one) ? whatWasBuilt(one) : undefined);
    return text ? `${job.quick ? "" : `${one.id}: `}${text}` : [];
  });
}

export const overruledProblems = (job: Job): string[] =>
  piecesOf(job).flatMap((piece) => piece.overruled?.problems.map((problem) => `${nameOf(piece)}: ${problem}`) ?? []);

/** For a model that has not seen these stages built. */
export const builtRows = (job: Job, stages = job.stages): string[] =>
  stages.slice(-10).flatMap((piece) => {
    const [summary, files] = [whatWasBuilt(piece), listOf(piece.changes?.files ?? [], 12)];
    return summary
      ? `- ${oneLine(piece.stage.title, 100)} (${files}), in its developer's words: ${oneLine(summary, 400)}`
      : [];
  });
