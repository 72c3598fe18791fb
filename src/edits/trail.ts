import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { appendRecord, readBytes, readRecords, remove, writeWhole } from "../base/files.ts";
import { git, gitBytes, PLAIN_DIFF } from "../base/git.ts";
import type { Place } from "../base/place.ts";
import { createGitDir, privateGitDir } from "./snapshot.ts";
import { blobHeader, blobId, isBlobId, sameVersion, type Version } from "./version.ts";

export interface Edit {
  path: string;
  before: Version | null;
  after: Version | null;
}

export const isKept = ({ before, after }: Edit): boolean =>
  [before, after].every((version) => !version || isBlobId(version.id));

/** What one job, or one turn's small change, has itself done to the files, with their contents as git objects. */
export class Trail {
  private readonly log: string;

  constructor(
    private readonly place: Place,
    readonly folder: string,
  ) {
    this.log = join(folder, "edits.jsonl");
  }

  private objectFile(id: string): string {
    return join(this.folder, "objects", id.slice(0, 2), id.slice(2));
  }

  keep(content: Buffer, mode: string, id = blobId(content)): Version {
    const file = this.objectFile(id);
    if (!existsSync(file)) writeWhole(file, deflateSync(Buffer.concat([blobHeader(content), content]), { level: 1 }));
    return { id, mode };
  }

  contentOf(version: Version | null): Buffer | undefined {
    const packed = version && isBlobId(version.id) ? readBytes(this.objectFile(version.id)) : undefined;
    const bytes = packed && inflateSync(packed);
    return bytes?.subarray(bytes.indexOf(0) + 1);
  }

  add(path: string, piece: string, ...versions: [Version | null, Version | null]): void {
    const [before, after] = versions.map((version) =>
      version?.content
        ? this.keep(version.content, version.mode, version.id)
        : version && { ...version, id: `#${version.id}` },
    );
    appendRecord(this.log, { path, piece, before, after });
  }

  /** Every path that it has touched, also where it came back to what it was. */
  paths(): Set<string> {
    return new Set(readRecords<Edit>(this.log).map(({ path }) => path));
  }

  /** For each path, the runs of edits that nobody else came between. Most paths have one. */
  runs(piece?: string): Map<string, Edit[]> {
    const byPath = new Map<string, Edit[]>();
    for (const edit of readRecords<Edit & { piece: string }>(this.log)) {
      if (piece !== undefined && edit.piece !== piece) continue;
      const runs = byPath.get(edit.path) ?? [];
      const last = runs.at(-1);
      if (last && sameVersion(last.after, edit.before)) last.after = edit.after;
      else runs.push(edit);
      byPath.set(edit.path, runs);
    }
    for (const [path, runs] of byPath) {
      const real = runs.filter((run) => !sameVersion(run.before, run.after));
      if (real.length > 0) byPath.set(path, real);
      else byPath.delete(path);
    }
    return byPath;
  }

  async patch(edits: Edit[]): Promise<string> {
    return (await this.compare(edits)).toString();
  }

  /** For `git apply`: binary files are in it, and text keeps its encoding. */
  exactPatch(edits: Edit[]): Promise<Buffer> {
    return this.compare(edits, "--binary");
  }

  /** git compares two trees that hold only these files, so the size of the project does not matter. */
  private async compare(edits: Edit[], ...options: string[]): Promise<Buffer> {
    const kept = edits.filter(isKept);
    const unkept = edits
      .filter((edit) => !isKept(edit))
      .map(({ path }) => `# ${path} changed; its contents are not recorded\n`);
    if (kept.length === 0) return Buffer.from(unkept.join(""));
    createGitDir(this.place);
    const env = { GIT_DIR: privateGitDir(this.place), GIT_OBJECT_DIRECTORY: join(this.folder, "objects") };
    const cwd = this.place.state;
    const treeOf = async (side: "before" | "after"): Promise<string> => {
      const own = { cwd, env: { ...env, GIT_INDEX_FILE: join(this.folder, randomUUID()) } };
      const input = kept.map(({ path, [side]: version }) =>
        version ? `${version.mode} ${version.id}\t${path}\0` : "",
      );
      try {
        await git(["update-index", "--add", "-z", "--index-info"], { ...own, input: input.join("") });
        return (await git(["write-tree"], own)).trim();
      } finally {
        remove(own.env.GIT_INDEX_FILE);
      }
    };
    const trees = await Promise.all([treeOf("before"), treeOf("after")]);
    const patch = await gitBytes(["diff-tree", "-p", "-M", ...PLAIN_DIFF, ...options, ...trees], { cwd, env });
    return Buffer.concat([Buffer.from(unkept.join("")), patch]);
  }

  /** Hands everything to a trail that is still empty. */
  moveTo(other: Trail): void {
    if (!existsSync(this.log)) return;
    mkdirSync(dirname(other.folder), { recursive: true });
    renameSync(this.folder, other.folder);
  }
}
