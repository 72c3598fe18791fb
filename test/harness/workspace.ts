import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { hostConfig, type PluginEntry } from "./config.ts";
import type { Host } from "./host.ts";
import { startModel } from "./model.ts";
import { opencode1 } from "./opencode1.ts";
import { opencode2 } from "./opencode2.ts";
import type { Command } from "./processes.ts";
import { createSandbox, removeFolder, type Sandbox, skipPluginInstall, tempFolder } from "./sandbox.ts";
import { Director, type Script } from "./script.ts";

export const hostVersion: 1 | 2 = process.env.SQUAD_HOST === "2" ? 2 : 1;

export interface WorkspaceOptions {
  /** Defaults to `SQUAD_HOST`. */
  host?: 1 | 2;
  files?: Record<string, string | Buffer>;
  /** Whether to commit the files to a new repository. Defaults to true. */
  git?: boolean;
  /** The host is opened in this folder of the tree. */
  subfolder?: string;
  /** Runs after the commit, before the host first sees the folder. */
  prepare?: (dir: string, workspace: Workspace) => unknown;
  /** Written as `.squad.json`. */
  settings?: object | string;
  /** Merged over the opencode config. */
  config?: object | ((modelUrl: string) => object);
  /** Defaults to this checkout; false gives a bare host. */
  plugin?: PluginEntry | false;
  env?: Record<string, string>;
  latencyMs?: number;
  script?: Script;
}

export const hostOf = ({ host = hostVersion }: WorkspaceOptions): Host => (host === 2 ? opencode2 : opencode1);

/** All that a host needs before it starts: a project folder, a home, and a scripted model. */
export class Workspace {
  host: Host;
  /** The top of the tree. */
  readonly root = tempFolder("project");
  /** The folder that the host is opened in. Paths are relative to it. */
  readonly dir: string;
  script: Script;
  /** What actors and the human's handlers threw. */
  readonly errors: unknown[] = [];
  protected readonly sandbox: Sandbox;
  protected readonly director: Director;
  #model!: Awaited<ReturnType<typeof startModel>>;
  #reject!: (error: unknown) => void;
  readonly #failed = new Promise<never>((_, reject) => {
    this.#reject = reject;
  });

  constructor(
    private readonly options: WorkspaceOptions,
    protected readonly sharedSandbox?: Sandbox,
  ) {
    this.host = hostOf(options);
    this.dir = join(this.root, options.subfolder ?? "");
    this.script = options.script ?? {};
    this.sandbox = sharedSandbox ?? createSandbox(options.env);
    this.director = new Director(
      () => this.script,
      () => this.host,
      this.fail,
    );
    this.#failed.catch(() => {});
  }

  async open(): Promise<this> {
    const { files = {}, git = true, settings, config, plugin, prepare, latencyMs } = this.options;
    this.#model = await startModel((request) => this.director.respond(request), latencyMs);
    mkdirSync(this.dir, { recursive: true });
    for (const [path, content] of Object.entries(files)) this.write(join(this.root, path), content);
    if (settings) this.write(".squad.json", typeof settings === "string" ? settings : JSON.stringify(settings));
    if (git) {
      this.git("-C", this.root, "init", "--quiet", "--initial-branch=main", "--template=");
      this.git("add", "--all");
      // Hosts know a project by its first commit, so two equal ones would share their approvals.
      this.git("commit", "--quiet", "--allow-empty", "-m", "Start", "-m", this.root);
    }
    // A shared host can tell its projects' configs apart only by a file in each folder.
    const configFile = this.sharedSandbox ? join(this.dir, "opencode.json") : join(this.home, "scripted.json");
    if (!this.sharedSandbox) this.env.OPENCODE_CONFIG = configFile;
    const overrides = typeof config === "function" ? config(this.modelUrl) : config;
    this.write(configFile, hostConfig(this.modelUrl, plugin, overrides));
    await prepare?.(this.dir, this);
    this.#hideHostFiles();
    return this;
  }

  #hideHostFiles(): void {
    for (const folder of [this.root, this.dir]) {
      if (existsSync(join(folder, ".opencode"))) skipPluginInstall(join(folder, ".opencode"));
    }
    if (!existsSync(join(this.root, ".git", "HEAD"))) return;
    const hidden = ["**/.opencode/package-lock.json", ...(this.sharedSandbox ? ["opencode.json"] : [])];
    mkdirSync(join(this.root, ".git", "info"), { recursive: true });
    appendFileSync(join(this.root, ".git", "info", "exclude"), `${hidden.join("\n")}\n`);
  }

  get home() {
    return this.sandbox.home;
  }

  get env() {
    return this.sandbox.env;
  }

  get modelUrl() {
    return this.#model.url;
  }

  get requests() {
    return this.#model.requests;
  }

  read = (path: string): string => readFileSync(resolve(this.dir, path), "utf8");

  exists = (path: string): boolean => existsSync(resolve(this.dir, path));

  write = (path: string, content: string | Buffer): void => {
    mkdirSync(dirname(resolve(this.dir, path)), { recursive: true });
    writeFileSync(resolve(this.dir, path), content);
  };

  git = (...args: string[]): string =>
    execFileSync("git", args, { cwd: this.dir, env: this.env, encoding: "utf8", stdio: "pipe" }).trimEnd();

  /** The host's log. A shared host's has the lines of other projects too. */
  log(): string {
    const folder = join(this.home, ".local", "share", "opencode", "log");
    const files = existsSync(folder) ? readdirSync(folder).sort() : [];
    return files.map((file) => this.read(join(folder, file))).join("");
  }

  /** How to start the TUI here, or with `["run", …]` a headless run. */
  command(args: string[] = []): Command {
    const at = args[0] === "run" ? 1 : 0;
    return {
      binary: this.host.binary(),
      args: args.toSpliced(at, 0, ...this.host.standalone),
      cwd: this.dir,
      env: { ...this.env, PWD: this.dir },
    };
  }

  protected fail = (error: unknown): void => {
    this.errors.push(error);
    this.#reject(error);
  };

  /** Ends a wait as soon as an actor has thrown. It may be left unawaited, as for a turn that the test cuts off. */
  guard = <T>(work: Promise<T>): Promise<T> => {
    const guarded = Promise.race([this.#failed, work]);
    guarded.catch(() => {});
    return guarded;
  };

  async close(): Promise<void> {
    this.#model?.close();
    removeFolder(this.root);
    if (!this.sharedSandbox) this.sandbox.remove();
  }
}
