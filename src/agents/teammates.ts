import { setTimeout as delay } from "node:timers/promises";
import { readText, remove, writeWhole } from "../base/files.ts";
import type { Host } from "../base/host.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { clip, keyOf, messageOf, oneLine, paragraphs } from "../base/text.ts";
import type { SquadConfig } from "../config/roles/squad-config.ts";
import { statePath } from "../store/paths.ts";
import { hideSecrets } from "../store/secrets.ts";
import type { Children, Ending, Work } from "./children.ts";
import type { Inbox, Notice } from "./inbox.ts";
import { descendantsOf, isLive, type Roster, type Row } from "./roster.ts";
import type { Session } from "./sessions.ts";
import type { Slots } from "./slots.ts";

const MAX_REPORT_CHARS = 12_000;
const POLL_MS = 100;

const stopFile = (dirs: ProjectDirs, session: string): string => statePath(dirs, "stop", keyOf(session));

/** Who asks for a stop. Its file holds this. */
type Stopper = "user" | "agent";

/** Asks whichever process runs a teammate to stop it, with all that it spawned. Returns those that were live. */
export function requestStop(dirs: ProjectDirs, roster: Roster, row: Row, by: Stopper): Row[] {
  const live = [row, ...descendantsOf(roster.rows(row.root), row.session)].filter(isLive);
  for (const { session } of live) writeWhole(stopFile(dirs, session), by);
  return live;
}

export const reportOf = ({ name, state, stoppedByUser, lastMessage }: Row): string =>
  paragraphs(
    stoppedByUser
      ? `[squad] Teammate "${name}" was stopped by the user. Do not start its work again unless they ask.`
      : `[squad] Teammate "${name}" ${state === "finished" || state === "failed" ? state : `was ${state}`}.`,
    lastMessage,
  );

interface Parts {
  dirs: ProjectDirs;
  host: Host;
  squadConfig: SquadConfig;
  roster: Roster;
  inbox: Inbox;
  children: Children;
  slots: Slots;
}

/** Named agents that work in the background and report by finishing. */
export class Teammates {
  private closing = false;
  private readonly reserved = new Set<string>();
  private readonly running = new Map<string, AbortController>();

  constructor(private readonly parts: Parts) {}

  /** Handles are unique within one conversation. */
  all(root: string): Row[] {
    return this.parts.roster.rows(root).filter((row) => row.kind === "teammate");
  }

  isTaken(root: string, name: string): boolean {
    return this.reserved.has(`${root} ${name}`) || this.all(root).some((row) => row.name === name);
  }

  async spawn(parent: Session, name: string, role: string, prompt: string): Promise<Session> {
    const { squadConfig, children, host } = this.parts;
    const key = `${parent.root.id} ${name}`;
    const models = squadConfig.role(role) ? squadConfig.models(role, parent.model) : [parent.model];
    const above = this.parts.roster.lineage(parent.root.id, parent.id);
    const spawnedBy = parent.agent ?? "";
    // The guard enforces what its spawners are denied, but only the host can ask what they would be asked.
    const asks = [...new Set([spawnedBy, ...above.flatMap((row) => row.spawnedBy ?? [])])]
      .flatMap((agent) => (agent === role ? [] : host.userConfig(agent).own))
      .filter(({ action }) => action === "ask");
    const without = ["squad_report", "squad_plan", "squad_verdict", "task", "todowrite"];
    if (above.length + 1 >= squadConfig.settings.teammates.max_depth) without.push("teammate");
    const title = `${name}: ${oneLine(hideSecrets(this.parts.dirs, prompt), 60)}`;
    this.reserved.add(key);
    const session = await children
      .create({
        parent,
        role,
        title,
        model: models[0],
        without,
        asks,
        row: { kind: "teammate", name, spawnedBy, state: "queued" },
      })
      .finally(() => this.reserved.delete(key));
    const heading = `You are the teammate "${name}", working in the background. Your last message is your report.`;
    this.start(session, {
      role,
      models,
      heading,
      text: paragraphs(prompt, heading),
      owed: ({ text }) => (text.trim() ? undefined : "Your last message was empty. Say what you did or found."),
      duty: {},
      limits: squadConfig.settings.limits,
    });
    return session;
  }

  /** The user has written to one that had ended. It is at work again: it can be stopped, and it reports. */
  follow(session: Session): void {
    const { dirs, squadConfig } = this.parts;
    if (this.running.has(session.id)) return;
    this.recover(session.root.id);
    remove(stopFile(dirs, session.id));
    this.start(session, {
      role: session.agent ?? "",
      models: [session.model],
      owed: () => undefined,
      duty: {},
      limits: squadConfig.settings.limits,
      stopsFirstTurn: true,
    });
  }

  private start(session: Session, work: Omit<Work, "signal">): void {
    const { host } = this.parts;
    this.work(session, work).catch((error) =>
      host.toast(`Teammate ${session.info.title}: ${messageOf(error)}`, "error"),
    );
  }

  private async work(session: Session, work: Omit<Work, "signal">): Promise<void> {
    const { dirs, slots, children, roster } = this.parts;
    const stop = new AbortController();
    const isFollowed = work.text === undefined;
    let stopper: Stopper | undefined;
    const stopIfAsked = (): void => {
      const asked = roster
        .lineage(session.root.id, session.id)
        .flatMap((row) => readText(stopFile(dirs, row.session)) ?? []);
      if (asked.length === 0) return;
      stopper ??= asked.includes("user") ? "user" : "agent";
      stop.abort();
    };
    const watch = setInterval(stopIfAsked, 250);
    this.running.set(session.id, stop);
    let ending: Ending;
    try {
      // A turn that the host has begun cannot queue.
      if (!isFollowed) await slots.take(session, stop.signal);
      stopIfAsked();
      ending = stop.signal.aborted
        ? { outcome: "stopped", text: "" }
        : await children.run(session, { ...work, signal: stop.signal });
    } catch (error) {
      ending = { outcome: "failed", text: messageOf(error) };
    }
    clearInterval(watch);
    stopIfAsked();
    this.running.delete(session.id);
    slots.give(session);
    const lastMessage = clip(paragraphs(ending.stall?.detail, ending.text.trim()), MAX_REPORT_CHARS);
    const row = roster.row(session.root.id, session.id);
    const state = this.closing && ending.outcome === "stopped" ? "interrupted" : ending.outcome;
    const reason = state === "failed" ? oneLine(ending.stall?.detail ?? ending.text, 400) : undefined;
    // Where nobody asked for the stop, it was Esc in its own session.
    const stoppedByUser = state === "stopped" && stopper !== "agent";
    if (row) this.report({ ...row, state, reason, stoppedByUser, lastMessage }, isFollowed);
    // What it spawned in its last moment was not among those asked.
    if (row && stopper) requestStop(dirs, roster, { ...row, state: "stopped" }, stopper);
    remove(stopFile(dirs, session.id));
  }

  /** The notice is posted before the row says so; `recover` closes the gap that a crash leaves. */
  private report(row: Row, isFollowed = false): void {
    const { roster, inbox, host } = this.parts;
    const to = roster.lineage(row.root, row.parent).find(isLive)?.session ?? row.root;
    const notice: Notice = { id: row.session, kind: "report", text: reportOf(row), dueAtMs: Date.now() };
    const earlier = inbox.list(to).find(({ id }) => id === notice.id);
    if (isFollowed) {
      const again = `[squad] The user wrote to teammate "${row.name}" at ${new Date().toISOString()}, so it went on.`;
      notice.text = paragraphs(!earlier?.handedOver && earlier?.text, again, notice.text);
    }
    if (isFollowed || !earlier) inbox.post(to, notice);
    roster.save({ ...row, reported: true });
    // Reports that it never got to read go up with its own.
    for (const unread of inbox.list(row.session)) {
      if (!unread.handedOver) inbox.post(to, unread);
      inbox.drop(row.session, unread.id);
    }
    host.toast(`Teammate ${row.name}: ${row.state}`);
  }

  /** Reports the teammates that died with their host. */
  recover(root: string): void {
    for (const row of this.all(root)) if (row.state === "interrupted" && !row.reported) this.report(row);
  }

  /** Resolves once they have ended, or after a few seconds if another process is slow to stop them. */
  async stop(row: Row): Promise<Row[]> {
    const { dirs, roster } = this.parts;
    const live = requestStop(dirs, roster, row, "agent");
    for (const { session } of live) this.running.get(session)?.abort();
    const stillLive = (): boolean => live.some(({ root, session }) => isLive(roster.row(root, session) ?? row));
    for (const deadline = Date.now() + 5000; stillLive() && Date.now() < deadline; ) await delay(POLL_MS / 4);
    return live.map((one) => roster.row(one.root, one.session) ?? one);
  }

  /** Waits until `ready`, without holding a slot, so that a parent cannot starve its own children. */
  async wait(waiter: Session, ready: () => boolean, timeoutMs: number, signal: AbortSignal): Promise<void> {
    const { slots } = this.parts;
    if (ready()) return;
    const held = slots.give(waiter);
    const active = (): void => waiter.turnWatcher?.hear({ type: "active", session: waiter.id });
    const alive = setInterval(active, POLL_MS);
    try {
      for (const deadline = Date.now() + timeoutMs; !ready() && !signal.aborted && Date.now() < deadline; )
        await delay(POLL_MS);
      if (held) await slots.take(waiter, signal, "first");
    } finally {
      clearInterval(alive);
    }
  }

  close(): void {
    this.closing = true;
    for (const stop of this.running.values()) stop.abort();
  }
}
