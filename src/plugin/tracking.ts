/** What is recorded and watched around each kind of tool call. */
import { join } from "node:path";
import type { Session } from "../agents/sessions.ts";
import type { Call } from "../base/host.ts";
import { paragraphs } from "../base/text.ts";
import { isOpaque } from "../config/roles/rights.ts";
import type { Targets } from "../edits/command-changes.ts";
import type { Author } from "../edits/running.ts";
import { type RuleParts, rulesOf } from "../guard/guard.ts";
import type { Covers } from "../guard/ruling.ts";
import { readShellLine } from "../guard/shell-parse.ts";
import { targetsOf } from "../guard/shell-targets.ts";
import type { Watched } from "../guard/watch.ts";
import { type DelegationParts, delegationResult } from "../runner/delegation.ts";
import { beginWatched } from "../runner/watched.ts";
import type { Finish, Tracking } from "./open-call.ts";
import { countCommandFiles } from "./turn-limits.ts";

const WATCHED: Watched[] = ["settings", "config"];

interface Caller {
  /** A teammate goes by its handle. */
  name: string;
  /** Set for a small change. */
  owner: Author["owner"];
  mayRead(path: string): boolean;
}

function callerOf(parts: RuleParts, { agent }: Call, session: Session): Caller {
  const { root, id, child } = session;
  return {
    name: (child && parts.roster.row(root.id, id)?.name) || agent,
    owner: !child?.duty.job && parts.squadConfig.role(agent) ? { root: root.id, session: id } : undefined,
    mayRead: (path) => !rulesOf(parts, agent, session).onFiles("read", [join(parts.dirs.root, path)]),
  };
}

export async function track(
  parts: DelegationParts,
  call: Call,
  session: Session,
  covers?: Covers,
): Promise<Tracking & { refuse?: string }> {
  const { changes, squadConfig } = parts;
  const role = squadConfig.role(call.agent);
  if (call.permission === "edit") return trackEdit(parts, call, session);
  if (call.permission === "read") {
    const finish = await changes.beginRead(call);
    return { finish: ({ succeeded }) => finish(succeeded) };
  }
  if (call.shell) {
    const targets = targetsOf(readShellLine(call.shell.command, call.shell.cwd));
    const { refusal, paths } = await changes.commands.check(
      call.session,
      targets,
      callerOf(parts, call, session).mayRead,
    );
    if (refusal) return { refuse: refusal };
    return {
      overtaken: () => changes.overtaken(paths),
      start: () => beginShell(parts, call, session, covers, targets),
    };
  }
  const delegate = call.delegation?.role;
  if (delegate && squadConfig.role(delegate))
    return { delegate, finish: (result) => delegationResult(parts, session, delegate, result) };
  if (call.permission === "grep" && role)
    return { finish: ({ output }) => rulesOf(parts, call.agent, session).filterMatches(output) };
  if (role?.base === "developer" && isOpaque(call.permission))
    return { finish: await beginShell(parts, call, session) };
  return {};
}

async function trackEdit(
  parts: DelegationParts,
  call: Call,
  session: Session,
): Promise<Tracking & { refuse?: string }> {
  const { changes, watch } = parts;
  const finishing =
    (record: (succeeded: boolean) => unknown): Finish =>
    ({ succeeded }) => {
      if (succeeded) watch.accept(call.paths);
      return record(succeeded);
    };
  const recordedInCopy = session.child?.duty.record?.edit(call);
  if (recordedInCopy) return { finish: finishing(() => void recordedInCopy()) };
  const { name, owner, mayRead } = callerOf(parts, call, session);
  const edit = await changes.beginEdit({ ...call, agent: name }, owner, mayRead);
  if ("refusal" in edit) return { refuse: edit.refusal };
  changes.commands.noteNewFiles(call.paths);
  return { overtaken: () => changes.overtaken(edit.paths), finish: finishing(edit.finish) };
}

async function beginShell(
  parts: DelegationParts,
  call: Call,
  session: Session,
  covers?: Covers,
  targets?: Targets,
): Promise<Finish> {
  const { name, owner, mayRead } = callerOf(parts, call, session);
  const command = {
    id: `${call.session} ${call.id}`,
    line: call.shell?.command ?? call.tool,
    by: { session: call.session, agent: name },
    mayRead,
    targets,
    owner,
  };
  const { copy, record } = session.child?.duty ?? {};
  const watched = covers === "all" ? [] : WATCHED.filter((one) => one !== covers);
  const recorded = await record?.command(call);
  const finish = await (parts.squadConfig.role(call.agent)
    ? beginWatched(parts, { ...command, lead: session.root, watched, copy })
    : parts.changes.commands.begin(command));
  return async ({ output }) => {
    const told = await finish();
    await recorded?.();
    if (owner) countCommandFiles(parts.smallChanges, session.root);
    return told ? paragraphs(output, told) : undefined;
  };
}
