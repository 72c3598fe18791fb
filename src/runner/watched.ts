import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Session } from "../agents/sessions.ts";
import { holderOf } from "../base/lock.ts";
import type { Folder } from "../base/project-dirs.ts";
import { bullets, listOf, paragraphs } from "../base/text.ts";
import type { Command } from "../edits/command-changes.ts";
import type { Watched } from "../guard/watch.ts";
import { DOCUMENTS, pageFile } from "../store/hand-edits.ts";
import { statePath } from "../store/paths.ts";
import type { Parts } from "./squad.ts";

export type WatchParts = Parts<"dirs" | "changes" | "watch" | "jobs" | "host" | "inbox">;

interface WatchedCommand extends Command {
  /** The conversation that is told if a protected file changed. */
  lead: Session;
  watched: Watched[];
  /** The job's workspace that it runs in. */
  copy?: Folder;
}

export const distrustText = (files: string[]): string =>
  `Changed while a command of the squad ran: ${listOf(files, 8)}. Nothing was reverted, but the squad ignores the change, and opencode may not. If it is yours, save the file again; if not, take it back.`;

/** Surrounds a command of a role or a check. The returned function gives what its author must be told. */
export async function beginWatched(
  { dirs, changes, watch, jobs, host, inbox }: WatchParts,
  { lead, watched, copy, ...command }: WatchedCommand,
): Promise<() => Promise<string>> {
  // The user is signing, which no command may be able to do for them.
  while (holderOf(statePath(dirs, "commandsLock"))?.alive) await delay(50);
  const recorded = await changes.commands.begin({ ...command, byRole: true, inWorkspace: copy !== undefined });
  const open = jobs.open();
  const documents = open.flatMap((file) => DOCUMENTS.map((document) => pageFile(file, document)));
  const inspect = watch.begin(watched, documents, copy);
  const alertUser = (): string | undefined => {
    const { putBack, distrusted } = inspect();
    for (const file of open) if (file.repair()) putBack.push(file.shown("journal.jsonl"));
    const job = jobs.openOf(lead.id);
    if (putBack.length > 0) job?.append({ type: "files_put_back", files: putBack });
    if (distrusted.length > 0) job?.append({ type: "notice_added", text: distrustText(distrusted) });
    const text = [
      putBack.length > 0 &&
        `A command of the squad changed these, which counts for nothing. They were put back:\n${bullets(putBack)}`,
      distrusted.length > 0 && distrustText(distrusted),
    ]
      .filter(Boolean)
      .join("\n");
    if (!text) return undefined;
    const alert = randomUUID().slice(0, 8);
    host.toast(text, "error");
    inbox.post(lead.id, {
      id: alert,
      kind: "alert",
      dueAtMs: Date.now(),
      text: `[squad] Alert ${alert}, for the user.\n${text}`,
    });
    return "[squad] The squad's boards, settings or roles, or opencode's config, changed during your command. That counts for nothing, and was reported. Leave those files alone.";
  };
  return async () => {
    const [alerted] = await Promise.allSettled([Promise.resolve().then(alertUser)]);
    const changed = await recorded();
    if (alerted.status === "rejected") throw alerted.reason;
    return paragraphs(changed, alerted.value);
  };
}
