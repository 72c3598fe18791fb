import { readJson, writeJson } from "../base/files.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { keyOf } from "../base/text.ts";
import { statePath } from "../store/paths.ts";
import type { Head } from "./ledger.ts";

interface Bookmark {
  rev: number;
  change?: number;
  /** Where it stood before a read of only part of the file, which may not have shown what changed. */
  whole?: Bookmark;
  /** A later revision that the session's own commands made of this one. They may write over it. */
  own?: number;
}

/** The revision of each file that each session has last seen. */
export class Bookmarks {
  /** By session: what a tool's result has shown, and the model reads with its next call. */
  private readonly shown = new Map<string, (() => void)[]>();

  constructor(private readonly dirs: ProjectDirs) {}

  private file(session: string, path: string): string {
    return statePath(this.dirs, "bookmarks", keyOf(session), keyOf(path));
  }

  get(session: string, path: string): Bookmark | undefined {
    return readJson<Bookmark>(this.file(session, path));
  }

  /** `how` the session came to know it: all of the file, a part of it, or the change since its last bookmark. */
  set(
    session: string,
    path: string,
    { rev, change }: Pick<Head, "rev" | "change">,
    how: "whole" | "part" | "change",
  ): void {
    const old = this.get(session, path);
    if (old && (old.rev > rev || (old.rev === rev && (how !== "whole" || !old.whole)))) return;
    const whole = how === "whole" ? undefined : (old?.whole ?? (how === "part" ? old : undefined));
    writeJson(this.file(session, path), { rev, change, whole });
  }

  setOwn(session: string, path: string, own: number): void {
    writeJson(this.file(session, path), { rev: 0, ...this.get(session, path), own });
  }

  /** Not at once, since other calls of the same message were written without having seen it. */
  setOnceRead(...bookmark: Parameters<Bookmarks["set"]>): void {
    const [session] = bookmark;
    this.shown.set(session, [...(this.shown.get(session) ?? []), () => this.set(...bookmark)]);
  }

  modelReads(session: string): void {
    for (const set of this.shown.get(session) ?? []) set();
    this.shown.delete(session);
  }
}
