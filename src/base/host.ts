/** The words that the squad and a host's adapter share. Tools and permissions go by opencode 1's names. */

export interface Model {
  /** `provider/model` */
  id: string;
  variant?: string;
}

/** The last rule that matches wins. */
export interface Rule {
  permission: string;
  pattern: string;
  action: "allow" | "ask" | "deny";
}

/** What the user has configured for one agent, without anything that the squad adds. */
export interface UserConfig {
  /** Their rules for every agent. */
  shared: Rule[];
  /** Their rules for this one. */
  own: Rule[];
  model?: Model;
  disabled?: boolean;
  /** The names of the project's own skills. */
  skills?: string[];
}

export interface SessionInfo {
  parent?: string;
  agent?: string;
  title: string;
  /** The directory that the session works in, as a real path. */
  folder: string;
  /** False in a headless run, and in a client that shows no questions. A host may learn that only from a first question that nobody could answer. */
  canAsk: boolean;
}

export interface Reply {
  text: string;
  /** `busy` is a rate limit or an overload that the host has given up on, and `length` a reply cut at the output limit. */
  error?: { kind: "provider" | "busy" | "overflow" | "length" | "aborted"; message: string };
}

/** A picture or a file that comes with a message. */
export interface Attachment {
  name: string;
  mime: string;
  /** In base64. */
  data: string;
  /** Where it was read from, if it is a file. */
  path?: string;
}

/** What a host runs an agent's commands with. */
export interface Shell {
  program: string;
  env: NodeJS.ProcessEnv;
}

export interface TranscriptMessage {
  /** The id of the message that it is part of. */
  message: string;
  /** A `notice` was put in by the squad or the host, and a `summary` by a compaction. */
  from: "user" | "assistant" | "tool" | "notice" | "summary";
  /** Of a tool call, its result. */
  text: string;
  /** Of a tool call: its name, with the path or command. */
  title?: string;
}

/** The space for a question's text, in lines and characters. */
export interface Room {
  rows: number;
  columns: number;
}

export interface Host {
  userConfig(agent: string): UserConfig;
  smallModel(): string | undefined;
  session(id: string): Promise<SessionInfo | undefined>;
  /** Starts the host in a workspace's folder, if it has not yet. False if the squad did not load there: then no child may be made in it. */
  enterFolder(folder: string): Promise<boolean>;
  /** Stops its sessions and frees what the host holds for it. They are out of reach until it is entered again. */
  leaveFolder(folder: string): Promise<void>;
  /** The child keeps its parent session's denials, and gets `rules` too, none of which allows anything. */
  createSession(child: {
    parent: string;
    title: string;
    agent: string;
    model?: Model;
    rules: Rule[];
    folder?: string;
  }): Promise<string>;
  /** Resolves when the turn has ended, however it ended. */
  prompt(turn: { session: string; agent: string; model?: Model; text: string }): Promise<Reply>;
  /** The same for a turn that the host is about to begin by itself, for a delegation. */
  follow(session: string): Promise<Reply>;
  /** Ends the turn of a pending `prompt` before its next model call, which then resolves without an error. */
  endTurn(session: string): void;
  /** Ends the session's turn and closes its open prompts. */
  abort(session: string): Promise<void>;
  transcript(session: string, lastMessages?: number): Promise<TranscriptMessage[]>;
  /** Closes the session's open question, which has been answered elsewhere, so that its turn goes on. */
  closeQuestion(session: string): Promise<void>;
  /** Rejects a permission prompt for the user, and tells the model why. */
  rejectPrompt(session: string, id: string, why: string): Promise<void>;
  /** For a command in `cwd`, on behalf of the user's conversation. */
  shell(session: string, cwd: string): Promise<Shell>;
  /** The kinds of input that a model takes, such as `image` and `pdf`, if the host knows the model. */
  inputsOf(model: Model): Promise<string[] | undefined>;
  /** Shows the user a text in an idle conversation, and calls no model. */
  show(session: string, text: string): Promise<void>;
  /** Known only where the dialog cannot scroll. */
  room(options: number, areDescribed: boolean): Room | undefined;
  log(message: string, details?: Record<string, unknown>): void;
  /** Tells the user, outside the conversation, where the host can. What they must hear also goes to the inbox. */
  toast(message: string, tone?: "info" | "warning" | "error"): void;
}

/** A tool call, before or after it runs. */
export interface Call {
  id: string;
  session: string;
  agent: string;
  tool: string;
  /** The permission that governs the tool: `edit` for all that write files, else mostly its name. */
  permission: string;
  /** Absolute paths that it reads, searches or writes, move targets included. */
  paths: string[];
  /** Whether it reads or writes only part of a file. */
  partial?: boolean;
  shell?: { command: string; cwd: string; background?: boolean };
  delegation?: { role: string; resume?: string; picksModel?: boolean; background?: boolean };
  /** Whether a `question` call carries questions of the model's own. */
  hasQuestions?: boolean;
  /** What a rule's pattern is matched against for any other tool: a skill's name, a URL. */
  subject?: string;
}

export interface Question {
  header: string;
  question: string;
  options: { label: string; description: string }[];
}

/** A provider may report no `tokens` for a good answer, and charge for a call that `failed`. */
export type HostEvent = { session: string } & (
  | { type: "model_called"; agent: string; model: string; tokens: number; usd: number; failed?: boolean }
  | { type: "active" }
  /** The transcript has grown in mid-turn, as by a tool call that has begun. */
  | { type: "stored" }
  | { type: "written"; message: string; text: string; files: Attachment[] }
  /** A message is gone for good, as when the user writes on after /undo. Ids rise with time. */
  | { type: "withdrawn"; message: string; andLater?: boolean }
  | { type: "retrying"; waitMs: number; message: string }
  /** `unseen` names a permission whose prompt the user's client will not show. */
  | { type: "asked"; id: string; unseen?: string }
  /** `rejected` names a permission that the user has just refused. */
  | { type: "answered"; id: string; rejected?: string }
  | { type: "compacted" }
  /** The host's /undo or /redo has put files back. It may also come when none has changed. */
  | { type: "reverted" }
  /** `stopped` means that the turn was cut off, as by Esc. */
  | { type: "idle"; error?: string; stopped?: boolean }
);
