/** What developers have said of their work, and what the human has let pass. */
import { listOf, oneLine } from "../base/text.ts";
import { isStage, type Job, nameOf, type Piece, piecesOf, type Review } from "../workflow/job.ts";
import { findingText } from "./labels.ts";

export const summariesOf = ({ rounds }: Piece): string[] => rounds.flatMap(({ summary }) => summary || []);

export function howToTry(job: Job, piece: Piece): string[] {
  const pieces = isStage(piece) ? [piece] : [...job.stages, piece];
  return pieces.flatMap((one) => {
    const text =
      one.rounds.findLast((round) => round.howToTry)?.howToTry ?? (isStage(one) ? summariesOf(one)[0] : undefined);
    return text ? `${job.quick ? "" : `${one.id}: `}${text}` : [];
  });
}

export const overruledProblems = (job: Job): string[] =>
  piecesOf(job).flatMap((piece) => piece.overruled?.problems.map((problem) => `${nameOf(piece)}: ${problem}`) ?? []);

/** In a job of one stage, the acceptance has that stage's review. */
export function lastReviews(job: Job, piece: Piece): Review[] {
  const sole = piece === job.acceptance && piece.rounds.at(-1)?.reviews.length === 0 ? job.stages[0] : undefined;
  return (sole ?? piece).rounds.at(-1)?.reviews ?? [];
}

/** The findings that came with an approval. */
export const remarksOn = (job: Job, piece: Piece): string[] =>
  lastReviews(job, piece).flatMap(({ verdict, findings }) => (verdict === "approve" ? findings.map(findingText) : []));

/** For a model that has not seen these pieces built. Rework may have outdated the first report, so the later ones follow it. */
export const builtRows = (pieces: Piece[]): string[] =>
  pieces.slice(-10).flatMap((piece) => {
    const [first, ...later] = summariesOf(piece).map((summary) => oneLine(summary, 400));
    const what = isStage(piece)
      ? `${oneLine(piece.stage.title, 100)} (${listOf(piece.changes?.files ?? [], 12)})`
      : "Later fixes";
    return first ? `- ${what}, in its developer's words: ${[first, ...later.slice(-2)].join(" Then: ")}` : [];
  });
