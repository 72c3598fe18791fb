import { randomUUID } from "node:crypto";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { realPath } from "../../base/files.ts";
import type { ProjectDirs } from "../../base/project-dirs.ts";
import type { Loaded, LoadedAgent, Probe, Program } from "../report.ts";
import { BLANK, TASK_NOTE } from "./agents.ts";
import type { Context } from "./context.ts";
import { modelFrom, rulesFrom } from "./names.ts";

type Get = <T>(route: string) => Promise<T>;
type Listed<Kind extends "agent" | "model" | "plugin"> = Awaited<ReturnType<Context[Kind]["list"]>>;

interface Source {
  path?: string;
  info?: {
    model?: { providerID: string; model: string };
    plugins?: (string | { package: string; options?: unknown })[];
    agents?: Record<string, { system?: string; disabled?: boolean } | undefined>;
  };
}

const SETTLE_MS = 10_000;
const LOAD_MS = 30_000;

/** Asks a server of our own, since the user's service may have been started with another environment or an older config. */
async function asking<T>(program: Program, dirs: ProjectDirs, ask: (get: Get) => Promise<T>): Promise<T> {
  const password = randomUUID();
  const server = program.start(["serve", "--stdio", "--port", "0"], { OPENCODE_PASSWORD: password });
  const headers = {
    authorization: `Basic ${btoa(`opencode:${password}`)}`,
    "x-opencode-directory": encodeURIComponent(dirs.dir),
  };
  try {
    const { value: firstLine } = await createInterface({ input: server.stdout })[Symbol.asyncIterator]().next();
    if (!firstLine) throw new Error("opencode serve ended without an address.");
    const { url } = JSON.parse(firstLine);
    return await ask(async (route) => {
      const request = (): Promise<Response> => fetch(new URL(`/api/${route}`, url), { headers });
      let response = await request();
      // On a busy machine the host gives up waiting for its plugins, which go on loading.
      for (const deadline = Date.now() + LOAD_MS; response.status === 503 && Date.now() < deadline; await delay(200))
        response = await request();
      if (!response.ok)
        throw new Error(`opencode answered ${response.status} for its ${route}: ${await response.text()}`);
      return response.json();
    });
  } finally {
    server.kill();
  }
}

/** The roles are settled a moment after the host has loaded its plugins. */
async function settledAgents(get: Get): Promise<Listed<"agent">["data"]> {
  for (const deadline = Date.now() + SETTLE_MS; ; await delay(50)) {
    const { data } = await get<Listed<"agent">>("agent");
    if (!data.some(({ id }) => id === BLANK) || Date.now() > deadline) return data;
  }
}

function pluginsOf({ data }: Listed<"plugin">, sources: Source[]): Loaded["plugins"] {
  const entries = sources.flatMap(({ path: source = "", info }) =>
    (info?.plugins ?? []).map((entry) => {
      const { package: spec, options } = typeof entry === "string" ? { package: entry, options: undefined } : entry;
      const path = spec.startsWith("file:") ? fileURLToPath(spec) : resolve(dirname(source), spec);
      return { names: [spec, realPath(path)], source, options };
    }),
  );
  const running = data.findLast(({ id, state }) => id?.startsWith("opencode-squad") && state.status === "active");
  return data.flatMap((plugin) => {
    const { source: from } = plugin;
    const folder = from.type === "local" ? realPath(from.path) : undefined;
    const name = from.type === "package" ? from.target : folder;
    if (!name) return [];
    // One that no config lists lies in a `plugins` folder.
    const { source = dirname(name), options } = entries.findLast(({ names }) => names.includes(name)) ?? {};
    return { spec: folder ? pathToFileURL(folder).href : name, source, options, folder, running: plugin === running };
  });
}

export const probe: Probe = {
  loaded: (program, dirs) =>
    asking(program, dirs, async (get) => {
      const listed = await settledAgents(get);
      const sources = await get<Source[]>("config");
      const own = sources.flatMap(({ info }) => Object.entries(info?.agents ?? {}));
      const agents: Record<string, LoadedAgent> = {};
      for (const [name, agent] of own) if (agent?.disabled) agents[name] = { disabled: true, rules: [] };
      for (const { id, model, system, permissions } of listed) {
        agents[id] = {
          model: model && modelFrom(model).id,
          prompt: system?.replace(TASK_NOTE, ""),
          rules: rulesFrom(permissions),
          ownPrompt: own.some(([name, agent]) => name === id && agent?.system),
        };
      }
      const model = sources.findLast(({ info }) => info?.model)?.info?.model;
      return {
        plugins: pluginsOf(await get("plugin"), sources),
        agents,
        defaultModel: model && `${model.providerID}/${model.model}`,
        smallModel: agents.title?.model,
      };
    }),

  models: (program, dirs) =>
    asking(program, dirs, async (get) => {
      await settledAgents(get);
      const { data } = await get<Listed<"model">>("model");
      return data
        .filter(({ capabilities }) => capabilities.tools)
        .map((model) => ({
          id: modelFrom(model).id,
          inputUsd: model.cost[0]?.input ?? 0,
          outputUsd: model.cost[0]?.output ?? 0,
        }));
    }),
};
