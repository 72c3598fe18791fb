import { join } from "node:path";
import { relativePath } from "../../base/files.ts";
import { isTestFile } from "../../proof/file-kinds.ts";
import { readTests } from "../../proof/results.ts";
import { outputOf } from "../../store/check-output.ts";
import { hideSecrets } from "../../store/secrets.ts";
import { passedChecks, ranNoTests } from "../../workflow/checks.ts";
import type { Verdict } from "../../workflow/events.ts";
import { workspaceNumberOf } from "../../workflow/job.ts";
import type { StepOf } from "../../workflow/next.ts";
import { designEvidenceFault, verdictFaults } from "../../workflow/review.ts";
import { reviewerBrief } from "../briefs.ts";
import { evidenceFault } from "../evidence.ts";
import { firstReads } from "../first-reads.ts";
import { patchFor } from "../patch.ts";
import { give, refusalOf } from "./give.ts";
import type { Run } from "./step.ts";

export async function review(run: Run, step: StepOf<"review">): Promise<void> {
  const { squad, file, work, signal } = run;
  const { piece, role, requirements } = step;
  const { dirs } = squad;
  const isDesign = piece.id === "design";
  // Reviewers of one piece share its workspace, and take turns to open it.
  const workspace =
    file.job.base && (await squad.workspaces.inTurn(file, workspaceNumberOf(piece), () => work.openFor(piece, signal)));
  const change = isDesign ? undefined : work.changeOf(piece);
  const files = change ? await work.repository.files(change) : [];
  const patch = change && patchFor(squad, role, (await work.repository.patch(change)).toString());
  const facts = {
    folder: workspace ?? dirs,
    // The reviewer cites a check as the brief shows it.
    passed: passedChecks(file.job, piece).flatMap((result) => {
      if (ranNoTests(result)) return [];
      const tests = readTests(outputOf(dirs, result))?.passed ?? [];
      return [
        result.command,
        hideSecrets(dirs, result.command),
        ...tests.flatMap((name) => [name, ...name.split(/ > |::/).slice(-1)]),
      ];
    }),
    deletedPaths: files.flatMap(({ path, after }) =>
      after ? [] : [path, relativePath(dirs.dir, join(dirs.root, path))],
    ),
  };
  // The diff shows a new file whole.
  const toRead = isDesign
    ? (file.job.plan?.stages.flatMap((stage) => stage.files) ?? []).filter((path) => !isTestFile(path))
    : files.flatMap(({ path, before }) => (before && !isTestFile(path) ? join(dirs.root, path) : []));
  await give(run, step, {
    role,
    workspace,
    brief: () => reviewerBrief(dirs, file.job, step, patch, firstReads(squad, role, workspace ?? dirs, toRead)),
    tool: "squad_verdict",
    submit(given: Verdict) {
      // What it says of requirements that are not under review has not been looked up, so it is not kept as evidence.
      const verdict = { ...given, requirements: given.requirements.filter(({ id }) => requirements.includes(id)) };
      const faults = verdictFaults(verdict, requirements, (evidence, id) =>
        isDesign ? designEvidenceFault(file.job, evidence, id) : evidenceFault(evidence, facts),
      );
      if (faults.length === 0)
        file.append({ type: "verdict_given", piece: piece.id, commit: change?.after, role, verdict });
      return refusalOf("Verdict", faults, "squad_verdict");
    },
  });
}
