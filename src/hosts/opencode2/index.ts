import { join } from "node:path";
import * as z from "zod";
import { AGENT_VARIABLE } from "../../base/place.ts";
import { messageOf } from "../../base/text.ts";
import { readMarkdown } from "../../config/roles/markdown.ts";
import { SKILL } from "../../config/roles/permissions.ts";
import { Plugin } from "../../plugin/plugin.ts";
import { Agents } from "./agents.ts";
import { Calls } from "./calls.ts";
import type { Context, Registration } from "./context.ts";
import { Conversation } from "./conversation.ts";
import { Events } from "./events.ts";
import { OpenCode2 } from "./host.ts";
import { LastWord } from "./last-word.ts";
import type { Stop } from "./once.ts";
import { Providers } from "./providers.ts";
import { addTools, trimTools } from "./tools.ts";

async function addSkill(ctx: Context, packageRoot: string): Promise<Registration> {
  const path = join(packageRoot, "skills", SKILL, "SKILL.md");
  const { front, body } = readMarkdown(path, z.looseObject({ description: z.string() }));
  const skill = { id: SKILL, name: SKILL, description: front.description, path, content: body };
  return ctx.skill.transform((editor) => editor.add(skill as unknown as Parameters<typeof editor.add>[0]));
}

/** The plugin as opencode 2 loads it, once for each project of its process. */
export async function setup(packageRoot: string, ctx: Context): Promise<Stop> {
  const { directory } = ctx.location;
  const host = new OpenCode2(ctx);
  const plugin = new Plugin(packageRoot, directory, ctx.options, host);
  const agents = new Agents(plugin, host);
  const providers = new Providers(plugin.crew.settings);
  const lastWord = new LastWord(ctx, plugin, agents, providers);
  const calls = new Calls(ctx, plugin, host);
  const events = new Events(directory, plugin, host, calls);
  const conversation = new Conversation(ctx, plugin, host, events);
  const closing = new AbortController();
  const report = (error: unknown): void => host.log(messageOf(error));
  // A setup that throws is dropped whole, with its guards.
  const noteFault = (error: unknown): [] => {
    plugin.faults.push(messageOf(error));
    return [];
  };
  host.endQuestion = (session) => calls.endQuestion(session);

  const listen = async (): Promise<void> => {
    for await (const event of ctx.event.subscribe({ signal: closing.signal })) {
      if (event.type === "plugin.updated" && event.location?.directory === directory) lastWord.take().catch(report);
      events.take(event);
    }
  };
  listen().catch((error) => closing.signal.aborted || report(error));

  const registrations = await Promise.all([
    ctx.agent.transform((editor) => agents.declare(editor)),
    ctx.tool.transform((editor) => addTools(editor, ctx, plugin, host.terminal, closing.signal)),
    ctx.command.transform((editor) => {
      for (const file of plugin.commands) {
        const { name, description } = file;
        editor.add({
          name,
          description,
          execute: ({ sessionID, prompt }) => conversation.command(sessionID, file, prompt.text),
        });
      }
    }),
    host.terminal.listen(ctx).catch(noteFault),
    addSkill(ctx, packageRoot).catch(noteFault),
    providers.declare(ctx).catch(noteFault),
    ctx.session.hook("prompt", (event) =>
      lastWord
        .taken()
        .then(() => conversation.prompt(event))
        .catch(report),
    ),
    ctx.session.hook("context", (event) =>
      lastWord
        .taken()
        .then(() => conversation.beforeModel(event))
        .catch(report),
    ),
    ...(["context", "compaction", "generate"] as const).map((request) =>
      ctx.session.hook(request, (event) => plugin.crew.role(event.agent) && trimTools(event)),
    ),
    ctx.tool.hook("execute.before", (event) => lastWord.taken().then(() => calls.before(event))),
    ctx.tool.hook("execute.after", (event) => calls.after(event).catch(report)),
    ctx.permission.hook("evaluate", (event) => calls.evaluate(event)),
    ctx.shell.hook("create.before", ({ command, env }) => {
      if (calls.isAgents(command)) env[AGENT_VARIABLE] = "1";
    }),
  ]);

  return async () => {
    closing.abort();
    await plugin.close();
    await calls.close();
    await Promise.allSettled([...registrations.flat(), lastWord].map((one) => one.dispose()));
  };
}
