import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Session } from "../agents/sessions.ts";
import { holderOf } from "../base/lock.ts";
import type { Folder } from "../base/place.ts";
import { bullets, listOf } from "../base/text.ts";
import type { Author } from "../edits/running.ts";
import type { Watched } from "../guard/watch.ts";
import { DOCUMENTS, pageFile } from "../store/hand-edits.ts";
import { statePath } from "../store/paths.ts";
import type { Squad } from "./squad.ts";

export interface WatchedCommand {
  id: string;
  command: string;
  /** The conversation that is told if a protected file changed. */
  lead: Session;
  watched: Watched[];
  owner?: Author["owner"];
  /** The job's workspace that it runs in. */
  copy?: Folder;
}

export const distrustText = (files: string[]): string =>
  `Changed while a command of the squad ran: ${listOf(files, 8)}. Nothing was reverted, but the squad ignores the change, and opencode may not. If it is yours, save the file again; if not, take it back.`;

/** Surrounds a command of a role or a check. The returned function says whether a protected file changed. */
export async function beginWatched(
  { place, changes, watch, jobs, host, inbox }: Squad,
  { id, command, lead, watched, owner, copy }: WatchedCommand,
): Promise<() => Promise<boolean>> {
  // The user is signing, which no command may be able to do for them.
  while (holderOf(statePath(place, "commandsLock"))?.alive) await delay(50);
  const recorded = await changes.beginShell(id, command, { owner, byRole: true, inWorkspace: copy !== undefined });
  const open = jobs.open();
  const documents = open.flatMap((file) => DOCUMENTS.map((document) => pageFile(file, document)));
  const inspect = watch.begin(watched, documents, copy);
  return async () => {
    try {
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
      if (!text) return false;
      const alert = randomUUID().slice(0, 8);
      host.toast(text, "error");
      inbox.post(lead.id, {
        id: alert,
        kind: "alert",
        dueAtMs: Date.now(),
        text: `[squad] Alert ${alert}, for the user.\n${text}`,
      });
      return true;
    } finally {
      await recorded();
    }
  };
}
