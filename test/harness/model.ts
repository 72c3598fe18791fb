import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";

export interface ChatMessage {
  role: "system" | "developer" | "user" | "assistant" | "tool";
  content?: string | { text?: string }[] | null;
  tool_call_id?: string;
}

export interface ChatBody {
  model: string;
  messages: ChatMessage[];
  tools?: { function: { name: string; description: string; parameters: object } }[];
  [option: string]: unknown;
}

export interface ModelRequest {
  kind: "chat" | "title" | "compaction";
  role: string;
  session: string;
  model: string;
  headers: IncomingHttpHeaders;
  body: ChatBody;
  time: number;
}

export interface Usage {
  input: number;
  output: number;
}

export type Reply =
  | { text?: string; calls?: { id: string; name: string; args: object }[]; usage: Usage; finish?: string }
  | { status: number; body: string | object; waitMs?: number };

/** Answers one chat request. */
export type Responder = (request: ModelRequest) => Promise<Reply>;

// These cost nothing, so that a test can work out a price from its script alone.
const HOUSEKEEPING: Record<"title" | "compaction", Reply> = {
  title: { text: "Scripted session", usage: { input: 0, output: 0 } },
  // opencode 2 asks again unless the summary has a heading of its template.
  compaction: { text: "## Objective\n- Scripted summary.", usage: { input: 0, output: 0 } },
};

export function textOf({ content }: ChatMessage): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : (content ?? "");
}

export const systemOf = ({ messages }: ChatBody) =>
  messages
    .filter(({ role }) => role === "system" || role === "developer")
    .map(textOf)
    .join("\n");

function describe(headers: IncomingHttpHeaders, body: ChatBody): ModelRequest {
  const system = systemOf(body);
  const last = body.messages.slice(-1).map(textOf).join();
  const isTitle = /^You (are a title generator|name conversations)/m.test(system);
  const isCompaction = /anchored summary|<\/conversation>|Return only the structured summary/.test(last);
  return {
    kind: isTitle ? "title" : isCompaction ? "compaction" : "chat",
    role: /^You are the (\S+) of a squad\./m.exec(system)?.[1] ?? "build",
    session: String(headers["x-opencode-session-id"] ?? headers["x-session-id"]),
    model: body.model,
    headers,
    body,
    time: Date.now(),
  };
}

function send(response: ServerResponse, reply: Reply): void {
  if ("status" in reply) {
    const body = typeof reply.body === "string" ? { error: { message: reply.body } } : reply.body;
    // The header keeps the hosts' retries from backing off for seconds.
    response.writeHead(reply.status, { "content-type": "application/json", "retry-after-ms": reply.waitMs ?? 10 });
    response.end(JSON.stringify(body));
    return;
  }
  const { text, calls, usage, finish = calls ? "tool_calls" : "stop" } = reply;
  const toolCalls = calls?.map(({ id, name, args }, index) => ({
    index,
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  const chunks = [
    { choices: [{ index: 0, delta: { role: "assistant", content: text, tool_calls: toolCalls } }] },
    {
      choices: [{ index: 0, delta: {}, finish_reason: finish }],
      usage: { prompt_tokens: usage.input, completion_tokens: usage.output, total_tokens: usage.input + usage.output },
    },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end([...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"].map((data) => `data: ${data}\n\n`).join(""));
}

/** A chat completions endpoint on loopback that records every request. */
export async function startModel(respond: Responder, latencyMs = 0) {
  const requests: ModelRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const body = (await json(incoming).catch(() => undefined)) as ChatBody | undefined;
    if (!body?.messages) return send(response, { status: 404, body: "Only chat completions are scripted." });
    const request = describe(incoming.headers, body);
    requests.push(request);
    if (latencyMs) await delay(latencyMs);
    send(response, request.kind === "chat" ? await respond(request) : HOUSEKEEPING[request.kind]);
  });
  // Closing an idle connection just as the host reuses it would show as a provider failure.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
