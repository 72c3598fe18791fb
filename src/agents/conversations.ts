import { isDeepStrictEqual } from "node:util";
import { readJson, writeJson } from "../base/files.ts";
import type { Host, TranscriptMessage } from "../base/host.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { clip, keyOf } from "../base/text.ts";
import { statePath } from "../store/paths.ts";
import { hideSecrets } from "../store/secrets.ts";

const MAX_UTTERANCES = 400;
const MAX_CHARS = 20_000;
const RECENT_MESSAGES = 6;

export interface Saved extends Omit<TranscriptMessage, "title" | "message"> {
  /** Missing in the copies of earlier versions. */
  message?: string;
  /** How many that came after it are left out. */
  omitted?: number;
}

const fileOf = (dirs: ProjectDirs, session: string): string => statePath(dirs, "conversations", keyOf(session));

export const readConversation = (dirs: ProjectDirs, session: string): Saved[] => readJson(fileOf(dirs, session)) ?? [];

/** The opening stays, since it says what the conversation is about. */
function shortened(all: Saved[]): Saved[] {
  const [first, excess] = [all[0], all.length - MAX_UTTERANCES];
  return first && excess > 0 ? [{ ...first, omitted: (first.omitted ?? 0) + excess }, ...all.slice(excess + 1)] : all;
}

/** Copies of agents' conversations, so that they can be read while no host runs. */
export class Conversations {
  private readonly saving = new Map<string, { again: boolean; done?: Promise<void> }>();

  constructor(
    private readonly dirs: ProjectDirs,
    private readonly host: Host,
  ) {}

  /** At once, since the host may be killed at any time. All that is asked for meanwhile makes one more save. */
  async save(session: string): Promise<void> {
    const saving = this.saving.get(session) ?? { again: true };
    this.saving.set(session, saving);
    saving.again = true;
    const repeat = async (): Promise<void> => {
      try {
        while (saving.again) {
          saving.again = false;
          await this.extend(session);
        }
      } finally {
        this.saving.delete(session);
      }
    };
    saving.done ??= repeat();
    await saving.done;
  }

  /** What the host no longer gives, as after a compaction, stays in the copy. */
  private async extend(session: string): Promise<void> {
    const { host, dirs } = this;
    let said = await host.transcript(session, RECENT_MESSAGES);
    const saved = readConversation(dirs, session).filter(({ message }) => message);
    if (!saved.some(({ message }) => message === said[0]?.message)) said = await host.transcript(session);
    const given = new Set<string | undefined>(said.map(({ message }) => message));
    const overlap = saved.findIndex(({ message }) => given.has(message));
    // Of a tool call only its title is kept, since its arguments and result may hold what an agent read from a secret.
    const fresh = said.map(({ message, from, text, title }) => ({
      message,
      from,
      text: clip(hideSecrets(dirs, title ?? text), MAX_CHARS),
    }));
    const all = shortened([...(overlap < 0 ? saved : saved.slice(0, overlap)), ...fresh]);
    if (!isDeepStrictEqual(all, saved)) writeJson(fileOf(dirs, session), all);
  }
}
