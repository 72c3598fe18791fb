import { randomUUID } from "node:crypto";
import type { Dialect, ToolArgs } from "./host.ts";
import {
  type ChatBody,
  type ChatMessage,
  type ModelRequest,
  type Reply,
  systemOf,
  textOf,
  type Usage,
} from "./model.ts";

/** The model's side of one turn. Tools and their arguments go by opencode 1's names on both hosts. */
export interface Agent {
  session: string;
  role: string;
  /** The directory that the session works in, as the model is told it. */
  dir: string;
  /** The latest user messages and notices. It changes when more arrive in the middle of the turn. */
  prompt: string;
  model: string;
  request: ChatBody;
  tools: string[];
  call(tool: string, args?: ToolArgs): Promise<string>;
  /** Makes several calls in one message. */
  calls(calls: [tool: string, args?: ToolArgs][]): Promise<string[]>;
  /** Answers with an HTTP error. If the host retries, the actor starts anew. */
  fail(status: number, body?: string | object, waitMs?: number): Promise<never>;
  /** Answers with a text that the output limit has cut. */
  runOut(): Promise<never>;
  /** Never answers, so the turn lasts until the host gives up on it. */
  hang(): Promise<never>;
  usage(usage: Partial<Usage>): void;
}

/** Plays one turn of a role, and returns its final text. */
// biome-ignore lint/suspicious/noConfusingVoidType: an actor need not return anything
export type Actor = (agent: Agent) => string | void | Promise<string | void>;
export type Script = Record<string, Actor>;

/** A request that the host is waiting to have answered. */
interface Exchange {
  request: ModelRequest;
  reply(reply: Reply): void;
}

/** An actor that is waiting for tool results. */
interface Waiting {
  callIds: string[];
  turnEnded: boolean;
  resume(exchange: Exchange, results: string[]): void;
}

// Where host events are late or absent (the TUI, `opencode run`), these results show that a turn was cut off.
const CUT_OFF =
  /^.{0,80}(Tool execution (was )?(aborted|interrupted)|user dismissed|user rejected permission|user declined)/i;

// What opencode 2 tells a child that was made for another folder.
const MOVED = /^The working directory has been changed to .*$/;

const never = () => new Promise<never>(() => {});

function latestPrompt(messages: ChatMessage[]): string {
  const end = messages.findLastIndex(({ role }) => role === "user") + 1;
  const start = messages.slice(0, end).findLastIndex(({ role }) => role === "assistant") + 1;
  return messages
    .slice(start, end)
    .filter(({ role }) => role === "user")
    .map(textOf)
    .filter((text) => !MOVED.test(text))
    .join("\n");
}

/** Turns the stateless requests of a host into one running actor for each session. */
export class Director {
  readonly #waiting = new Map<string, Waiting>();

  constructor(
    private readonly script: () => Script,
    private readonly dialect: () => Dialect,
    private readonly onError: (error: unknown) => void,
  ) {}

  respond(request: ModelRequest): Promise<Reply> {
    return new Promise((reply) => {
      const exchange = { request, reply };
      if (!this.#resume(exchange)) void this.#play(exchange);
    });
  }

  /** Without this, a prompt after an abort would look like a message sent in the middle of the turn. */
  turnEnded(session?: string): void {
    for (const [id, waiting] of this.#waiting) if (!session || id === session) waiting.turnEnded = true;
  }

  #resume(exchange: Exchange): boolean {
    const { session, body } = exchange.request;
    const waiting = this.#waiting.get(session);
    this.#waiting.delete(session);
    if (!waiting) return false;
    const news = body.messages.slice(body.messages.findLastIndex(({ role }) => role === "assistant") + 1);
    const results = waiting.callIds
      .flatMap((id) => news.filter((message) => message.tool_call_id === id).map(textOf))
      .map(this.dialect().toolResult);
    if (results.length < waiting.callIds.length) return false;
    const prompted = news.some(({ role }) => role === "user");
    // A turn that the squad ends once the work is handed in leaves no such trace, but its next brief does.
    const assigned = prompted && latestPrompt(body.messages).startsWith("Assignment:");
    if (assigned || (prompted && (waiting.turnEnded || results.some((result) => CUT_OFF.test(result))))) return false;
    waiting.resume(exchange, results);
    return true;
  }

  async #play(first: Exchange): Promise<void> {
    const { session, role } = first.request;
    const usage = { input: 1000, output: 100 };
    let exchange = first;
    const view = ({ request: { body } }: Exchange) => ({
      prompt: latestPrompt(body.messages),
      model: body.model,
      request: body,
      tools: (body.tools ?? []).map((tool) => this.dialect().toolName(tool.function.name)),
    });
    const agent: Agent = {
      session,
      role,
      dir: /Working directory: (.*)/.exec(systemOf(first.request.body))?.[1] ?? "",
      ...view(first),
      call: async (tool, args) => (await agent.calls([[tool, args]])).join(),
      calls: (wanted) =>
        new Promise((resolve) => {
          if (this.#waiting.has(session)) throw new Error("Await each call, or make several at once with calls().");
          const calls = wanted.map(([tool, args = {}]) => ({
            id: `call_${randomUUID().slice(0, 8)}`,
            ...this.dialect().toolCall(tool, args),
          }));
          this.#waiting.set(session, {
            callIds: calls.map(({ id }) => id),
            turnEnded: false,
            resume(next, results) {
              exchange = next;
              Object.assign(agent, view(next));
              resolve(results);
            },
          });
          exchange.reply({ calls, usage });
        }),
      fail(status, body = `Scripted failure ${status}`, waitMs?: number) {
        exchange.reply({ status, body, waitMs });
        return never();
      },
      runOut() {
        exchange.reply({ text: "Let me think this thr", usage, finish: "length" });
        return never();
      },
      hang: never,
      usage: (next) => void Object.assign(usage, next),
    };
    try {
      const actor = this.script()[role];
      if (!actor) throw new Error(`The script has no actor for the ${role}, who was told:\n${agent.prompt}`);
      const text = (await actor(agent)) ?? "Done.";
      exchange.reply({ text, usage });
    } catch (error) {
      this.onError(error);
      exchange.reply({ status: 400, body: `The scripted ${role} threw: ${error}` });
    }
  }
}
