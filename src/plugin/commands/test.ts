import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { relativePath } from "../../base/files.ts";
import type { Folder } from "../../base/project-dirs.ts";
import { bullets, clip, listOf, paragraphs } from "../../base/text.ts";
import { checkReport } from "../../present/check-report.ts";
import { CHECK_WORDS } from "../../present/labels.ts";
import { assign } from "../../runner/assignment.ts";
import { section } from "../../runner/briefs.ts";
import { runChecks } from "../../runner/checks.ts";
import { allChecks, isGreen } from "../../workflow/checks.ts";
import { usualTest } from "../../workspace/usual-test.ts";
import { type Invocation, reportVerdict, wordsOf } from "./command.ts";
import { inJobFolder, type JobFolder } from "./job-folder.ts";
import { proofForTest } from "./test-proof.ts";

const MAX_RECENT_PATHS = 20;
const MAX_CHANGES_SEARCHED = 5000;
const TESTABILITY = /^[\s*_#`>]*(not testable|testable|nearly)\b(?![*_`]*\?)[\s*_`:.,-]*/i;

function recentlyEdited({ squad, session }: Invocation, { root, dir }: Folder = squad.dirs): string[] {
  const { roster, changes } = squad;
  const family = new Set([session.id, ...roster.rows(session.root.id).map((row) => row.session)]);
  const paths = new Set<string>();
  let searched = 0;
  for (const change of changes.ledger.history.read()) {
    const file = join(root, change.path);
    if (change.session && family.has(change.session) && existsSync(file)) paths.add(relativePath(dir, file));
    if (paths.size === MAX_RECENT_PATHS || ++searched === MAX_CHANGES_SEARCHED) break;
  }
  return [...paths];
}

export const testCommand = (invocation: Invocation): Promise<string> =>
  inJobFolder(invocation, (folder) => test(invocation, folder));

async function test(invocation: Invocation, folder?: JobFolder): Promise<string> {
  const { squad, session, args, body, signal, progress } = invocation;
  const { dirs, squadConfig, jobs } = squad;
  const { dir } = folder?.workspace ?? dirs;
  const given = existsSync(resolve(dir, args)) && args ? [args] : wordsOf(args);
  const missing = given.filter((path) => !/[*?]/.test(path) && !existsSync(resolve(dir, path)));
  if (missing.length > 0) return `/test did not run: there is no ${missing.join(", ")}.`;
  const paths = given.length > 0 ? given : recentlyEdited(invocation, folder?.workspace);

  const job = jobs.openOf(session.root.id)?.job;
  // A plan's commands run only once the human has signed them.
  const known = job?.design.status === "approved" ? allChecks(job) : squadConfig.settings.checks;
  const commands = known?.length ? known : await usualTest(folder?.workspace ?? dirs);
  const { limits } = squadConfig.settings;
  const results = await runChecks(squad, {
    commands,
    lead: session.root,
    workspace: folder?.workspace,
    minutes: limits.check_minutes,
    signal,
    progress: progress,
  });
  await folder?.work.keepAside(folder.workspace, folder.change.after);
  if (!results) return "/test was stopped.";

  const proof = await proofForTest(invocation, results, folder);
  if (signal.aborted) return "/test was stopped.";

  progress("the reviewer judges testability");
  const report = checkReport(dirs, results);
  const ending = squadConfig.delegates.includes("reviewer")
    ? await assign(squad, {
        name: "test",
        role: "reviewer",
        lead: session,
        brief: () =>
          paragraphs(
            body,
            section("Paths", bullets(paths) || "The whole project."),
            section("Checks, run by the plugin", report),
            section("Proof, by the plugin", bullets(proof)),
          ),
        owed: ({ text }) =>
          TESTABILITY.test(text) ? undefined : 'Answer again, starting with "testable", "nearly" or "not testable".',
        duty: { copy: folder?.workspace },
        limits,
        signal,
      })
    : undefined;
  if (ending?.outcome === "stopped") return "/test was stopped.";

  const judged = ending?.outcome === "finished" ? ending.text : "";
  const testability =
    TESTABILITY.exec(judged)?.[1]?.toLowerCase() ??
    `testability not judged (${ending?.stall?.detail ?? "no reviewer is active"})`;
  const reds = results.filter((result) => !isGreen(result));
  const checks = results.length === 0 ? "no checks to run" : reds.length > 0 ? "checks failed" : "checks passed";
  const reasons = clip(judged.replace(TESTABILITY, "").trim(), 4000)
    .split("\n")
    .map((line) => line.replace(/^\s*[-*] /, "").trim());
  const details = [
    ...results.map(({ command, status }) => `${CHECK_WORDS[status]}: ${command}`),
    ...proof,
    ...reasons.filter(Boolean),
  ];
  const failure = reds.length > 0 ? `red checks: ${reds.map(({ command }) => command).join(", ")}` : undefined;
  const verdict = {
    command: "test" as const,
    target: listOf(paths, 10) || "the whole project",
    verdict: `${checks}; ${testability}`,
    details,
  };
  return paragraphs(reportVerdict(invocation, verdict, failure), failure && checkReport(dirs, reds, 1500));
}
