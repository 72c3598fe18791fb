import { createHash } from "node:crypto";
import { join } from "node:path";
import { readJson, writeJson } from "../base/files.ts";
import { listOf } from "../base/text.ts";
import { readVersion } from "../edits/version.ts";
import { keepDisplaced } from "../store/boards-folder.ts";
import type { JobFile } from "../store/job-file.ts";
import { installedFile, jobPath } from "../store/paths.ts";
import type { Change } from "../workflow/events.ts";
import { commitOf, everChangingFiles, hasOneReview, isStage, type Piece, workspaceNumberOf } from "../workflow/job.ts";
import { holdsWorkspace } from "../workflow/next.ts";
import { importTrail } from "./import-edits.ts";
import { InPlace } from "./in-place.ts";
import { Repository } from "./repository.ts";
import { hasDependencies, isManifest } from "./setup.ts";
import { Copy, type Workspace } from "./workspace.ts";

/** One job's commits and workspaces, as its journal names them. */
export class JobWork {
  readonly repository: Repository;
  private readonly copies: Copy[] = [];

  constructor(readonly file: JobFile) {
    this.repository = new Repository(file.dirs, file.id);
  }

  workspace(number: number): Workspace {
    const { inPlace, base } = this.file.job;
    if (inPlace && base) return new InPlace(this.repository, base.commit);
    this.copies[number] ??= new Copy(this.repository, number);
    return this.copies[number];
  }

  commitOf(piece: Piece = this.file.job.acceptance): string {
    const commit = commitOf(this.file.job, piece);
    if (!commit)
      throw new Error(`Job ${this.file.id} has no workspace: a job gets one when it goes on from its signed design.`);
    return commit;
  }

  /** Brings a workspace to a commit, and makes it first if need be. */
  async open(number: number, commit: string, signal?: AbortSignal): Promise<Workspace> {
    const { dirs, id } = this.file;
    const workspace = this.workspace(number);
    const hadDependencies = workspace.exists() && hasDependencies(workspace.dir, workspace.root);
    const { leftOut, keptPatch } = await workspace.open(commit, signal);
    const hasThem = hasDependencies(workspace.dir, workspace.root);
    const record = installedFile(dirs, id, number);
    // Dependencies that were copied are taken to fit the manifests beside the originals.
    if (!readJson(record) || (hasThem && !hadDependencies))
      writeJson(record, hasThem ? [await this.manifestsIn(dirs.root, commit)] : []);
    if (leftOut.length > 0)
      this.tell(`Too large to copy, so the job works without: ${listOf(leftOut, 8)}. .worktreeinclude overrides that.`);
    if (keptPatch)
      this.tell(
        `Changes in the workspace that conflict with later work, or that came during a check which was killed, are only in ${keptPatch}`,
      );
    return workspace;
  }

  openFor(piece: Piece, signal?: AbortSignal): Promise<Workspace> {
    return this.open(workspaceNumberOf(piece), this.commitOf(piece), signal);
  }

  /** Puts a line before the human at the next decision, once in the job's life. */
  tell(text: string): void {
    const isTold = this.file.entries.some((entry) => entry.type === "notice_added" && entry.text === text);
    if (!isTold) this.file.append({ type: "notice_added", text });
  }

  /** A hash of the manifests of a commit, as they are in a folder. */
  async manifestsIn(root: string, commit: string): Promise<string> {
    const hash = createHash("sha256");
    for (const path of (await this.repository.blobs(commit)).keys())
      if (isManifest(path)) hash.update(`${path} ${readVersion(join(root, path), true)?.id}\n`);
    return hash.digest("hex");
  }

  async paths(change: Change): Promise<string[]> {
    return change.before === change.after ? [] : (await this.repository.files(change)).map(({ path }) => path);
  }

  /** What the user has changed in a piece's workspace since its latest commit. */
  async editsByHand(piece: Piece): Promise<{ change: Change; paths: string[] } | undefined> {
    const workspace = this.workspace(workspaceNumberOf(piece));
    if (workspace.inPlace || !workspace.exists() || !this.file.job.base) return undefined;
    const change = { before: this.commitOf(piece), after: await (await this.openFor(piece)).peek() };
    const paths = await this.paths(change);
    return paths.length > 0 ? { change, paths } : undefined;
  }

  /** Makes those edits part of the piece, which is then checked again. */
  async takeIn(piece: Piece, workspace: Workspace, late?: true): Promise<void> {
    await workspace.commit("Edits made by hand", async (commit) => {
      const byHand = (await this.paths({ before: this.commitOf(piece), after: commit })).slice(0, 200);
      if (byHand.length > 0) this.file.append({ type: "work_saved", piece: piece.id, commit, byHand, late });
    });
  }

  /** A signature or a merge is of one commit, so what the user has edited since goes through the checks first. */
  async takeInLateEdits(piece: Piece): Promise<boolean> {
    const edits = await this.editsByHand(piece);
    const changing = everChangingFiles(this.file.job);
    if (!edits || edits.paths.every((path) => changing.includes(path))) return false;
    await this.takeIn(piece, await this.openFor(piece), true);
    return true;
  }

  /** Takes out of a workspace what has changed since this commit, and says where it is kept. */
  async keepAside(workspace: Workspace, commit: string): Promise<void> {
    if (workspace.inPlace || !workspace.exists()) return;
    if (await this.keepAsPatch({ before: commit, after: await workspace.peek() })) await workspace.reset(commit);
  }

  async keepAsPatch(change: Change): Promise<boolean> {
    const paths = await this.paths(change);
    if (paths.length === 0) return false;
    const kept = keepDisplaced(this.file.dirs, `${this.file.id}.patch`, await this.repository.patch(change, true));
    this.tell(`Later changes in the workspace (${listOf(paths, 8)}) were not signed, and are only in ${kept}`);
    return true;
  }

  /** Before a piece gives up its workspace. Ignored files that changed after its checks are the user's doing. */
  async keepLeftovers(piece: Piece): Promise<void> {
    const existing = this.workspace(workspaceNumberOf(piece));
    if (existing.inPlace || !existing.exists() || !this.file.job.base) return;
    const workspace = await this.openFor(piece);
    await this.keepAside(workspace, this.commitOf(piece));
    for (const path of isStage(piece) ? [] : await workspace.changedIgnored()) {
      const content = piece.changes?.ignored?.includes(path)
        ? undefined
        : readVersion(join(workspace.root, path), true)?.content;
      if (content)
        this.tell(
          `git ignores ${path}, so the workspace's version is only in ${keepDisplaced(this.file.dirs, path, content)}`,
        );
    }
  }

  /** What a piece answers for: a stage for its own work, a final review for all of the job's. */
  changeOf(piece: Piece): Change {
    const { job } = this.file;
    const from = isStage(piece) && !hasOneReview(job) ? piece.from : undefined;
    const after = this.commitOf(piece);
    return { before: from ?? job.base?.commit ?? after, after };
  }

  /**
   * The part of a change that came after the user last decided on the piece, and what they typed then. An escalation
   * shows no work, so it does not count. `paths` are the job's files: the user's own commits are no news to them.
   */
  async sinceSeen(
    { id, changes }: Piece,
    whole: Change,
  ): Promise<{ change: Change; paths: Set<string>; asked?: string } | undefined> {
    const last = this.file.job.decisions.findLast(({ piece, kind }) => piece === id && kind !== "escalation");
    if (!last?.commit || !(await this.repository.has(last.commit))) return undefined;
    // With those measured before, since the job may have put a file back as it was.
    const paths = [...(await this.paths(whole)), ...(changes?.files ?? []), ...(changes?.sinceSeen?.files ?? [])];
    return { change: { ...whole, before: last.commit }, paths: new Set(paths), asked: last.text };
  }

  /** The small change that the job took over, or all that a job of format 1 has done. */
  async importBegun(): Promise<Change | undefined> {
    const { job, dirs, id } = this.file;
    return job.begun ?? importTrail(this.repository, jobPath(dirs, id, "trail"));
  }

  /** The merged stages with those under way, bar any that conflict with the rest. */
  async soFar(): Promise<{ change?: Change; leftOut: string[] }> {
    const { base, stages, inPlace, acceptance, beforeMove } = this.file.job;
    if (!base) return { change: await this.importBegun(), leftOut: [] };
    if (acceptance.conflicts.length > 0) return { change: beforeMove, leftOut: [] };
    let after = this.commitOf();
    const leftOut: string[] = [];
    for (const { id, from, commit, conflicts } of inPlace ? [] : stages.filter(holdsWorkspace)) {
      if (!from || !commit) continue;
      const merged = await this.repository.merge({ base: from, ours: after, theirs: commit }, `Unfinished stage ${id}`);
      if (merged.conflicts.length + conflicts.length > 0) leftOut.push(id);
      else after = merged.commit;
    }
    return { change: { before: base.commit, after }, leftOut };
  }

  /** What the job has put into the user's folder, even if that has been undone since. */
  async applied(): Promise<Change | undefined> {
    const { applied, base, inPlace } = this.file.job;
    return applied ?? (inPlace || !base ? (await this.soFar()).change : undefined);
  }
}
