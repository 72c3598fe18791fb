import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { isInside, writeJson } from "../../base/files.ts";
import type { Plugin } from "../../plugin/plugin.ts";
import { Folders, instructionsAbove, sharedMap } from "../folders.ts";
import type { Context } from "./context.ts";
import type { Stop } from "./once.ts";

const LOAD_MS = 30_000;
const CONNECT_MS = 10_000;

const instances = sharedMap<Context>("instances2");
/** Tells the project that has entered a folder that the instance there has come or gone. */
const watchers = sharedMap<() => Promise<void>>("watchers2");

/** The plugin in a workspace. Of several installs the first stays, since the later ones lie in the copy. */
export async function setupWorkspace(ctx: Context): Promise<Stop> {
  const { directory } = ctx.location;
  if (instances.has(directory)) return async () => {};
  instances.set(directory, ctx);
  await watchers.get(directory)?.();
  return async () => {
    instances.delete(directory);
    await watchers.get(directory)?.();
  };
}

/** The host (2.2.5) connects MCP servers anew in each folder, lists their tools later still, and waits for neither. */
export async function awaitMcpTools(project: Context, workspace: Context): Promise<void> {
  const toolsOf = async (ctx: Context): Promise<string[]> => (await ctx.tool.list()).map(({ id }) => id);
  for (const deadline = Date.now() + CONNECT_MS; Date.now() < deadline; await delay(50)) {
    const [{ data }, wanted, there] = await Promise.all([workspace.mcp.list(), toolsOf(project), toolsOf(workspace)]);
    const isComing = ({ name, status: { status } }: (typeof data)[number]): boolean =>
      status === "pending" ||
      (status === "connected" && wanted.some((id) => id.startsWith(name) && !there.includes(id)));
    if (!data.some(isComing)) return;
  }
}

export class Folders2 extends Folders {
  readonly served = new Map<string, { ctx: Context; stop: Promise<Stop> }>();

  constructor(
    private readonly ctx: Context,
    private readonly plugin: () => Plugin,
    private readonly serve: (ctx: Context) => Promise<Stop>,
  ) {
    super();
  }

  protected isServed(folder: string): boolean {
    return this.served.has(folder);
  }

  protected async start(folder: string, home: string): Promise<boolean> {
    if (!this.served.has(folder)) {
      this.writeConfigs(home);
      watchers.set(folder, () => this.follow(folder, instances.get(folder)));
      // Any question about a folder starts the host there. It loads its plugins afterwards.
      await this.ctx.agent.list({ location: { directory: folder } });
      for (const deadline = Date.now() + LOAD_MS; !instances.has(folder) && Date.now() < deadline; ) await delay(10);
    }
    await this.follow(folder, instances.get(folder));
    return this.served.has(folder);
  }

  /** The host reads the config of every folder above the one that it starts in. */
  private writeConfigs(home: string): void {
    const { dirs, packageRoot } = this.plugin();
    const instructions = isInside(homedir(), dirs.root) ? instructionsAbove(dirs, homedir()) : [];
    writeJson(join(home, "opencode.json"), { plugins: [packageRoot], instructions, snapshots: false });
    // A plugin cannot unload a folder. This file outlasts the workspace, so that the host soon does.
    writeJson(join(dirs.state, "opencode.json"), { experimental: { location_idle_timeout: "1 minute" } });
  }

  private async follow(folder: string, ctx?: Context): Promise<void> {
    const old = this.served.get(folder);
    if (old?.ctx !== ctx) {
      this.served.delete(folder);
      if (ctx) this.served.set(folder, { ctx, stop: this.serve(ctx) });
      await (await old?.stop)?.();
    }
    await this.served.get(folder)?.stop;
  }

  protected async stop(folder: string): Promise<void> {
    watchers.delete(folder);
    await this.follow(folder);
  }
}
