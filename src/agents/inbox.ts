import { join } from "node:path";
import { listFolder, readJson, remove, writeJson } from "../base/files.ts";
import type { Host } from "../base/host.ts";
import { createStateFolder, type ProjectDirs } from "../base/project-dirs.ts";
import { keyOf } from "../base/text.ts";
import { statePath } from "../store/paths.ts";
import { hideSecrets } from "../store/secrets.ts";

export interface Notice {
  id: string;
  kind: "report" | "reminder" | "alert";
  /** Its first line is unique in the conversation, and shows after a crash whether it arrived. */
  text: string;
  dueAtMs: number;
  handedOver?: boolean;
}

/** What a session is to be told the next time that its model is called anyway. So a notice never starts a turn. */
export class Inbox {
  private readonly handedOverHere = new Set<string>();

  constructor(
    private readonly dirs: ProjectDirs,
    private readonly host: Host,
  ) {}

  private folder(session: string): string {
    return statePath(this.dirs, "inbox", keyOf(session));
  }

  private file(session: string, id: string): string {
    return join(this.folder(session), `${keyOf(id)}.json`);
  }

  post(session: string, notice: Notice): void {
    createStateFolder(this.dirs);
    writeJson(this.file(session, notice.id), { ...notice, text: hideSecrets(this.dirs, notice.text) });
  }

  drop(session: string, id: string): void {
    remove(this.file(session, id));
  }

  list(session: string): Notice[] {
    return listFolder(this.folder(session))
      .flatMap((name) => (name.endsWith(".json") && readJson<Notice>(join(this.folder(session), name))) || [])
      .sort((a, b) => a.dueAtMs - b.dueAtMs);
  }

  /** A notice is kept until the next call, since the host may die between taking it and storing it. */
  async take(session: string, wanted: (notice: Notice) => boolean = () => true): Promise<Notice[]> {
    for (const notice of this.list(session).filter(({ handedOver }) => handedOver)) {
      const [firstLine = ""] = notice.text.split("\n");
      const arrived =
        this.handedOverHere.has(this.file(session, notice.id)) ||
        (await this.host.transcript(session)).some(({ text }) => text.includes(firstLine));
      if (arrived) this.drop(session, notice.id);
      else if (!this.handedOverHere.has(this.file(session, notice.id)))
        this.post(session, { ...notice, handedOver: false });
    }
    const due = this.list(session).filter(
      (notice) => !notice.handedOver && notice.dueAtMs <= Date.now() && wanted(notice),
    );
    for (const notice of due) {
      this.post(session, { ...notice, handedOver: true });
      this.handedOverHere.add(this.file(session, notice.id));
    }
    return due;
  }
}
