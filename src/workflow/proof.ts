import { allChecks, projectChecks } from "./checks.ts";
import type { Proof, Warning } from "./events.ts";
import { isRewritten, isStage, type Job, type Piece } from "./job.ts";

export const isAlarm = ({ kind }: Warning): boolean => kind !== "unnoticed_line";

/** What a developer can mend by writing tests. */
export const lacksTests = ({ kind }: Warning): boolean => kind === "unproven" || kind === "no_tests";

/** The checks that must notice a piece's change. The acceptance needs none, unless a fix has changed what the stages proved. */
export function proversOf(job: Job, piece: Piece): string[] | undefined {
  if (!isStage(piece))
    return isRewritten(piece) && job.stages.some(({ stage }) => stage.proof !== false) ? allChecks(job) : undefined;
  if (piece.stage.proof === false) return undefined;
  return piece.stage.checks?.length ? piece.stage.checks : projectChecks(job);
}

/** A journal from before there was proof says only which tests and settings were touched. */
const proofOf = ({ rounds, changes }: Piece): Proof =>
  rounds.at(-1)?.proof ?? {
    warnings: (changes?.tests ?? []).map(({ path, what }) => ({
      kind: /configuration|script/.test(what) ? "check_changed" : "test_weakened",
      where: path,
      text: what,
    })),
  };

const isTampering = ({ kind }: Warning): boolean => ["test_weakened", "old_test_fails", "check_changed"].includes(kind);

/** What stands for a piece, the gravest first. For the acceptance that is the whole job. */
export function standingProof(job: Job, piece: Piece): Required<Proof> {
  const own = proofOf(piece);
  // A later proof of the whole job replaces what the stages showed. It cannot see what one did to the job's own tests.
  const isReplaced = piece.rounds.at(-1)?.proof && proversOf(job, piece);
  const ofStages = (piece === job.acceptance ? job.stages : []).map((stage): Proof => {
    if (!isReplaced) return proofOf(stage);
    const knewOnlyBase = stage.buildsOn.length === 0 && stage.rounds.length === 1;
    return { warnings: knewOnlyBase ? [] : proofOf(stage).warnings.filter(isTampering) };
  });
  const proofs = [own, ...ofStages];
  const all = proofs.flatMap(({ warnings }) => warnings);
  const distinct = [...new Map(all.map((warning) => [JSON.stringify(warning), warning])).values()];
  return {
    warnings: [...distinct.filter(isAlarm), ...distinct.filter((warning) => !isAlarm(warning))],
    failedBefore: proofs.flatMap(({ failedBefore = [] }) => failedBefore),
    noticed: proofs.flatMap(({ noticed = [] }) => noticed),
    untried: proofs.reduce((sum, { untried = 0 }) => sum + untried, 0),
  };
}

export const jobWarnings = (job: Job): Warning[] => standingProof(job, job.acceptance).warnings;
