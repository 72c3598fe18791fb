import type { Message, Part, ToolPart } from "@opencode-ai/sdk/v2";
import pLimit from "p-limit";
import { paragraphs } from "../../base/text.ts";
import { RELAY } from "../../plugin/commands/files.ts";
import type { Plugin } from "../../plugin/plugin.ts";
import { type Args, textOf } from "../calls.ts";
import type { Api } from "./api.ts";

/** Writes into stored messages. Only the newest is ever changed, before a provider has seen it, so its cache holds. */
export class Conversation {
  /** The header of the decision that each session has just been asked. */
  readonly decisions = new Map<string, string>();
  private readonly inOrder = pLimit(1);

  constructor(
    private readonly api: Api,
    private readonly plugin: Plugin,
  ) {}

  private store(part: Part): Promise<unknown> {
    return this.inOrder(() =>
      this.api("PATCH", `/session/${part.sessionID}/message/${part.messageID}/part/${part.id}`, part),
    );
  }

  /** Of a running call, the TUI shows the stored arguments and nothing else. With no `input`, they are put back. */
  showInput(part: ToolPart | undefined, input?: Args): Promise<unknown> {
    if (part?.state.status !== "running") return Promise.resolve();
    return this.store({ ...part, state: { ...part.state, input: input ?? part.state.input } }).catch(() => {});
  }

  /** No hook runs when a `task` fails, and its child may be going on with another model. */
  private async endFailedTask(part: ToolPart): Promise<void> {
    const { state } = part;
    if (state.status !== "error") return;
    const { calls } = await this.plugin.core();
    const { input, time, error, metadata = {} } = state;
    const child = textOf(metadata.sessionId);
    const output = await calls.after(part.sessionID, part.callID, { succeeded: false, output: error, child });
    if (output === error) return;
    part.state = { status: "completed", input, time, metadata, output, title: String(input.description) };
    await this.store(part);
  }

  /** Runs inside the turn, just before each model call. */
  async beforeModel(messages: { info: Message; parts: Part[] }[]): Promise<void> {
    const last = messages.at(-1);
    if (!last) return;
    const { turns } = await this.plugin.core();
    const session = last.info.sessionID;
    // The user may have written since.
    const calls = messages.findLast(({ info }) => info.role === "assistant")?.parts ?? [];
    for (const one of calls) if (one.type === "tool" && one.tool === "task") await this.endFailedTask(one);
    const command = await turns.beforeModel(session);
    const part = last.parts.findLast(({ type }) => type === (last.info.role === "user" ? "text" : "tool"));
    if (part?.type === "text") {
      const typed = part.text;
      const progress = (now: string): void => void this.store({ ...part, text: `${typed}\n\n${now}…` }).catch(() => {});
      const verdict = await command?.(progress);
      if (verdict) await this.store(Object.assign(part, { text: paragraphs(typed, verdict) }));
      const text = paragraphs(await turns.notices(session), verdict && RELAY);
      if (!text) return;
      const notice: Part = {
        type: "text",
        id: `${part.id}s${last.parts.length}`,
        sessionID: session,
        messageID: part.messageID,
        text,
        synthetic: true,
      };
      last.parts.push(notice);
      await this.store(notice);
    } else if (part?.type === "tool" && (part.state.status === "completed" || part.state.status === "error")) {
      const header = this.decisions.get(session);
      this.decisions.delete(session);
      // The history keeps the model's own arguments, which would show as an empty or a misleading question.
      if (header && part.tool === "question")
        part.state.input = { questions: [{ header, question: header, options: [] }] };
      const text = await turns.notices(session);
      if (!text && !header) return;
      // In front, since the last line of a squad tool's answer says what to do next.
      if (part.state.status === "completed") part.state.output = paragraphs(text, part.state.output);
      else part.state.error = paragraphs(text, part.state.error);
      await this.store(part);
    }
  }
}
