import type { Session } from "../agents/sessions.ts";
import { dropMessages, isWithdrawn, storeMessage, type UserMessage } from "../agents/user-messages.ts";
import type { HostEvent } from "../base/host.ts";
import type { Parts } from "../runner/squad.ts";

const MAX_UNSTORED = 5;

/** Keeps the user's messages for the roles. What they wrote to an agent of their own is stored only if they turn to the squad. */
export class KeptMessages {
  private readonly unstored = new WeakMap<Session, UserMessage[]>();

  constructor(private readonly parts: Parts<"squadConfig" | "dirs">) {}

  add(session: Session, { message: id, text, files }: Extract<HostEvent, { type: "written" }>): void {
    const { squadConfig, dirs } = this.parts;
    if (session.root !== session || /^\/(test|review)\b/.test(text)) return;
    const messages = [
      ...(this.unstored.get(session) ?? []).slice(-MAX_UNSTORED),
      { id, atMs: Date.now(), text, files },
    ];
    const isForSquad = squadConfig.role(session.agent) || squadConfig.leadsTeammates(session.agent ?? "");
    this.unstored.set(session, isForSquad ? [] : messages);
    if (isForSquad) for (const message of messages) storeMessage(dirs, session.id, message);
  }

  withdraw(session: Session, event: Extract<HostEvent, { type: "withdrawn" }>): void {
    this.unstored.set(session, this.unstored.get(session)?.filter(({ id }) => !isWithdrawn(id, event)) ?? []);
    dropMessages(this.parts.dirs, event);
  }
}
