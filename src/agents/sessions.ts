import type { Call, Host, HostEvent, Model, SessionInfo } from "../base/host.ts";
import type { Folder } from "../base/project-dirs.ts";
import type { Stall } from "../workflow/events.ts";

/** The job, workspace and submission tool of a child session that the plugin runs. */
export interface Duty {
  /** Set where it is part of a job. */
  job?: string;
  /** The job's copy of the project, if it works in one. */
  copy?: Folder;
  /** Each returns what puts the call's changes into the file history, once it has ended. */
  record?: { edit(call: Call): () => void; command(call: Call): Promise<() => Promise<void>> };
  /** The tool that hands in the work, and what takes it. It answers with a refusal, or with nothing. */
  submission?: { tool: string; submit(input: never): string | undefined };
  submitted?: boolean;
}

/** One turn of a conversation. Each message begins a new one, so nothing in it is ever cleared. */
export interface Turn {
  toolCalls: number;
  /** Files changed by small changes. */
  files: Set<string>;
  outgrewSmallChange?: boolean;
}

/** What this process knows of a session. Nothing here needs to outlive a restart. */
export class Session {
  agent?: string;
  model?: Model;
  turn: Turn = { toolCalls: 0, files: new Set() };
  /** Set by `Children.run` while the plugin runs it as a child. */
  child?: { readonly duty: Duty; readonly maxCalls: number };
  /** Set by `runTurn` for the length of one of a child's turns. */
  turnWatcher?: { hear(event: HostEvent): void; stop(stall: Stall): void };
  /** Set while it leads a job's steps. */
  run?: { stopSpending(): void; showWait(text?: string): void };
  createdHere = false;
  private readonly prompts = new Set<string>();
  private ending?: AbortController;
  private haltReason?: string;

  constructor(
    readonly id: string,
    readonly info: SessionInfo,
    readonly parent?: Session,
  ) {}

  /** The conversation that the user is in. */
  get root(): Session {
    return this.parent?.root ?? this;
  }

  /** Fires when the current turn ends, as it does on Esc. */
  get turnEnded(): AbortSignal {
    this.ending ??= new AbortController();
    return this.ending.signal;
  }

  /** Whether a question or a permission prompt of its waits for the user. */
  get isAsking(): boolean {
    return this.prompts.size > 0;
  }

  /** Why no more tools may run until the user has spoken. */
  get halted(): string | undefined {
    return this.haltReason;
  }

  /** Refuses its tool calls with this reason until its next turn. */
  halt(reason: string): void {
    this.haltReason = reason;
  }

  hear(event: HostEvent): void {
    if (event.type === "asked") this.prompts.add(event.id);
    if (event.type === "answered") this.prompts.delete(event.id);
    this.turnWatcher?.hear(event);
    if (event.type !== "idle") return;
    this.prompts.clear();
    this.ending?.abort();
    this.ending = undefined;
  }

  beginTurn(): void {
    this.turn = { toolCalls: 0, files: new Set() };
    this.haltReason = undefined;
  }
}

export class Sessions {
  private readonly known = new Map<string, Promise<Session>>();

  constructor(private readonly host: Host) {}

  get(id: string): Promise<Session> {
    const session = this.known.get(id) ?? this.load(id);
    this.known.set(id, session);
    return session;
  }

  /** For the children of a workspace that is gone. */
  async forget(folder: string): Promise<void> {
    for (const [id, session] of this.known)
      if ((await session.catch(() => undefined))?.info.folder === folder) this.known.delete(id);
  }

  private async load(id: string): Promise<Session> {
    const info = await this.host.session(id).catch(() => undefined);
    if (info) return new Session(id, info, info.parent ? await this.get(info.parent) : undefined);
    this.known.delete(id);
    throw new Error(`opencode does not know the session ${id}.`);
  }
}
