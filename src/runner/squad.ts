import { Children } from "../agents/children.ts";
import { Conversations } from "../agents/conversations.ts";
import { Inbox } from "../agents/inbox.ts";
import { Sessions } from "../agents/sessions.ts";
import { Slots } from "../agents/slots.ts";
import { Teammates } from "../agents/teammates.ts";
import type { Host } from "../base/host.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import type { SquadConfig } from "../config/roles/squad-config.ts";
import { SmallChanges } from "../edits/small-changes.ts";
import { Protected } from "../guard/protected.ts";
import { Watch } from "../guard/watch.ts";
import { openProject, type Project } from "./project.ts";
import { Workspaces } from "./workspaces.ts";

/** A project inside a running host. Only the ways in hold the whole: hooks, tools, commands and a job's steps. */
export interface Squad extends Project {
  host: Host;
  squadConfig: SquadConfig;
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

/** The parts of the squad that a function needs. */
export type Parts<Name extends keyof Squad> = Pick<Squad, Name>;

export function assembleSquad(packageRoot: string, dirs: ProjectDirs, host: Host, squadConfig: SquadConfig): Squad {
  const project = openProject(dirs, (problem) => host.log(problem));
  const sessions = new Sessions(host);
  const guarded = new Protected(dirs, packageRoot);
  const children = new Children(host, sessions, project.roster);
  const parts = {
    ...project,
    host,
    squadConfig,
    sessions,
    guarded,
    watch: new Watch(dirs, guarded),
    workspaces: new Workspaces(host, sessions, () => squadConfig.settings.max_parallel),
    smallChanges: new SmallChanges(project.changes.ledger),
    children,
    // More agents would only lengthen a provider's rate limit.
    slots: new Slots(dirs, () => (children.outages.size > 0 ? 1 : squadConfig.settings.max_parallel)),
    inbox: new Inbox(dirs, host),
    conversations: new Conversations(dirs, host),
  };
  return { ...parts, teammates: new Teammates(parts) };
}
