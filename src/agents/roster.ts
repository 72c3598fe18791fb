import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { listFolder, readJson, statOf, writeJson } from "../base/files.ts";
import { holderOf, type Release, tryLock } from "../base/lock.ts";
import { createStateFolder, type ProjectDirs } from "../base/project-dirs.ts";
import { keyOf } from "../base/text.ts";
import { statePath } from "../store/paths.ts";
import { hideSecretsIn } from "../store/secrets.ts";
import type { Spend } from "../workflow/events.ts";
import type { Session } from "./sessions.ts";

export type Usage = Omit<Spend, "role" | "model">;
export type AgentState = "queued" | "running" | "idle" | "finished" | "failed" | "stopped" | "interrupted";

export interface IntentStep {
  text: string;
  status: "pending" | "active" | "done" | "dropped";
}

/** One agent's session, as other processes and later starts see it. */
export interface Row {
  session: string;
  root: string;
  /** Who started it. The host files every teammate under the root, so only this tells the tree. */
  parent?: string;
  kind: "lead" | "assignment" | "task" | "teammate";
  /** A teammate's handle. */
  name?: string;
  /** The agent that spawned it, whose rules it keeps. */
  spawnedBy?: string;
  role: string;
  title: string;
  model?: string;
  state: AgentState;
  /** Why it failed. */
  reason?: string;
  /** A question or a permission prompt of its own is open. */
  asking?: boolean;
  stoppedByUser?: boolean;
  /** The process that runs it. */
  runBy: string;
  startedAt: string;
  usage: Usage;
  lastMessage?: string;
  /** Its report has been posted to its parent. */
  reported?: boolean;
  intent?: IntentStep[];
  /** The time of the user's last message that it was given. */
  heardUpToMs?: number;
  /** The pictures and documents that it was given, by the kind of input that they are. */
  media?: string[];
}

export const NO_USAGE: Usage = { calls: 0, tokens: 0, usd: 0, unpricedCalls: 0 };

export const sumUsage = (usages: Usage[]): Usage =>
  usages.reduce(
    (sum, usage) => ({
      calls: sum.calls + usage.calls,
      tokens: sum.tokens + usage.tokens,
      usd: sum.usd + usage.usd,
      unpricedCalls: sum.unpricedCalls + usage.unpricedCalls,
    }),
    NO_USAGE,
  );

export const isLive = ({ state }: Row): boolean => state === "running" || state === "queued";

export const descendantsOf = (rows: Row[], session: string): Row[] =>
  rows.filter((row) => row.parent === session).flatMap((row) => [row, ...descendantsOf(rows, row.session)]);

/** Some file systems keep times no finer than this, so a younger time may hide a second write. */
const SETTLED_MS = 2000;

const FREE_TEXT = new Set(["title", "lastMessage", "reason", "text"]);

export class Roster {
  private readonly id = randomUUID();
  private readonly folder: string;
  private readonly settled = new Map<string, { changedAtMs: number; rows: Row[] }>();
  private presence?: Release;

  constructor(private readonly dirs: ProjectDirs) {
    this.folder = statePath(dirs, "agents");
  }

  private presenceFile(id: string): string {
    return statePath(this.dirs, "hosts", id);
  }

  private asOfNow(row: Row): Row {
    if (!isLive(row) || row.runBy === this.id || holderOf(this.presenceFile(row.runBy))?.alive) return row;
    return { ...row, state: row.kind === "lead" ? "idle" : "interrupted", intent: undefined };
  }

  private fileOf(root: string, session: string): string {
    return join(this.folder, keyOf(root), `${keyOf(session)}.json`);
  }

  row(root: string, session: string): Row | undefined {
    const row = readJson<Row>(this.fileOf(root, session));
    return row && this.asOfNow(row);
  }

  /** Each save renames a file into the folder, so the folder's time tells whether any row has changed. */
  private stored(folder: string): Row[] {
    const changedAtMs = statOf(folder)?.ctimeMs;
    if (changedAtMs === undefined) return [];
    const known = this.settled.get(folder);
    if (known?.changedAtMs === changedAtMs) return known.rows;
    const isSettled = Date.now() - changedAtMs > SETTLED_MS;
    const rows = listFolder(folder).flatMap(
      (name) => (name.endsWith(".json") && readJson<Row>(join(folder, name))) || [],
    );
    if (isSettled) this.settled.set(folder, { changedAtMs, rows });
    return rows;
  }

  /** Of one conversation or of all, oldest first. An agent whose process has died reads as interrupted. */
  rows(root?: string): Row[] {
    return (root ? [keyOf(root)] : listFolder(this.folder))
      .flatMap((folder) => this.stored(join(this.folder, folder)))
      .map((row) => this.asOfNow(row))
      .sort((a, b) => (a.startedAt < b.startedAt ? -1 : 1));
  }

  /** The teammates above a session, and itself if it is one, nearest first. */
  lineage(root: string, session?: string): Row[] {
    const row = session && session !== root ? this.row(root, session) : undefined;
    return row?.kind === "teammate" ? [row, ...this.lineage(root, row.parent)] : [];
  }

  update(session: Session, change: Partial<Row>): Row {
    const { id, root, info } = session;
    return this.save({
      session: id,
      root: root.id,
      parent: info.parent,
      kind: info.parent ? "task" : "lead",
      role: session.agent ?? info.agent ?? "",
      title: info.title,
      state: "running",
      startedAt: new Date().toISOString(),
      usage: NO_USAGE,
      ...this.row(root.id, id),
      ...(change.state === "running" && { reason: undefined, stoppedByUser: undefined }),
      ...change,
      asking: session.isAsking || undefined,
      runBy: this.id,
    });
  }

  save(row: Row): Row {
    createStateFolder(this.dirs);
    this.presence ??= tryLock(this.presenceFile(this.id));
    writeJson(this.fileOf(row.root, row.session), hideSecretsIn(this.dirs, row, FREE_TEXT));
    return row;
  }

  close(): void {
    this.presence?.();
  }
}
