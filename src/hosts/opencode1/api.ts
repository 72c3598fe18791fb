import type { PluginInput } from "@opencode-ai/plugin";

export type Api = <T = unknown>(method: string, url: string, body?: object, parseAs?: "stream") => Promise<T>;

/** The route in another folder's instance. A session's routes find theirs by themselves. */
export const at = (folder: string | undefined, route: string): string =>
  folder ? `${route}?directory=${encodeURIComponent(folder)}` : route;

interface Transport {
  request(options: object): Promise<{ data?: unknown; error?: unknown; response: Response }>;
}

/** The client that plugins get lacks the routes for questions and parts, so its transport is used directly. */
export function apiOf({ client }: PluginInput, closed?: AbortSignal): Api {
  const transport = (client as unknown as { _client: Transport })._client;
  return async <T>(method: string, url: string, body?: object, parseAs?: "stream"): Promise<T> => {
    // A call would load the project again.
    closed?.throwIfAborted();
    const { data, error, response } = await transport.request({
      method,
      url,
      body,
      ...(parseAs && { parseAs }),
      headers: { "content-type": "application/json" },
    });
    if (response.ok) return data as T;
    const cause = (error as { data?: { message?: string } } | undefined)?.data?.message ?? JSON.stringify(error);
    throw new Error(`opencode answered ${response.status} to ${method} ${url}: ${cause}`);
  };
}
