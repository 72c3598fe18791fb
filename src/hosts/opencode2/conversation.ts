import type { SessionContext, SessionPrompt } from "@opencode/plugin/promise/session";
import { hideKeys } from "../../base/project-dirs.ts";
import { paragraphs } from "../../base/text.ts";
import type { CommandFile } from "../../plugin/commands/files.ts";
import { RELAY } from "../../plugin/commands/files.ts";
import type { Plugin } from "../../plugin/plugin.ts";
import type { Context } from "./context.ts";
import type { Events } from "./events.ts";
import type { OpenCode2 } from "./host.ts";
import { modelFrom } from "./names.ts";

/** Messages and commands. No request is rewritten: all that the model is told is stored first, so its cache holds. */
export class Conversation {
  constructor(
    private readonly ctx: Context,
    private readonly plugin: Plugin,
    private readonly host: OpenCode2,
    private readonly events: Events,
  ) {}

  async prompt({ sessionID, prompt }: SessionPrompt): Promise<void> {
    const { ctx, plugin } = this;
    this.events.sessions.add(sessionID);
    this.host.headless.delete(sessionID);
    this.host.shells.forget(sessionID);
    prompt.text = hideKeys(plugin.dirs, prompt.text);
    const { agent, model } = await ctx.session.get({ sessionID });
    // The host lists its default agent first.
    const speaker = agent ?? (await ctx.agent.list()).data[0]?.id ?? "build";
    const addition = await (await plugin.core()).turns.message(sessionID, speaker, model && modelFrom(model));
    if (addition) {
      const files = addition.files.map(({ name, mime, data }) => ({ name, uri: `data:${mime};base64,${data}` }));
      Object.assign(prompt, {
        text: paragraphs(prompt.text, addition.text),
        files: [...(prompt.files ?? []), ...files],
      });
    }
    await this.events.postNotices(sessionID);
  }

  async command(sessionID: string, file: CommandFile, args: string): Promise<void> {
    const answer = await (await this.plugin.core()).commands.begin(sessionID, file, args);
    if (answer)
      await this.host.post(sessionID, `[squad] The user looked at /${file.name}. It needs no answer.`, answer);
    else await this.ctx.session.prompt({ sessionID, text: `/${file.name} ${args}`.trim() });
  }

  /** Runs inside the turn, just before each model call. */
  async beforeModel({ sessionID, agent, model }: SessionContext): Promise<void> {
    if (this.host.ending.has(sessionID)) return this.host.abort(sessionID);
    const { turns } = await this.plugin.core();
    this.events.sessions.add(sessionID);
    const command = await turns.beforeModel(sessionID, { agent, model: modelFrom(model) });
    if (!command) return;
    let stopped = false;
    const stop = (): void => {
      stopped = true;
    };
    this.host.endings.once(sessionID, stop);
    const verdict = await command((now) => this.host.terminal.toast(now, "progress")).finally(() =>
      this.host.endings.off(sessionID, stop),
    );
    // This request is already built, so it is given up for one that holds the verdict.
    if (stopped) await this.host.post(sessionID, verdict, verdict);
    else await this.host.goOnWith(sessionID, paragraphs(verdict, RELAY), verdict);
  }
}
