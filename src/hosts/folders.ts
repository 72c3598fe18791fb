/** A host loads the plugin once more in each workspace. That instance is empty, and the project's instance fills it. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { ancestorsOf, isInside, realPath, relativePath } from "../base/files.ts";
import { type ProjectDirs, stateHome } from "../base/project-dirs.ts";

/** Two installs are two copies of this module, so they can meet only on the global object. */
export function sharedMap<Value>(name: string): Map<string, Value> {
  const shared = globalThis as Record<symbol, Map<string, Value> | undefined>;
  const key = Symbol.for(`opencode-squad.${name}`);
  shared[key] ??= new Map();
  return shared[key];
}

/** The home of the workspace that a folder lies in, by the layout of `workspaceRoot`. */
export function homeOf(folder: string): string | undefined {
  const states = realPath(stateHome());
  const [home] = /^[^/]+\/workspaces\/[^/]+\/\d+(?=\/copy\/)/.exec(relativePath(states, realPath(folder))) ?? [];
  return home && join(states, home);
}

/** The instructions that a host finds between the project and `top`, and that a copy of the project lacks. */
export const instructionsAbove = ({ root }: ProjectDirs, top: string): string[] =>
  ancestorsOf(dirname(root))
    .filter((folder) => isInside(top, folder))
    .map((folder) => join(folder, "AGENTS.md"))
    .filter(existsSync);

/** The workspaces that one project has entered. Folders go by their real paths, as in the hosts. */
export abstract class Folders {
  /** Kept after a workspace is left, since it is what keeps a late call from starting the host there again. */
  private readonly ofSession = new Map<string, string>();
  private readonly entered = new Set<string>();
  /** Shared, so that a project that is loaded anew waits until its last instance has left. */
  private readonly queues = sharedMap<Promise<unknown>>("queues");
  private closed = false;

  /** Also called for a folder that runs already. */
  protected abstract start(folder: string, home: string): Promise<boolean>;
  protected abstract stop(folder: string): Promise<void>;
  protected abstract isServed(folder: string): boolean;

  private inTurn<T>(folder: string, work: () => Promise<T>): Promise<T> {
    const turn = (this.queues.get(folder) ?? Promise.resolve()).then(work, work).finally(() => {
      if (this.queues.get(folder) === turn) this.queues.delete(folder);
    });
    this.queues.set(folder, turn);
    return turn;
  }

  async enter(given: string): Promise<boolean> {
    const folder = realPath(given);
    const home = homeOf(folder);
    // A job that works in place enters the user's own folder.
    if (!home) return true;
    return this.inTurn(folder, async () => {
      if (this.closed) return false;
      this.entered.add(folder);
      return this.start(folder, home);
    });
  }

  async leave(given: string): Promise<void> {
    const folder = realPath(given);
    await this.inTurn(folder, async () => this.entered.delete(folder) && this.stop(folder));
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled([...this.entered].map((folder) => this.leave(folder)));
  }

  note(session: string, folder: string): void {
    if (homeOf(folder)) this.ofSession.set(session, folder);
  }

  /** Nothing for a session in the user's folder. */
  of(session: string): string | undefined {
    return this.ofSession.get(session);
  }

  sessionsIn(folder: string): string[] {
    return [...this.ofSession].flatMap(([session, its]) => (its === folder ? session : []));
  }

  /** Without the squad, an agent there would run unguarded. */
  assertServed(folder: string | undefined): void {
    if (folder && homeOf(folder) && !(this.entered.has(folder) && this.isServed(folder)))
      throw new Error(`The squad does not run in the workspace ${folder}.`);
  }
}
