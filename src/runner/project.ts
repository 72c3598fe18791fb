import { Roster } from "../agents/roster.ts";
import { locate, type Place } from "../base/place.ts";
import { ChangeGate } from "../edits/gate.ts";
import { migrateBoardsAside } from "../store/boards-folder.ts";
import { Jobs } from "../store/jobs.ts";

/** A project as it is on disk. The CLI and the web board need no more. */
export interface Project {
  place: Place;
  jobs: Jobs;
  changes: ChangeGate;
  roster: Roster;
}

export function openProject(where: string | Place, report?: (problem: string) => void): Project {
  const place = typeof where === "string" ? locate(where) : where;
  migrateBoardsAside(place);
  return { place, jobs: new Jobs(place), changes: new ChangeGate(place, report), roster: new Roster(place) };
}
