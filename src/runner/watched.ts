import { randomUUID } from "node:crypto";
import type { Session } from "../agents/sessions.ts";
import { bullets } from "../base/text.ts";
import type { Owner } from "../edits/running.ts";
import type { Watched } from "../guard/watch.ts";
import type { Squad } from "./squad.ts";

export interface WatchedCommand {
  id: string;
  command: string;
  /** The conversation that is told if something had to be put back. */
  lead: Session;
  watched: Watched[];
  owner?: Owner;
}

/** Surrounds a command of a role or a check. The returned function says whether it touched a protected file. */
export async function beginWatched(
  squad: Squad,
  { id, command, lead, watched, owner }: WatchedCommand,
): Promise<() => Promise<boolean>> {
  const recorded = await squad.changes.beginShell(id, command, owner, true);
  const inspect = squad.watch.begin(watched);
  return async () => {
    try {
      const files = inspect();
      if (files.length > 0) alert(squad, lead, files);
      return files.length > 0;
    } finally {
      await recorded(true);
    }
  };
}

function alert({ host, inbox, jobs }: Squad, lead: Session, files: string[]): void {
  const id = randomUUID().slice(0, 8);
  const text = `These changed while a command of the squad ran, which counts for nothing, and were put back:\n${bullets(files)}`;
  host.toast(`${text}\nIf the change was yours, save it again.`, "error");
  inbox.post(lead.id, { id, kind: "alert", dueAtMs: Date.now(), text: `[squad] Alert ${id}, for the user.\n${text}` });
  jobs.openOf(lead.id)?.append({ type: "files_put_back", files });
}
