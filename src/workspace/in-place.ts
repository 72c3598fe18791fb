import { readJson, remove, writeJson } from "../base/files.ts";
import { within } from "../edits/caches.ts";
import { treeOfFolder } from "./base.ts";
import { mergeByFile } from "./merge.ts";
import { mayInclude } from "./new-files.ts";
import type { Repository } from "./repository.ts";
import { listUserFiles } from "./user-files.ts";
import type { Workspace } from "./workspace.ts";

interface Notes {
  at: string;
  /** The folder when it was last looked at. */
  seen: string;
  /** The folder when the open window began. What has changed since counts as the job's. */
  since?: string;
  checking?: boolean;
  /** What was ignored then is the user's, even if the ignore rules change: undo would delete it. */
  ignored: string[];
  included: string[];
}

/** The user's own folder as the workspace. It only watches: nothing is written or reverted. */
export class InPlace implements Workspace {
  readonly root: string;
  readonly dir: string;
  readonly inPlace = true;

  /** `base` is the job's base, which tells the files that the job has changed. */
  constructor(
    private readonly repository: Repository,
    private readonly base: string,
  ) {
    this.root = repository.dirs.root;
    this.dir = repository.dirs.dir;
  }

  private get notes(): Notes | undefined {
    return readJson<Notes>(this.repository.notePath("in-place"));
  }

  private note(news: Partial<Notes>): void {
    if (this.notes) writeJson(this.repository.notePath("in-place"), { ...this.notes, ...news });
  }

  private async look(paths: string[], message?: string): Promise<string> {
    return this.repository.commit(await treeOfFolder(this.repository, paths), undefined, message);
  }

  async open(at: string): Promise<{ leftOut: string[] }> {
    const earlier = this.notes;
    if (earlier?.since && !earlier.checking) {
      this.note({ at, seen: (await this.take(earlier, "The folder")).seen });
      return { leftOut: [] };
    }
    const [{ files, ignored }, held] = await Promise.all([
      listUserFiles(this.repository, true),
      this.repository.entries(at),
    ]);
    const seen = await this.look([...files, ...held.keys()], "The folder");
    writeJson(this.repository.notePath("in-place"), { at, seen, since: seen, ignored, included: [] } satisfies Notes);
    return { leftOut: [] };
  }

  /** The commit that it is at, with what has changed in the window. */
  private async take(
    notes: Notes | undefined,
    message?: string,
    only?: Set<string>,
  ): Promise<{ at: string; seen: string }> {
    if (!notes) throw new Error(`The job has not been opened in ${this.root}. Go on with the job.`);
    const { repository } = this;
    const { at, since, ignored, included } = notes;
    if (!since) return { at, seen: notes.seen };
    const [{ files }, held] = await Promise.all([listUserFiles(repository), repository.entries(since)]);
    const isUsers = within(ignored);
    const seen = await this.look(
      [...held.keys(), ...[...files, ...included].filter((path) => !isUsers(path))],
      message,
    );
    const { entries } = await mergeByFile(repository, { before: since, after: seen }, at, "theirs");
    const taken = new Map([...entries].filter(([path]) => only?.has(path) ?? true));
    return { at: await repository.commit(await repository.tree(at, taken), at, message), seen };
  }

  async commit(message: string, save?: (commit: string) => unknown, only?: Set<string>): Promise<string> {
    const taken = await this.take(this.notes, message, only);
    await save?.(taken.at);
    this.note({ ...taken, since: undefined, checking: false });
    return taken.at;
  }

  async commitCheckChanges(message: string): Promise<{ commit: string; dropped: string[] }> {
    const files = await this.repository.files({ before: this.base, after: this.notes?.at ?? this.base });
    const own = files.filter(({ after }) => after).map(({ path }) => path);
    return { commit: await this.commit(message, undefined, new Set(own)), dropped: [] };
  }

  async peek(): Promise<string> {
    return (await this.take(this.notes)).at;
  }

  beginChecks(): void {
    this.note({ since: this.notes?.seen, checking: true });
  }

  include(paths: string[]): void {
    this.note({ included: [...new Set([...(this.notes?.included ?? []), ...paths.filter(mayInclude)])] });
  }

  close(): void {
    this.note({ since: undefined, checking: false });
  }

  async reset(at: string): Promise<void> {
    this.note({ at, since: undefined, checking: false });
  }

  async changedIgnored(): Promise<string[]> {
    return [];
  }

  exists(): boolean {
    return this.notes !== undefined;
  }

  async remove(): Promise<void> {
    remove(this.repository.notePath("in-place"));
  }
}
