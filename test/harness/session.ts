import { PROVIDER } from "./config.ts";
import type { Api, Extras, SessionOptions, Speaker } from "./host.ts";

export type Session = ReturnType<typeof sessionOn>;

/** Runs a call against whichever process serves the project by then, so that sessions outlast a restart. */
export type Connection = <T>(call: (api: Api) => Promise<T>) => Promise<T>;

export function speakerFor({ agent = "orchestrator", variant, model = variant && "main" }: SessionOptions): Speaker {
  if (!model) return { agent };
  const [providerID = PROVIDER, ...id] = model.includes("/") ? model.split("/") : [PROVIDER, model];
  return { agent, model: { providerID, id: id.join("/") }, variant };
}

export function sessionOn(connection: Connection, id: string) {
  return {
    id,
    /** Resolves with the last assistant text when the turn ends. The session may be busy. */
    say: (text: string, extras?: Extras) => connection((api) => api.say(id, text, extras)),
    command: (name: string, args = "") => connection((api) => api.command(id, name, args)),
    /** What Esc does. */
    abort: () => connection((api) => api.abort(id)),
    busy: () => connection(async (api) => (await api.busySessions()).includes(id)),
    compact: () => connection((api) => api.compact(id)),
    /** What /undo does to the last message, and /redo. Files follow only with `snapshot: true` in the config. */
    undo: () => connection((api) => api.undo(id)),
    redo: () => connection((api) => api.redo(id)),
    /** Oldest first. */
    children: () => connection((api) => api.children(id)),
    /** All stored text, notices and tool results. */
    transcript: () => connection((api) => api.transcript(id)),
    metadata: () => connection((api) => api.metadata(id)),
  };
}
