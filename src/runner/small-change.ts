import type { Session } from "../agents/sessions.ts";
import { bullets, lines, listOf } from "../base/text.ts";
import type { FileEdit } from "../edits/version.ts";
import { type RuleParts, rulesOf } from "../guard/guard.ts";
import { checkReport } from "../present/check-report.ts";
import { warningText } from "../present/proof-text.ts";
import { untried, weakenings } from "../proof/diff-warnings.ts";
import { fileKinds } from "../proof/file-kinds.ts";
import type { Warning } from "../workflow/events.ts";
import { usualTest } from "../workspace/usual-test.ts";
import { type CheckParts, runChecks } from "./checks.ts";
import type { Parts } from "./squad.ts";

export type SmallChangeParts = CheckParts & Parts<"smallChanges">;

const USUAL_TEST_MINUTES = 2;

/** Nobody has signed this line, so it runs only where a developer could run it without a question. */
function mayRunUnasked(parts: RuleParts, line: string): boolean {
  const developer = parts.squadConfig.role("developer");
  return (
    developer !== undefined && parts.squadConfig.may(developer, "bash") && !rulesOf(parts, "developer").on("bash", line)
  );
}

function warningsOf(edits: FileEdit[], dir: string, checks: string[]): Warning[] {
  const textOf = (version: FileEdit["before"]): string | null => (version ? (version.content?.toString() ?? "") : null);
  const texts = edits.map(({ path, before, after }) => ({ path, before: textOf(before), after: textOf(after) }));
  const weakened = weakenings(texts);
  return [...weakened, ...untried(texts, fileKinds(dir, checks), weakened)];
}

/** What the plugin, and not the developer, says of a small change. */
export async function smallChangeReport(parts: SmallChangeParts, lead: Session, developer?: string): Promise<string> {
  const { checks, limits, small_change } = parts.squadConfig.settings;
  const edits = parts.smallChanges.net(lead.id, developer);
  if (edits.length === 0 && !lead.turn.outgrewSmallChange) return "[squad] No file was changed.";
  const usual = checks ? [] : await usualTest(parts.dirs);
  const commands = checks ?? usual.filter((line) => mayRunUnasked(parts, line));
  const warnings = warningsOf(edits, parts.dirs.dir, checks ?? usual);
  const minutes = checks ? limits.check_minutes : Math.min(limits.check_minutes, USUAL_TEST_MINUTES);
  const results = await runChecks(parts, {
    commands,
    lead,
    minutes,
    retry: checks !== undefined,
    signal: lead.turnEnded,
    progress: () => {},
  });
  const paths = edits.map(({ path }) => path);
  return lines(
    `[squad] Changed files: ${listOf(paths, 40) || "none"}`,
    warnings.length > 0 && `Tell the user:\n${bullets(warnings.slice(0, 20).map(warningText))}`,
    results ? checkReport(parts.dirs, results, 3000) : "The checks were interrupted.",
    usual.length > commands.length &&
      `The user's rules keep \`${usual[0]}\` from running unasked. They can list it under "checks" in .squad.json.`,
    lead.turn.outgrewSmallChange &&
      `This went past ${small_change.max_files} files, so it is unfinished: open a job with squad_start, which takes over these changes.`,
  );
}
