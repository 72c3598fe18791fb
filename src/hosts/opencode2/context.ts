/** The host's types, by the names that this adapter uses. */
import type { Plugin } from "@opencode/plugin";

export type Context = Plugin.Context;

export type Event = ReturnType<Context["event"]["subscribe"]> extends AsyncIterable<infer One> ? One : never;

export type Message = Awaited<ReturnType<Context["session"]["context"]>>[number];

export type Editor<Kind extends "agent" | "provider" | "tool"> = Parameters<
  Parameters<Context[Kind]["transform"]>[0]
>[0];

export interface Registration {
  dispose(): Promise<void>;
}
