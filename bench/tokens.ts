import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { type ChatBody, systemOf } from "../test/harness/model.ts";

export const tokensOf = (text: string) => encode(text).length;

/** What every request pays before the conversation: the system prompt and the tool definitions, in o200k tokens. */
export const overheadOf = (body: ChatBody) => tokensOf(systemOf(body) + JSON.stringify(body.tools ?? []));

export const inputOf = ({ tools, messages }: ChatBody) => tokensOf(JSON.stringify([tools, messages]));

/** Requests that do not begin, byte for byte, with the one before them in their session. */
export function cacheBreaks<T extends { session: string; body: ChatBody }>(requests: T[]): T[] {
  const previous = new Map<string, string>();
  return requests.filter(({ session, body }) => {
    const text = JSON.stringify([body.tools, ...body.messages]).slice(0, -1);
    const broken = !text.startsWith(previous.get(session) ?? "");
    previous.set(session, text);
    return broken;
  });
}
