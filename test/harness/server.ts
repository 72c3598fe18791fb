import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { createInterface } from "node:readline";
import type { Host, HostEvent, Http } from "./host.ts";
import { start } from "./processes.ts";
import type { Sandbox } from "./sandbox.ts";
import { until } from "./until.ts";

export type Server = Awaited<ReturnType<typeof serve>>;

/** Starts `opencode serve`, which can hold any number of project folders. */
export async function serve(host: Host, { home, env }: Sandbox) {
  const password = randomUUID();
  const authorization = `Basic ${btoa(`opencode:${password}`)}`;
  const { output, running, kill } = start({
    binary: host.binary(),
    args: ["serve", "--hostname", "127.0.0.1", "--port", "0"],
    cwd: home,
    env: { ...env, OPENCODE_PASSWORD: password, OPENCODE_SERVER_PASSWORD: password },
  });
  const url = await until(() => {
    if (!running()) throw new Error(`opencode ${host.version} ended at once:\n${output.stdout}${output.stderr}`);
    return /listening on (http:\S+)\n/.exec(output.stdout)?.[1];
  }, `opencode ${host.version} to listen`);

  const listeners = new Set<(event: HostEvent) => void>();
  const subscription = get(url + host.eventPath, { headers: { authorization }, agent: false });
  const [events] = (await once(subscription, "response")) as [IncomingMessage];
  // The stream breaks when the host is killed.
  subscription.on("error", () => {});
  createInterface({ input: events })
    .on("error", () => {})
    .on("line", (line) => {
      const event = line.startsWith("data:") && line.endsWith("}") && host.readEvent(JSON.parse(line.slice(5)));
      if (event) for (const listener of listeners) listener(event);
    });

  function http(dir: string): Http {
    const headers = {
      authorization,
      "content-type": "application/json",
      "x-opencode-directory": encodeURIComponent(dir),
    };
    return async (method, path, body) => {
      const response = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) });
      const { ok, status } = response;
      const text = await response.text();
      if (!ok) throw Object.assign(new Error(`${method} ${path} gave ${status}: ${text}`), { status });
      return text ? JSON.parse(text) : undefined;
    };
  }

  return {
    output,
    running,
    kill,
    listeners,
    http,
    folders: () => host.folders(http(home)),
    api: (dir: string) => host.api(http(dir), dir),
  };
}
