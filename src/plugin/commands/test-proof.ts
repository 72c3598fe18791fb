import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../base/text.ts";
import { proofLines, WARNING_WORDS } from "../../present/proof-text.ts";
import { runChecks } from "../../runner/checks.ts";
import { changesCodeOrTests, type ProofOrder, proveChange } from "../../runner/prove-change.ts";
import { hideSecrets } from "../../store/secrets.ts";
import { isGreen } from "../../workflow/checks.ts";
import type { CheckResult } from "../../workflow/events.ts";
import { withPassingCopy } from "../../workspace/passing-copy.ts";
import { uncommittedChange } from "../../workspace/user-change.ts";
import type { Invocation } from "./command.ts";
import type { JobFolder } from "./job-folder.ts";

/** What the proof says of the open job's work, or else of the uncommitted changes. */
export async function proofForTest(
  { squad, session, signal, progress }: Invocation,
  results: CheckResult[],
  folder?: JobFolder,
): Promise<string[]> {
  const { dirs } = squad;
  const { limits } = squad.squadConfig.settings;
  if (limits.proof_minutes === 0 || results.length === 0 || !results.every(isGreen)) return [];
  const check: ProofOrder["check"] = async (command, options) =>
    (await runChecks(squad, { ...options, commands: [command], lead: session.root, progress: () => {} }))?.[0];
  const shared = {
    commands: results.map(({ command }) => command),
    progress: (text: string) => progress(hideSecrets(dirs, text)),
    limits,
    signal,
    check,
  };
  const linesOf = async (order: ProofOrder): Promise<string[]> => proofLines((await proveChange(order)).proof);
  try {
    if (folder) {
      const { work, workspace, change } = folder;
      const { stages, baseline = [] } = work.file.job;
      const begun = stages.filter(({ rounds }) => rounds.length > 0);
      const order = {
        ...shared,
        repository: work.repository,
        workspace,
        change,
        results,
        checksBefore: baseline,
        needsNoProof: begun.length > 0 && begun.every(({ stage }) => stage.proof === false),
        keep: work.keepAsPatch.bind(work),
      };
      return (await changesCodeOrTests(order, workspace.dir)) ? await linesOf(order) : [];
    }
    if (!existsSync(join(dirs.root, ".git"))) return [];
    return await withPassingCopy(dirs, async (repository, workspace) => {
      const order = { ...shared, repository, workspace, change: await uncommittedChange(repository) };
      if (!(await changesCodeOrTests(order, dirs.dir))) return [];
      await workspace.open(order.change.after, signal);
      // The checks run again, since only what is green in the copy can prove anything there.
      return linesOf(order);
    });
  } catch (error) {
    // The checks and the review are still worth having.
    return [`${WARNING_WORDS.proof_skipped}: ${hideSecrets(dirs, messageOf(error))}`];
  }
}
