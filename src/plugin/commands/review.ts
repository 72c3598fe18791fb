import { splitPatch } from "../../base/patch.ts";
import { bullets, oneLine, paragraphs } from "../../base/text.ts";
import { assign } from "../../runner/assignment.ts";
import { findingRow, requirementsSection, section } from "../../runner/briefs.ts";
import { patchFor } from "../../runner/patch.ts";
import { refusalOf } from "../../runner/steps/give.ts";
import type { Reviewed, Verdict } from "../../workflow/events.ts";
import { covers } from "../../workflow/overlap.ts";
import { verdictFaults } from "../../workflow/review.ts";
import { type Invocation, reportVerdict } from "./command.ts";
import { inJobFolder, type JobFolder } from "./job-folder.ts";
import { reviewTarget, type Target } from "./review-target.ts";

/** With nothing named, it is the open job's work that is judged. */
export const reviewCommand = (invocation: Invocation): Promise<string> =>
  invocation.args ? review(invocation) : inJobFolder(invocation, (folder) => review(invocation, folder));

async function review(invocation: Invocation, folder?: JobFolder): Promise<string> {
  const { squad, session, args, body, signal, progress } = invocation;
  const { reviewers, limits } = squad.squadConfig.jobSettings();
  if (reviewers.length === 0) return "/review did not run: no reviewer is active. Add one to active_agents.";
  const target: Target = folder
    ? { name: "the job's work", patch: (await folder.work.repository.patch(folder.change)).toString() }
    : await reviewTarget(squad.dirs, args, signal);
  if (!target.patch.trim() && !target.paths) return `/review found nothing to judge in ${target.name}.`;
  const job = squad.jobs.openOf(session.root.id)?.job;

  const said = await squad.host.transcript(session.root.id, 100).catch(() => []);
  const wishes = said
    .flatMap(({ from, text }) => (from === "user" && !/^(\[squad\]|\/)/.test(text) ? oneLine(text, 1500) : []))
    .slice(-5);

  progress(`${reviewers.join(", ")} on ${target.name}`);
  const verdicts: Verdict[] = [];
  const submit = (verdict: Verdict): string | undefined => {
    const faults = verdictFaults(verdict, [], () => undefined);
    if (faults.length === 0) verdicts.push(verdict);
    return refusalOf("Verdict", faults, "squad_verdict");
  };
  const brief = (role: string): string =>
    paragraphs(
      body,
      job?.requirementsStatus === "signed" && requirementsSection(job),
      section("What the user has asked for in this conversation", bullets(wishes)),
      section(`What to review: ${target.name}`, target.about ?? "It is all in the diff."),
      section("Diff", target.patch && patchFor(squad, role, target.patch)),
    );
  const endings = await Promise.all(
    reviewers.map((role) =>
      assign(squad, {
        name: "review",
        role,
        lead: session,
        brief: () => brief(role),
        duty: { copy: folder?.workspace, submission: { tool: "squad_verdict", submit } },
        limits,
        signal,
      }),
    ),
  );
  const rejections = verdicts.filter(({ verdict }) => verdict === "reject");
  // No verdict is never an approval, so it lifts no hold.
  if (signal.aborted || (rejections.length === 0 && verdicts.length < reviewers.length)) {
    return `/review ended without a verdict: ${endings.find(({ stall }) => stall)?.stall?.detail ?? "it was stopped"}.`;
  }
  const findings = (of: Verdict[]): string[] =>
    of.flatMap((verdict) => verdict.findings.map((finding) => findingRow(finding)));
  const failure = rejections.length > 0 ? `rejected: ${findings(rejections).join("; ")}` : undefined;
  const about = stillRejected(target, job?.rejected);
  const details = findings(verdicts).slice(0, 50);
  return reportVerdict(
    invocation,
    { command: "review", target: target.name, verdict: failure ? "rejected" : "approved", details },
    [about && job?.holds.review, failure].filter(Boolean).join("; ") || undefined,
    failure
      ? {
          target: about ? `${about.target} and ${target.name}` : target.name,
          files: [...new Set([...(about?.files ?? []), ...filesOf(target)])],
        }
      : about,
  );
}

const filesOf = ({ paths, patch }: Target): string[] => paths ?? splitPatch(patch).flatMap(({ path }) => path || []);

/** What is left of an earlier rejection once this target has been judged: a pass lifts no hold on other files. */
function stillRejected(target: Target, rejected?: Reviewed): Reviewed | undefined {
  if (!rejected || rejected.target === target.name) return undefined;
  const judged = filesOf(target);
  const files = rejected.files.filter((path) => !judged.includes(path) && !covers(target.paths ?? [], path));
  return files.length > 0 ? { ...rejected, files } : undefined;
}
