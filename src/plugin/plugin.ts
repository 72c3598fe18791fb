import type { Host } from "../base/host.ts";
import { locate, type ProjectDirs } from "../base/project-dirs.ts";
import { messageOf } from "../base/text.ts";
import { SquadConfig } from "../config/roles/squad-config.ts";
import { Protected } from "../guard/protected.ts";
import { Watch } from "../guard/watch.ts";
import { type CommandFile, loadCommands } from "./commands/files.ts";
import type { Core } from "./core.ts";

const PRELOAD_MS = 1000;

/** The plugin for one project: what a host needs to start, and the way to the rest. */
export class Plugin {
  readonly dirs: ProjectDirs;
  readonly squadConfig: SquadConfig;
  readonly commands: CommandFile[] = [];
  /** Problems found at start, which the user is told with their first message. An adapter may add its own. */
  readonly faults: string[] = [];
  private loading?: Promise<Core>;
  private readonly preload: NodeJS.Timeout;

  constructor(
    readonly packageRoot: string,
    directory: string,
    options: unknown,
    private readonly host: Host,
  ) {
    this.dirs = locate(directory);
    // Before the settings are read, since they may be what a killed host's last command wrote.
    this.attempt(() => new Watch(this.dirs, new Protected(this.dirs, packageRoot)).recover());
    this.squadConfig = new SquadConfig(packageRoot, this.dirs, options, host);
    // While the user types. Left for later, an upgrade could replace the files first.
    this.preload = setTimeout(() => this.core().catch((error) => host.log(messageOf(error))), PRELOAD_MS).unref();
    this.attempt(() => this.commands.push(...loadCommands(packageRoot)));
  }

  /** A host drops a plugin that throws while loading, and its guards with it. */
  private attempt(work: () => unknown): void {
    try {
      work();
    } catch (error) {
      this.faults.push(messageOf(error));
    }
  }

  /** Loaded on first use, so that the host's start does not wait for it. */
  core(): Promise<Core> {
    this.loading ??= import("./core.ts").then(({ Core }) => new Core(this, this.host));
    return this.loading;
  }

  async close(): Promise<void> {
    clearTimeout(this.preload);
    (await this.loading)?.close();
  }
}
