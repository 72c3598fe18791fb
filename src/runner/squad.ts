import { Children } from "../agents/children.ts";
import { Conversations } from "../agents/conversations.ts";
import { Inbox } from "../agents/inbox.ts";
import { Sessions } from "../agents/sessions.ts";
import { Slots } from "../agents/slots.ts";
import { Teammates } from "../agents/teammates.ts";
import type { Host } from "../base/host.ts";
import type { Place } from "../base/place.ts";
import type { Crew } from "../config/roles/crew.ts";
import { SmallChanges } from "../edits/small-changes.ts";
import { Protected } from "../guard/protected.ts";
import { Watch } from "../guard/watch.ts";
import { openProject, type Project } from "./project.ts";
import { Workspaces } from "./workspaces.ts";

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
  workspaces: Workspaces;
  smallChanges: SmallChanges;
}

export function assembleSquad(packageRoot: string, place: Place, host: Host, crew: Crew): Squad {
  const project = openProject(place, (problem) => host.log(problem));
  const sessions = new Sessions(host);
  const guarded = new Protected(place, packageRoot);
  const children = new Children(host, sessions, project.roster);
  const parts = {
    ...project,
    host,
    crew,
    sessions,
    guarded,
    watch: new Watch(place, guarded),
    workspaces: new Workspaces(host, sessions, () => crew.settings.max_parallel),
    smallChanges: new SmallChanges(project.changes.ledger),
    children,
    // More agents would only lengthen a provider's rate limit.
    slots: new Slots(place, () => (children.outages.size > 0 ? 1 : crew.settings.max_parallel)),
    inbox: new Inbox(place, host),
    conversations: new Conversations(place, host),
  };
  return { ...parts, teammates: new Teammates(parts) };
}
