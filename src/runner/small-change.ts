import type { Session } from "../agents/sessions.ts";
import { bullets, lines, listOf } from "../base/text.ts";
import { testChanges } from "../edits/tests.ts";
import type { FileEdit } from "../edits/version.ts";
import { checkReport } from "../present/check-report.ts";
import { runChecks } from "./checks.ts";
import type { Squad } from "./squad.ts";

/** What the plugin, and not the developer, says of a small change. */
export async function smallChangeReport(squad: Squad, lead: Session, developer?: string): Promise<string> {
  const { checks, limits, small_change } = squad.crew.settings;
  const edits = squad.smallChanges.net(lead.id, developer);
  if (edits.length === 0 && !lead.turn.outgrewSmallChange) return "[squad] No file was changed.";
  const textsOf = ({ before, after }: FileEdit): string[] =>
    [before, after].map((one) => one?.content?.toString() ?? "");
  const tests = await testChanges(edits, textsOf, checks, squad.place.dir);
  const results = await runChecks(squad, {
    commands: checks,
    lead,
    minutes: limits.check_minutes,
    signal: lead.turnEnded,
    progress: () => {},
  });
  const paths = edits.map(({ path }) => path);
  return lines(
    `[squad] Changed files: ${listOf(paths, 40) || "none"}`,
    tests.length > 0 &&
      `Existing tests or their configuration changed; tell the user:\n${bullets(tests.slice(0, 20).map(({ path, what }) => `${path}: ${what}`))}`,
    results ? checkReport(squad.place, results, 3000) : "The checks were interrupted.",
    lead.turn.outgrewSmallChange &&
      `This went past ${small_change.max_files} files, so it is unfinished: open a job with squad_start, which takes over these changes.`,
  );
}
