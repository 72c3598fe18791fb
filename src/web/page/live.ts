import { useEffect, useState } from "preact/hooks";

const POLL_MS = 1000;
const token = new URLSearchParams(location.search).get("token");
const refreshes = new EventTarget();

/** A body makes it a POST. Resolves with the answer's text, or throws what the user should read. */
export async function request(path: string, body?: object): Promise<string> {
  const response = await fetch(`/api${path}`, {
    headers: { authorization: `Bearer ${token}` },
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  }).catch(() => {
    throw new Error(
      "The board's server does not answer. Run `opencode-squad web` again, and open the address that it prints.",
    );
  });
  const text = await response.text();
  if (!response.ok) throw new Error(JSON.parse(text).error, { cause: response.status });
  return text;
}

export const post = (path: string, body: object = {}): Promise<string> =>
  request(path, body).finally(() => refreshes.dispatchEvent(new Event("refresh")));

export interface Loaded<T> {
  /** The last good answer, which stays through a failure, unless the server says that there is no such thing. */
  data?: T;
  error?: string;
}

/** Keeps asking; with `once`, only until it has an answer. A hidden tab asks rarely, to keep its title true. */
export function useLive<T>(path: string | undefined, { once = false } = {}): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { text?: string }>({});
  useEffect(() => {
    if (!path) return;
    let timer: number | undefined;
    let latest = 0;
    const ended = new AbortController();
    const ask = async (): Promise<void> => {
      clearTimeout(timer);
      const turn = ++latest;
      const result = await request(path).catch((error: Error) => error);
      if (turn !== latest || ended.signal.aborted) return;
      if (typeof result === "string") {
        setState((old) => (old.text === result && !old.error ? old : { text: result, data: JSON.parse(result) }));
        if (once) return ended.abort();
      } else {
        const isGone = result.cause === 400 || result.cause === 404;
        setState((old) => ({ ...(!isGone && old), error: result.message }));
      }
      timer = window.setTimeout(ask, document.hidden ? 10 * POLL_MS : POLL_MS);
    };
    refreshes.addEventListener("refresh", ask, { signal: ended.signal });
    document.addEventListener("visibilitychange", ask, { signal: ended.signal });
    void ask();
    return () => {
      ended.abort();
      clearTimeout(timer);
    };
  }, [path, once]);
  return state;
}

/** The time, ticking while `moving`. */
export function useNow(moving: boolean, everyMs = POLL_MS): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = moving ? setInterval(() => setTick(Date.now()), everyMs) : undefined;
    return () => clearInterval(timer);
  }, [moving, everyMs]);
  return Date.now();
}
