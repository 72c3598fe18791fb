// The fake host behind the harness's interface, so that one test runs on it or on a real host.
import type { Api, HostEvent } from "../harness/host.ts";
import type { Sandbox } from "../harness/sandbox.ts";
import { FakeHost } from "./host.ts";

/** The plugin runs in this process, so the sandbox's environment becomes the process's. */
export function serveFake({ env }: Sandbox) {
  Object.assign(process.env, env);
  const listeners = new Set<(event: HostEvent) => void>();
  const output = { stdout: "", stderr: "" };
  const hosts = new Map<string, FakeHost>();
  const announce = (event: HostEvent) => listeners.forEach((listener) => void listener(event));
  const log = (message: string, details = {}) => {
    output.stderr += `${[message, ...Object.entries(details).map((pair) => pair.join("="))].join(" ")}\n`;
  };

  function api(dir: string): Partial<Api> {
    const host = hosts.get(dir) ?? new FakeHost(dir, announce, log);
    hosts.set(dir, host);
    const sessions = () => [...host.sessions.values()];
    const turns = async () => (await host.plugin.core()).turns;
    return {
      create: ({ agent, model }) =>
        host.createSession({ agent, model: model && { id: `${model.providerID}/${model.id}` } }),
      say: async (session, text, { files } = {}) => (await host.prompt({ session, text, files })).text,
      async command(session, name, args) {
        const file = host.plugin.commands.find((command) => command.name === name);
        const content = await (await host.plugin.core()).commands.begin(session, file, args);
        if (content) host.sessions.get(session)?.messages.push({ role: "user", content });
        else await host.prompt({ session, text: `/${name} ${args}` });
      },
      abort: (session) => host.abort(session),
      compact: async (session) => (await turns()).hear({ type: "compacted", session }),
      busySessions: async () => sessions().flatMap(({ id, turn }) => (turn ? id : [])),
      children: async (session) =>
        sessions().flatMap(({ id, title, parent }) => (parent === session ? { id, title } : [])),
      transcript: async (session) => (await host.transcript(session)).map(({ text }) => text).join("\n"),
      forms: async () => [...host.forms.values()],
      permissions: async () => [...host.permissions.values()],
      async dispose() {
        hosts.delete(dir);
        await host.plugin.close();
      },
    };
  }
  return { output, listeners, api, folders: async () => [], kill: async () => {} };
}
