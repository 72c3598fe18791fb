/** Keeps an agent's row, and the copy of its conversation, in step with what the host does in its session. */
import { failureText } from "../agents/providers.ts";
import { isLive, type Roster } from "../agents/roster.ts";
import type { Session } from "../agents/sessions.ts";
import type { HostEvent } from "../base/host.ts";
import { messageOf } from "../base/text.ts";
import type { SquadConfig } from "../config/roles/squad-config.ts";
import type { Parts } from "../runner/squad.ts";

export const isOurs = (squadConfig: SquadConfig, session: Session): boolean =>
  Boolean(session.createdHere || session.child || squadConfig.role(session.agent));

export async function saveConversation(
  { squadConfig, conversations, host }: Parts<"squadConfig" | "conversations" | "host">,
  session: Session,
): Promise<void> {
  if (isOurs(squadConfig, session)) await conversations.save(session.id).catch((error) => host.log(messageOf(error)));
}

/** For a turn that the squad did not begin. */
export function noteTurn({ roster, teammates }: Parts<"roster" | "teammates">, session: Session): void {
  if (session.child) return;
  if (roster.row(session.root.id, session.id)?.kind === "teammate") teammates.follow(session);
  else roster.update(session, { role: session.agent, model: session.model?.id, state: "running" });
}

export function noteEvent(roster: Roster, session: Session, event: HostEvent): void {
  if (event.type !== "asked" && event.type !== "answered" && event.type !== "idle") return;
  const row = roster.row(session.root.id, session.id);
  if (!row || !isLive(row)) return;
  // Whoever runs a child says how it ended.
  if (event.type !== "idle" || session.child || row.kind === "teammate") {
    if (Boolean(row.asking) !== session.isAsking) roster.update(session, {});
    return;
  }
  const reason = event.error && !event.stopped ? failureText(session.model, event.error) : undefined;
  const ended = row.kind === "lead" ? "idle" : event.stopped ? "stopped" : "finished";
  roster.update(session, { state: reason ? "failed" : ended, reason, intent: undefined });
}
