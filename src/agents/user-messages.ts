/** What the user wrote and attached. It waits under their conversation until a job takes it over. */
import { renameSync } from "node:fs";
import { join } from "node:path";
import { listFolder, pruneFolder, readJson, remove, withFolder, writeJson } from "../base/files.ts";
import type { Attachment, HostEvent } from "../base/host.ts";
import { createStateFolder, type ProjectDirs } from "../base/project-dirs.ts";
import { clip, keyOf } from "../base/text.ts";
import { jobKey, statePath } from "../store/paths.ts";
import { hideSecrets } from "../store/secrets.ts";

const MAX_WAITING = 10;
const MAX_WORDS_CHARS = 16_000;
export const MAX_FILE_CHARS = 12_000;
const MAX_MEDIA_CHARS = 14_000_000;

export interface UserMessage {
  /** The host's. */
  id: string;
  atMs: number;
  text: string;
  files: Attachment[];
}

export const isText = ({ mime }: Attachment): boolean => mime.startsWith("text/");

export const contentOf = ({ data }: Attachment): string => Buffer.from(data, "base64").toString();

export const isCut = (file: Attachment): boolean =>
  isText(file) && contentOf(file).length >= MAX_FILE_CHARS - 1 && contentOf(file).endsWith("…");

const folderOf = (dirs: ProjectDirs, owner: { session: string } | { job: string }): string =>
  statePath(dirs, "messages", "job" in owner ? jobKey(dirs, owner.job) : keyOf(owner.session));

/** Oldest first. */
const namesIn = (folder: string): string[] =>
  listFolder(folder)
    .filter((name) => /^\d.*\.json$/.test(name))
    .sort();

export function storeMessage(dirs: ProjectDirs, session: string, { id, atMs, text, files }: UserMessage): void {
  const kept = files.map((file) => {
    if (!isText(file)) return file.data.length > MAX_MEDIA_CHARS ? { ...file, data: "" } : file;
    return { ...file, data: Buffer.from(clip(hideSecrets(dirs, contentOf(file)), MAX_FILE_CHARS)).toString("base64") };
  });
  const folder = folderOf(dirs, { session });
  createStateFolder(dirs);
  // Named so that it can be withdrawn without reading every picture.
  const file = join(folder, `${atMs},${keyOf(session)},${encodeURIComponent(id)},.json`);
  writeJson(file, { id, atMs, text: clip(hideSecrets(dirs, text), MAX_WORDS_CHARS), files: kept });
  for (const name of namesIn(folder).slice(0, -MAX_WAITING)) remove(join(folder, name));
  pruneFolder(statePath(dirs, "messages"));
}

type Withdrawal = Extract<HostEvent, { type: "withdrawn" }>;

export const isWithdrawn = (id: string, { message, andLater }: Withdrawal): boolean =>
  andLater ? id >= message : id === message;

/** Also from every job that has taken them over. */
export function dropMessages(dirs: ProjectDirs, withdrawal: Withdrawal): void {
  for (const owner of listFolder(statePath(dirs, "messages"))) {
    const folder = statePath(dirs, "messages", owner);
    for (const name of namesIn(folder)) {
      const [, session, id = ""] = name.split(",");
      if (session === keyOf(withdrawal.session) && isWithdrawn(decodeURIComponent(id), withdrawal))
        remove(join(folder, name));
    }
  }
}

export function giveMessagesToJob(dirs: ProjectDirs, session: string, job: string): void {
  const [from, to] = [folderOf(dirs, { session }), folderOf(dirs, { job })];
  for (const name of namesIn(from)) withFolder(join(to, name), () => renameSync(join(from, name), join(to, name)));
}

export function readMessages(dirs: ProjectDirs, owner: Parameters<typeof folderOf>[1]): UserMessage[] {
  const folder = folderOf(dirs, owner);
  return namesIn(folder).flatMap((name) => readJson<UserMessage>(join(folder, name)) ?? []);
}
