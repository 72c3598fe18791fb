import type { Host } from "../base/host.ts";
import { locate, type Place } from "../base/place.ts";
import { Jobs } from "../boards/jobs.ts";
import { ChangeGate } from "../changes/gate.ts";
import { Protected } from "../guard/protected.ts";
import { Watch } from "../guard/watch.ts";
import type { Crew } from "../roles/crew.ts";
import { Children } from "../team/children.ts";
import { Conversations } from "../team/conversations.ts";
import { Inbox } from "../team/inbox.ts";
import { Roster } from "../team/roster.ts";
import { Sessions } from "../team/sessions.ts";
import { Slots } from "../team/slots.ts";
import { Teammates } from "../team/teammates.ts";

/** A project as it is on disk. The CLI and the web board need no more. */
export interface Project {
  place: Place;
  jobs: Jobs;
  changes: ChangeGate;
  roster: Roster;
}

/** A project inside a running host. */
export interface Squad extends Project {
  host: Host;
  crew: Crew;
  sessions: Sessions;
  children: Children;
  slots: Slots;
  inbox: Inbox;
  conversations: Conversations;
  teammates: Teammates;
  guarded: Protected;
  watch: Watch;
}

export function openProject(where: string | Place, report?: (problem: string) => void): Project {
  const place = typeof where === "string" ? locate(where) : where;
  return { place, jobs: new Jobs(place), changes: new ChangeGate(place, report), roster: new Roster(place) };
}

export function assembleSquad(packageRoot: string, place: Place, host: Host, crew: Crew): Squad {
  const project = openProject(place, (problem) => host.log(problem));
  const sessions = new Sessions(host);
  const guarded = new Protected(place, packageRoot);
  const parts = {
    ...project,
    host,
    crew,
    sessions,
    guarded,
    watch: new Watch(guarded, project.jobs),
    children: new Children(host, sessions, project.roster),
    slots: new Slots(() => crew.settings.max_parallel),
    inbox: new Inbox(place, host),
    conversations: new Conversations(place, host),
  };
  return { ...parts, teammates: new Teammates(parts) };
}
