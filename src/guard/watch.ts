/** Notices what a command did to the protected files, and makes it count for nothing. */
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { isInside, listFolder, readText, realPath, relativePath, remove, statOf, withFolder } from "../base/files.ts";
import { clearAbandoned, holderOf, tryLock } from "../base/lock.ts";
import type { Folder, ProjectDirs } from "../base/project-dirs.ts";
import { distrust, trustedText } from "../store/distrust.ts";
import { statePath } from "../store/paths.ts";
import type { Protected } from "./protected.ts";

export type Watched = "settings" | "config";

/** It is a lock's note, so that the next host can finish the watch of one that was killed. */
interface Watching {
  project: string;
  copy?: Folder;
  watched: Watched[];
  /** By path: what it held, and what the squad went by. */
  files: Record<string, { text?: string; trusted?: string }>;
}

interface Tampered {
  /** In a job's workspace, where every change is the job's. */
  putBack: string[];
  /** The user's own, which they may have saved themselves. */
  distrusted: string[];
}

const textOf = (file: string): string | undefined => (statOf(realPath(file))?.isFile() ? readText(file) : undefined);

const stateOf = (file: string): Watching["files"][string] => {
  const text = textOf(file);
  return { text, trusted: text === undefined && statOf(file) ? undefined : trustedText(file) };
};

export class Watch {
  private readonly active = new Set<Watching>();

  constructor(
    private readonly dirs: ProjectDirs,
    private readonly guarded: Protected,
  ) {}

  private filesOf(watched: Watched[], copy?: Folder): string[] {
    const list = (guarded: Protected): string[] =>
      watched.flatMap((group) => (group === "settings" ? guarded.squadFiles() : guarded.configFiles()));
    const inCopy = copy ? list(this.guarded.in(copy)).filter((file) => isInside(copy.root, file)) : [];
    return [...list(this.guarded), ...inCopy];
  }

  /** Call the returned function when the command has ended. `documents` are the open jobs' signed pages. */
  begin(watched: Watched[], documents: string[], copy?: Folder): () => Tampered {
    const files = Object.fromEntries(
      [...this.filesOf(watched, copy), ...documents].map((file) => [file, stateOf(file)]),
    );
    const watching = { project: this.dirs.dir, copy: copy && { root: copy.root, dir: copy.dir }, watched, files };
    const release = tryLock(statePath(this.dirs, "watch", randomUUID()), watching);
    this.active.add(watching);
    return () => {
      this.active.delete(watching);
      try {
        const unwatched = (["settings", "config"] as const).filter((group) => !watched.includes(group));
        this.accept(this.filesOf(unwatched, copy));
        return this.inspect(watching);
      } finally {
        release?.();
      }
    };
  }

  /** Takes these files as they now are, after a change that was allowed while other commands still run. */
  accept(files: string[]): void {
    for (const watching of this.active) {
      const watchedNow = new Set(this.filesOf(watching.watched, watching.copy));
      for (const file of files)
        if (file in watching.files || watchedNow.has(file)) watching.files[file] = stateOf(file);
    }
  }

  private inspect({ files, watched, copy }: Watching): Tampered {
    const found: Tampered = { putBack: [], distrusted: [] };
    for (const file of new Set([...Object.keys(files), ...this.filesOf(watched, copy)])) {
      const { text, trusted } = files[file] ?? {};
      if (textOf(file) === text) continue;
      if (copy && isInside(copy.root, file)) {
        remove(file);
        if (text !== undefined) withFolder(file, () => writeFileSync(file, text));
        found.putBack.push(relativePath(copy.dir, file));
      } else {
        distrust(file, trusted);
        found.distrusted.push(file);
      }
      this.accept([file]);
    }
    return found;
  }

  /** Finishes the watches of hosts that were killed during a command. */
  recover(): void {
    for (const name of listFolder(statePath(this.dirs, "watch"))) {
      const lock = statePath(this.dirs, "watch", name);
      const { note, alive } = holderOf<Watching>(lock) ?? {};
      if (alive || (note?.project && note.project !== this.dirs.dir)) continue;
      if (note?.project) this.inspect({ ...note, copy: note.copy && statOf(note.copy.root) ? note.copy : undefined });
      clearAbandoned(lock);
    }
  }
}
