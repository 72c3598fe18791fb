import { join } from "node:path";
import { keyOf } from "../../src/base/text.ts";
import type { Host, HostEvent, SessionOptions } from "./host.ts";
import { type Handlers, Human } from "./human.ts";
import { start } from "./processes.ts";
import { createSandbox, type Sandbox } from "./sandbox.ts";
import { type Server, serve } from "./server.ts";
import { type Connection, type Session, sessionOn, speakerFor } from "./session.ts";
import { until } from "./until.ts";
import { hostOf, Workspace, type WorkspaceOptions } from "./workspace.ts";

export interface ProjectOptions extends WorkspaceOptions, Handlers {
  /** A process and a home for this project alone. Implied by `env`, and by an `opencode.json` among the files. */
  ownHost?: boolean;
  /** With false, a home of its own and no server: for `run`, and for commands that start a host themselves. */
  serve?: boolean;
}

/** The fake host of `test/fake/` stands in for the real ones. It has no process, and so no home of its own. */
export const isFake = process.env.SQUAD_HOST === "fake";

// Starting and warming up a host costs far more than a test, so projects share one until this process ends.
const sharedHosts = new Map<Host, { sandbox: Sandbox; server: Promise<Server> }>();

function sharedHost(host: Host) {
  let shared = sharedHosts.get(host);
  if (!shared) {
    const sandbox = createSandbox();
    shared = {
      sandbox,
      server: isFake ? import("../fake/server.ts").then(({ serveFake }) => serveFake(sandbox)) : serve(host, sandbox),
    };
    sharedHosts.set(host, shared);
  }
  return shared;
}

/** Lets a script end by itself. Tests need not call it. */
export async function stopSharedHosts(): Promise<void> {
  for (const { server } of sharedHosts.values()) await (await server).kill();
  sharedHosts.clear();
}

/** A workspace that is open in `opencode serve`, with the user's side played through the host's API. */
export class Project extends Workspace implements Handlers {
  onQuestion: Handlers["onQuestion"];
  onPermission: Handlers["onPermission"];
  readonly #human = new Human(this, this.fail);
  readonly questions = this.#human.questions;
  readonly permissions = this.#human.permissions;
  #server!: Server;
  #looking: Promise<unknown> = Promise.resolve();
  readonly #cleanUps: (() => unknown)[] = [];

  readonly #serves: boolean;

  constructor(options: ProjectOptions) {
    const hasConfig = Object.keys(options.files ?? {}).some((path) => /(^|\/)opencode\.jsonc?$/.test(path));
    const hasOwnHome = options.ownHost || options.env || hasConfig || options.serve === false;
    super(options, hasOwnHome ? undefined : sharedHost(hostOf(options)).sandbox);
    this.#serves = options.serve !== false;
    this.onQuestion = options.onQuestion;
    this.onPermission = options.onPermission;
  }

  override async open(): Promise<this> {
    await super.open();
    if (!this.#serves) return this;
    this.#server = this.sharedSandbox ? this.#watch(await sharedHost(this.host).server) : await this.#serve();
    return this;
  }

  async #serve(): Promise<Server> {
    if (isFake) throw new Error("This test needs a real host.");
    const server = await serve(this.host, this.sandbox);
    this.#cleanUps.push(server.kill);
    return this.#watch(server);
  }

  #watch(server: Server): Server {
    const listener = (event: HostEvent) => {
      if (event.type === "idle") return this.director.turnEnded(event.session);
      this.#looking = this.#looking
        .then(async () => {
          // On opencode 2, a prompt that a plugin has opened names no folder.
          const dirs = event.dir ? [event.dir] : await server.folders();
          for (const dir of [this.dir, ...dirs.filter((one) => this.#isWorkspace(one))])
            await this.#human.look(server.api(dir));
        })
        .catch((error) => error.status && this.fail(error));
    };
    server.listeners.add(listener);
    this.#cleanUps.push(() => server.listeners.delete(listener));
    return server;
  }

  /** Whether the folder is a job's copy of this project, and not of another on the same host. */
  #isWorkspace(dir: string): boolean {
    return [this.root, this.dir].some((top) => dir.includes(join(`-${keyOf(top)}`, "workspaces")));
  }

  #connect(server: () => Server) {
    const connection: Connection = (call) => this.guard(call(server().api(this.dir)));
    const attach = (id: string): Session => sessionOn(connection, id);
    return {
      attach,
      session: async (options: SessionOptions = {}) =>
        attach(await connection((api) => api.create(speakerFor(options)))),
      agents: () => connection((api) => api.agents()),
      providers: () => connection((api) => api.providers()),
    };
  }

  readonly #main = this.#connect(() => this.#server);
  readonly session = this.#main.session;
  readonly attach = this.#main.attach;
  readonly agents = this.#main.agents;
  readonly providers = this.#main.providers;

  /** Makes the host load the project and its plugins anew. */
  reload = () => this.#server.api(this.dir).reload();

  /** Makes the host load another folder, as a client does that looks at a session there. */
  load = (dir: string) => this.#server.api(dir).agents();

  /** A raw call to the host's own API, for what only one host has. */
  http = <T>(method: string, path: string, body?: object) => this.#server.http(this.dir)<T>(method, path, body);

  /** The oldest question that no handler has answered and no earlier call has returned. */
  nextQuestion = () => this.#next(this.#human.open.questions, "a question");

  nextPermission = () => this.#next(this.#human.open.permissions, "a permission request");

  #next<T>(open: T[], what: string) {
    return this.guard(until(() => open.shift(), what));
  }

  /** `opencode run` in the project folder, with the same home. */
  async run(args: string[]): Promise<{ stdout: string; stderr: string; code: number | null }> {
    const { output, ended, kill } = start(this.command(["run", ...args]));
    this.#cleanUps.push(kill);
    const code = await this.guard(ended);
    return { ...output, code };
  }

  /** Ends the host and all that it started, as a power cut would, or the host alone. */
  async kill({ children = true } = {}): Promise<void> {
    if (this.sharedSandbox) throw new Error("Other tests share this host. Open the project with ownHost: true.");
    await this.#server.kill({ children });
    this.director.turnEnded();
  }

  /** With `host`, the other opencode takes its place, in the same home and folder. */
  async restart({ host = this.host.version } = {}): Promise<void> {
    await this.kill();
    // opencode 1 does not start on a database that opencode 2 has made.
    if (host < this.host.version) this.env.XDG_DATA_HOME += "-1";
    this.host = hostOf({ host });
    this.#server = await this.#serve();
  }

  /** Another process on the same home and folder, like a second terminal. */
  async secondHost() {
    const server = await this.#serve();
    return { ...this.#connect(() => server), kill: server.kill };
  }

  override log(): string {
    return super.log() + (this.#server?.output.stderr ?? "");
  }

  override async close(): Promise<void> {
    try {
      for (const cleanUp of this.#cleanUps.splice(0).reverse()) await cleanUp();
      if (this.sharedSandbox && this.#server) await this.#leaveSharedHost();
    } finally {
      await super.close();
    }
  }

  async #leaveSharedHost(): Promise<void> {
    // A look that came after the disposal would load the project again.
    await this.#looking;
    // The project goes first, so that no job enters a workspace again. opencode 1 takes its workspaces along.
    await this.#unload(this.dir);
    for (const dir of await this.#server.folders()) if (this.#isWorkspace(dir)) await this.#unload(dir);
  }

  async #unload(dir: string): Promise<void> {
    const api = this.#server.api(dir);
    await until(async () => {
      const busy = await api.busySessions();
      await Promise.all(busy.map(api.abort));
      return busy.length === 0;
    }, "the project's sessions to stop");
    await api.dispose();
  }
}
