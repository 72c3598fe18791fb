import { type Folder, hideKeys, type ProjectDirs } from "../base/project-dirs.ts";
import { messageOf, paragraphs } from "../base/text.ts";
import { markOf } from "../edits/running.ts";
import { environmentFor } from "../workspace/environment.ts";

export interface Result {
  succeeded: boolean;
  output: string;
  /** Of a question. */
  answer?: string;
  /** Of a delegation: the session that it ran in. */
  child?: string;
}

/** Returns what the model is told instead of the output, if anything. */
export type Finish = (result: Result) => Promise<unknown> | unknown;

/** What the squad does around one kind of call. */
export interface Tracking {
  /** Of a delegation: the role that it goes to. */
  delegate?: string;
  /** Of a shell: begins its record and its watch. */
  start?(): Promise<Finish>;
  /** Of an edit or a command: the file that has changed since it was let through. */
  overtaken?(): string | undefined;
  finish?: Finish;
}

const FAILED: Result = { succeeded: false, output: "" };

/** A call that the guard has let through. All later hooks are its methods, so none can come before the guard. */
export class OpenCall {
  isOpen = true;
  private finish?: Finish;

  constructor(
    private readonly dirs: ProjectDirs,
    readonly session: string,
    readonly tracking: Tracking,
    private readonly onEnd: () => void,
    private readonly copy?: Folder,
  ) {
    this.finish = tracking.finish;
  }

  /** Once a command runs, what changes may be its own doing. */
  overtaken(): string | undefined {
    return this.isOpen && !(this.tracking.start && this.finish) ? this.tracking.overtaken?.() : undefined;
  }

  /** To be called as late as the host allows, so that what the user saves while a prompt is open stays theirs. */
  async shellStarts(): Promise<void> {
    if (!this.isOpen || !this.tracking.start || this.finish) return;
    this.finish = await this.tracking.start();
    // The turn was cut off meanwhile, and nothing else would end the watch.
    if (!this.isOpen) await this.shellWaits();
  }

  /** Takes back `shellStarts`, for a command that turns out to wait for the user's permission. */
  async shellWaits(): Promise<void> {
    await this.takeFinish()?.(FAILED);
  }

  /** The variables to override in its shell, so that none leads from a job's copy into the user's folder. */
  environment(env: NodeJS.ProcessEnv): Record<string, string> {
    return { ...markOf(this.session), ...(this.copy && environmentFor(this.dirs.root, this.copy.root, env)) };
  }

  /** For a command that runs on after its call and its turn. Call the returned function when it has ended. */
  detach(): () => Promise<unknown> {
    const finish = this.takeFinish();
    return async () => finish?.(FAILED);
  }

  /** Returns the output for the model. Safe to call twice. */
  async end(result: Result = FAILED): Promise<string> {
    if (this.isOpen) this.onEnd();
    this.isOpen = false;
    let { output } = result;
    try {
      const told = await this.takeFinish()?.(result);
      if (typeof told === "string") output = told;
    } catch (error) {
      output = paragraphs(output, `[squad] This could not be recorded: ${messageOf(error)}\nNext: tell the user`);
    }
    return hideKeys(this.dirs, output);
  }

  private takeFinish(): Finish | undefined {
    const { finish } = this;
    this.finish = undefined;
    return finish;
  }
}
