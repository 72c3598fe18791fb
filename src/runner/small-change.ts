import type { Session } from "../agents/sessions.ts";
import { remove } from "../base/files.ts";
import { bullets, keyOf, lines, listOf } from "../base/text.ts";
import { netEdits } from "../edits/reverse.ts";
import type { Owner } from "../edits/running.ts";
import { testChanges } from "../edits/tests.ts";
import { Trail } from "../edits/trail.ts";
import { statePath } from "../store/paths.ts";
import { checkReport, runChecks } from "./checks.ts";
import type { Squad } from "./squad.ts";

/** What developers change outside a job, in one turn of one conversation. A job that opens then takes it over. */
export const turnTrail = ({ place }: Squad, { root }: Session): Trail =>
  new Trail(place, statePath(place, "turns", keyOf(root.id)));

export const smallChangeOwner = (squad: Squad, session: Session): Owner => ({
  trail: turnTrail(squad, session).folder,
  piece: `(${session.id})`,
});

/** A change that outgrew its limit is kept for one more turn, since the orchestrator may have to ask before it opens the job. */
export function forgetSmallChange(squad: Squad, lead: Session): void {
  if (!lead.turn.outgrewSmallChange) remove(turnTrail(squad, lead).folder);
}

/** What the plugin, and not the developer, says of a small change. */
export async function smallChangeReport(squad: Squad, lead: Session, developer?: string): Promise<string> {
  const { checks, limits, small_change } = squad.crew.settings;
  const trail = turnTrail(squad, lead);
  const edits = await netEdits(trail, developer && `(${developer})`);
  if (edits.length === 0 && !lead.turn.outgrewSmallChange) return "[squad] No file was changed.";
  const tests = testChanges(trail, edits, checks, squad.place.dir);
  const results = await runChecks(squad, {
    commands: checks,
    lead,
    minutes: limits.check_minutes,
    signal: lead.turnEnded,
    progress: () => {},
  });
  return lines(
    `[squad] Changed files: ${
      listOf(
        edits.map(({ path }) => path),
        40,
      ) || "none"
    }`,
    tests.length > 0 &&
      `Existing tests or their configuration changed; tell the user:\n${bullets(tests.slice(0, 20).map(({ path, what }) => `${path}: ${what}`))}`,
    results ? checkReport(squad.place, results, 3000) : "The checks were interrupted.",
    lead.turn.outgrewSmallChange &&
      `This went past ${small_change.max_files} files, so it is unfinished: open a job with squad_start, which takes over these changes.`,
  );
}
