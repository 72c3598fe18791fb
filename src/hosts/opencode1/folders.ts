import { setTimeout as delay } from "node:timers/promises";
import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import type { Config } from "@opencode-ai/sdk/v2";
import { messageOf } from "../../base/text.ts";
import { Folders, sharedMap } from "../folders.ts";
import { type Api, at } from "./api.ts";

type Serve = (input: PluginInput) => Hooks;

const LISTEN_MS = 100;
const DISPOSE_MS = 5000;

const servers = sharedMap<Serve>("servers1");

/** The plugin in a workspace. One that no project has entered is plain opencode, where no role can be the default. */
export const workspaceHooks: Serve = (input) =>
  servers.get(input.directory)?.(input) ?? {
    async config(config) {
      delete (config as Config).default_agent;
    },
  };

export class Folders1 extends Folders {
  /** Those whose instance has the project's config and hooks. */
  readonly served = new Set<string>();

  constructor(
    private readonly api: Api,
    private readonly serve: Serve,
    private readonly log: (message: string) => void,
  ) {
    super();
  }

  protected isServed(folder: string): boolean {
    return this.served.has(folder);
  }

  protected async start(folder: string): Promise<boolean> {
    servers.set(folder, this.serve);
    try {
      // An instance that was there before has read its config for good, so it is given a second start.
      for (let starts = 0; starts < 2 && !this.served.has(folder); starts++) {
        await this.api("GET", at(folder, "/path"));
        if (!this.served.has(folder)) await this.dispose(folder);
      }
    } catch (error) {
      this.log(messageOf(error));
    }
    return this.served.has(folder);
  }

  protected async stop(folder: string): Promise<void> {
    if (servers.get(folder) === this.serve) servers.delete(folder);
    if (this.served.has(folder)) await this.dispose(folder);
  }

  /** The host (1.19.5) answers first and disposes afterwards. The instance's events end when it is gone. */
  private async dispose(folder: string): Promise<void> {
    const events = await this.api<ReadableStream>("GET", at(folder, "/event"), undefined, "stream");
    const ended = events.pipeTo(new WritableStream(), { signal: AbortSignal.timeout(DISPOSE_MS) }).catch(() => {});
    // The host begins to listen a moment after it has answered, and gives no sign of that.
    await delay(LISTEN_MS);
    await Promise.all([ended, this.api("POST", at(folder, "/instance/dispose"))]);
  }
}
