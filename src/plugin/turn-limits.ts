/** What one turn may use up: a child's tool calls, and the files of a small change. */
import type { Session } from "../agents/sessions.ts";
import { realPath, relativePath } from "../base/files.ts";
import type { Call } from "../base/host.ts";
import type { SmallChanges } from "../edits/small-changes.ts";
import { mayWrite, outgrown } from "../guard/guard.ts";
import { type Ruling, refuse } from "../guard/ruling.ts";
import type { Parts } from "../runner/squad.ts";

/** Stops a child that has made too many. A refused call counts too, since a model may repeat it for ever. */
export function countCall({ squadConfig, host }: Parts<"squadConfig" | "host">, call: Call, session: Session): Ruling {
  if (!session.child && (session.root === session || !squadConfig.role(call.agent))) return undefined;
  const max = session.child?.maxCalls ?? squadConfig.settings.limits.assignment_calls;
  session.turn.toolCalls += 1;
  if (session.turn.toolCalls <= max) return undefined;
  const detail = `the ${session.agent} made ${max} tool calls without finishing (limits.assignment_calls)`;
  if (session.child) session.turnWatcher?.stop({ reason: "limit", detail });
  else host.abort(session.id).catch(() => {});
  return refuse(`${detail}. Stop here.`);
}

/** For a call that the guard has let through. */
export function countFiles({ dirs, squadConfig }: Parts<"dirs" | "squadConfig">, call: Call, session: Session): Ruling {
  const role = squadConfig.role(call.agent);
  if (!role || session.child?.duty.job || !mayWrite(role, call)) return undefined;
  const { turn } = session.root;
  const all = new Set([...turn.files, ...call.paths.map((file) => relativePath(dirs.root, realPath(file)))]);
  turn.outgrewSmallChange ||= all.size > squadConfig.settings.small_change.max_files;
  if (turn.outgrewSmallChange) return outgrown(squadConfig);
  turn.files = all;
  return undefined;
}

/** A command shows which files it writes only by running. */
export function countCommandFiles(smallChanges: SmallChanges, lead: Session): void {
  for (const { path } of smallChanges.net(lead.id)) lead.turn.files.add(path);
}
