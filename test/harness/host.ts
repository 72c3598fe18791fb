export type ToolArgs = Record<string, unknown>;
export type PermissionReply = "once" | "always" | "reject";

export interface SessionOptions {
  agent?: string;
  /** `provider/model`, or the bare id of a scripted model. */
  model?: string;
  variant?: string;
}

export interface Extras {
  mention?: string;
  /** `data` is in base64. One with a `path` is sent as a link to that file. */
  files?: { name: string; mime: string; data: string; path?: string }[];
}

export const urlOf = ({ mime, data, path }: NonNullable<Extras["files"]>[number]) =>
  path ? `file://${path}` : `data:${mime};base64,${data}`;

export interface Speaker {
  agent: string;
  model?: { providerID: string; id: string };
  variant?: string;
}

export interface Question {
  session: string;
  header: string;
  question: string;
  options: string[];
  /** Picks the option of that label, or else types the text. */
  answer(text: string): Promise<void>;
  dismiss(): Promise<void>;
}

/** The questions of one `question` call, which the host takes answers to all at once. */
export interface Form {
  id: string;
  session: string;
  questions: Pick<Question, "header" | "question" | "options">[];
  submit(answers: string[]): Promise<void>;
  dismiss(): Promise<void>;
}

export interface Permission {
  id: string;
  session: string;
  permission: string;
  patterns: string[];
  reply(reply: PermissionReply): Promise<void>;
}

/** One project folder on a running host. */
export interface Api {
  agents(): Promise<{ name: string; mode: string; model?: string }[]>;
  /** The groups of the model picker. */
  providers(): Promise<{ id: string; name: string }[]>;
  create(speaker: Speaker): Promise<string>;
  say(session: string, text: string, extras?: Extras): Promise<string>;
  command(session: string, name: string, args: string): Promise<void>;
  abort(session: string): Promise<void>;
  compact(session: string): Promise<void>;
  undo(session: string): Promise<void>;
  redo(session: string): Promise<void>;
  busySessions(): Promise<string[]>;
  children(session: string): Promise<{ id: string; title: string }[]>;
  transcript(session: string): Promise<string>;
  metadata(session: string): Promise<Record<string, unknown>>;
  forms(): Promise<Form[]>;
  permissions(): Promise<Permission[]>;
  reload(): Promise<void>;
  dispose(): Promise<void>;
}

export type Http = <T = void>(method: string, path: string, body?: object) => Promise<T>;

/** What the harness needs to know of a host event: someone is asked something in a folder, or a session's turn is over. */
export type HostEvent = { type: "asked"; dir?: string } | { type: "idle"; session: string };

/** Translates between opencode 1's tools, which scripts are written in, and the host's. */
export interface Dialect {
  toolName(hostName: string): string;
  toolCall(tool: string, args: ToolArgs): { name: string; args: ToolArgs };
  /** A result as the script sees it. */
  toolResult(sent: string): string;
}

/** All that differs between the two hosts. */
export interface Host extends Dialect {
  version: 1 | 2;
  binary(): string;
  /** Flags that keep the TUI and `run` from leaving a service behind. */
  standalone: string[];
  eventPath: string;
  readEvent(data: unknown): HostEvent | undefined;
  /** The folders that are loaded, where the host lists them. */
  folders(http: Http): Promise<string[]>;
  api(http: Http, dir: string): Api;
}
