import { readJson, writeJson } from "../base/files.ts";
import type { Host, Utterance } from "../base/host.ts";
import type { Place } from "../base/place.ts";
import { clip, keyOf } from "../base/text.ts";
import { statePath } from "../store/paths.ts";
import { hideSecrets } from "../store/secrets.ts";

const MAX_UTTERANCES = 400;
const MAX_CHARS = 20_000;
const MIN_INTERVAL_MS = 2000;

const fileOf = (place: Place, session: string): string => statePath(place, "conversations", keyOf(session));

export const readConversation = (place: Place, session: string): Utterance[] => readJson(fileOf(place, session)) ?? [];

/** Copies of agents' conversations, so that they can be read while no host runs. */
export class Conversations {
  private readonly savedAtMs = new Map<string, number>();

  constructor(
    private readonly place: Place,
    private readonly host: Host,
  ) {}

  /** Of a tool call only its title is kept, since its arguments and result may hold what an agent read from a secret. */
  async save(session: string, turnEnded: boolean): Promise<void> {
    if (!turnEnded && Date.now() - (this.savedAtMs.get(session) ?? 0) < MIN_INTERVAL_MS) return;
    this.savedAtMs.set(session, Date.now());
    const said = (await this.host.transcript(session, MAX_UTTERANCES)).slice(-MAX_UTTERANCES);
    const kept = said.map(({ from, text, title }) => ({
      from,
      text: clip(hideSecrets(this.place, title ?? text), MAX_CHARS),
    }));
    writeJson(fileOf(this.place, session), kept);
  }
}
