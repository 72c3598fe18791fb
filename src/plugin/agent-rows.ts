/** Keeps an agent's row, and the copy of its conversation, in step with what the host does in its session. */
import { failureText } from "../agents/providers.ts";
import { isLive } from "../agents/roster.ts";
import type { Session } from "../agents/sessions.ts";
import type { HostEvent } from "../base/host.ts";
import { messageOf } from "../base/text.ts";
import type { Squad } from "../runner/squad.ts";

export const isOurs = ({ squadConfig }: Squad, session: Session): boolean =>
  Boolean(session.bornHere || session.child || squadConfig.role(session.agent));

export async function saveConversation(squad: Squad, session: Session): Promise<void> {
  if (isOurs(squad, session))
    await squad.conversations.save(session.id).catch((error) => squad.host.log(messageOf(error)));
}

/** For a turn that the squad did not begin. */
export function noteTurn({ roster, teammates }: Squad, session: Session): void {
  if (session.child) return;
  if (roster.row(session.root.id, session.id)?.kind === "teammate") teammates.follow(session);
  else roster.update(session, { role: session.agent, model: session.model?.id, state: "running" });
}

export function noteEvent({ roster }: Squad, session: Session, event: HostEvent): void {
  if (event.type === "asked") session.prompts.add(event.id);
  else if (event.type === "answered") session.prompts.delete(event.id);
  else if (event.type === "idle") session.prompts.clear();
  else return;
  const row = roster.row(session.root.id, session.id);
  if (!row || !isLive(row)) return;
  // Whoever runs a child says how it ended.
  if (event.type !== "idle" || session.child || row.kind === "teammate") {
    if (Boolean(row.asking) !== session.prompts.size > 0) roster.update(session, {});
    return;
  }
  const reason = event.error && !event.stopped ? failureText(session.model, event.error) : undefined;
  const ended = row.kind === "lead" ? "idle" : event.stopped ? "stopped" : "finished";
  roster.update(session, { state: reason ? "failed" : ended, reason, intent: undefined });
}
