import type { Sessions } from "../agents/sessions.ts";
import type { Host } from "../base/host.ts";
import { messageOf } from "../base/text.ts";
import type { JobFile } from "../store/job-file.ts";
import { phaseOf } from "../workflow/job.ts";
import { takeBase } from "../workspace/base.ts";
import { JobWork } from "../workspace/job-work.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { removeWorkspaces } from "./prune.ts";

interface InUse {
  /** The folders that the host has started in. */
  entered: Set<string>;
  /** By workspace: the last of the work on it that must not overlap. */
  queues: Map<number, Promise<unknown>>;
  ending: AbortController;
}

/** The workspaces that this host has at work: made ahead of time, entered, and given up. */
export class Workspaces {
  private readonly jobs = new Map<JobFile, InUse>();

  constructor(
    private readonly host: Pick<Host, "enterFolder" | "leaveFolder" | "log">,
    private readonly sessions: Pick<Sessions, "forget">,
    private readonly maxParallel: () => number,
  ) {}

  private of(file: JobFile): InUse {
    const inUse = this.jobs.get(file) ?? { entered: new Set(), queues: new Map(), ending: new AbortController() };
    this.jobs.set(file, inUse);
    return inUse;
  }

  /** Has `tidy` look after a job that may end before this host has worked on it. */
  watch(file: JobFile): void {
    this.of(file);
  }

  inTurn<T>(file: JobFile, number: number, work: () => Promise<T>): Promise<T> {
    const { queues } = this.of(file);
    const result = (queues.get(number) ?? Promise.resolve()).then(work);
    queues.set(number, Promise.allSettled([result]));
    return result;
  }

  /** Makes the first workspaces in the background, while the architect plans and the human reads. */
  prepare(file: JobFile, count: number): void {
    const { settings, base, inPlace } = file.job;
    if (base || inPlace || settings.inPlace || !settings.developer) return;
    const { queues, ending } = this.of(file);
    const work = new JobWork(file);
    for (let number = 0; number < Math.min(count, this.maxParallel()); number++) {
      if (queues.has(number)) continue;
      const earlier = queues.get(number - 1);
      this.inTurn(file, number, async () => {
        await earlier;
        ending.signal.throwIfAborted();
        if (work.workspace(number).exists()) return;
        const { commit } = file.job.base ?? (await takeBase(work.repository));
        // Not waited for: the host can start there while the next is copied.
        this.enter(file, await work.open(number, commit, ending.signal)).catch(() => {});
        // The step that needs it meets the same fault, and reports it.
      }).catch((error) => ending.signal.aborted || this.host.log(messageOf(error)));
    }
  }

  /** Waits for what `prepare` has begun. */
  prepared(file: JobFile, number: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const stop = (): void => reject(signal.reason);
      signal.addEventListener("abort", stop, { once: true });
      void this.inTurn(file, number, async () => resolve(signal.removeEventListener("abort", stop)));
    });
  }

  enter(file: JobFile, { dir }: Workspace): Promise<boolean> {
    this.of(file).entered.add(dir);
    return this.host.enterFolder(dir);
  }

  /** Gives up all workspaces of the jobs that have ended, and all but its own of a job whose stages are merged. */
  async tidy(): Promise<void> {
    for (const [file, inUse] of [...this.jobs]) {
      const { job } = file;
      if (!job.outcome && !job.inPlace && phaseOf(job) !== "acceptance") continue;
      const kept = job.outcome || job.inPlace ? undefined : new JobWork(file).workspace(0).dir;
      if (job.outcome) this.jobs.delete(file);
      inUse.ending.abort();
      await Promise.all(inUse.queues.values());
      const left = [...inUse.entered].filter((dir) => dir !== kept && inUse.entered.delete(dir));
      await Promise.allSettled(left.map((dir) => this.host.leaveFolder(dir).then(() => this.sessions.forget(dir))));
      if (!job.inPlace || job.outcome) await removeWorkspaces(file, kept ? 1 : 0);
    }
  }

  close(): void {
    for (const { ending } of this.jobs.values()) ending.abort();
  }
}
