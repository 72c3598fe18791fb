import { join } from "node:path";
import * as z from "zod";
import { isInside } from "../../base/files.ts";
import { messageOf } from "../../base/text.ts";
import { readMarkdown } from "../../config/roles/markdown.ts";
import { SKILL } from "../../config/roles/permissions.ts";
import { Plugin } from "../../plugin/plugin.ts";
import { olderHostWarning } from "../versions.ts";
import { Agents } from "./agents.ts";
import { Calls } from "./calls.ts";
import type { Context, Registration } from "./context.ts";
import { Conversation } from "./conversation.ts";
import { Events } from "./events.ts";
import { awaitMcpTools, Folders2 } from "./folders.ts";
import { OpenCode2 } from "./host.ts";
import { LateTransforms } from "./late-transforms.ts";
import { mirror } from "./mirror.ts";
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
  const folders = new Folders2(ctx, () => plugin, serveWorkspace);
  const closing = new AbortController();
  const host = new OpenCode2(ctx, folders, closing.signal);
  const plugin: Plugin = new Plugin(packageRoot, directory, ctx.options, host);
  const tooOld = olderHostWarning(ctx.app.version);
  if (tooOld) plugin.faults.push(tooOld);
  const agents = new Agents(plugin, host);
  const providers = new Providers(plugin.squadConfig.settings);
  const lateTransforms = new LateTransforms(ctx, async (isLatest) => {
    const { data: skills } = await ctx.skill.list();
    host.skills = skills.flatMap(({ id, path }) => (isInside(plugin.dirs.root, path) ? id : []));
    const added = [await ctx.agent.transform((editor) => isLatest() && agents.settle(editor))];
    if (Object.keys(plugin.squadConfig.settings.providers).length > 0) {
      added.push(await ctx.provider.transform((editor) => providers.apply(editor)));
      await ctx.provider.list();
    }
    plugin.faults.push(...providers.skipped.filter((fault) => !plugin.faults.includes(fault)));
    return added;
  });
  /** By folder: the project's own, and its workspaces. */
  const lateByFolder = new Map<string, LateTransforms>([[directory, lateTransforms]]);
  const calls = new Calls(plugin, host);
  const events = new Events(directory, plugin, host, calls);
  const conversation = new Conversation(ctx, plugin, host, events);
  const report = (error: unknown): void => host.log(messageOf(error));
  // A setup that throws is dropped whole, with its guards.
  const noteFault = (error: unknown): [] => {
    plugin.faults.push(messageOf(error));
    return [];
  };
  host.endQuestion = (session) => calls.endQuestion(session);

  const listen = async (): Promise<void> => {
    for await (const event of ctx.event.subscribe({ signal: closing.signal })) {
      const where = ("location" in event && event.location?.directory) || "";
      if (event.type === "plugin.updated") lateByFolder.get(where)?.register().catch(report);
      if (event.type === "agent.updated" && where === directory)
        for (const late of lateByFolder.values()) if (late !== lateTransforms) late.register().catch(report);
      events.take(event);
    }
  };
  listen().catch((error) => closing.signal.aborted || report(error));

  /** The tools and hooks of one folder. */
  const hook = (there: Context, late: LateTransforms): Promise<Registration>[] => [
    there.tool.transform((editor) => addTools(editor, there, plugin, host.terminal, closing.signal)),
    there.session.hook("prompt", (event) =>
      late
        .registered()
        .then(() => conversation.prompt(event))
        .catch(report),
    ),
    there.session.hook("context", (event) =>
      late
        .registered()
        .then(() => conversation.beforeModel(event))
        .catch(report),
    ),
    ...(["context", "compaction", "generate"] as const).map((request) =>
      there.session.hook(request, (event) => plugin.squadConfig.role(event.agent) && trimTools(event)),
    ),
    there.tool.hook("execute.before", (event) => late.registered().then(() => calls.before(there, event))),
    there.tool.hook("execute.after", (event) => calls.after(event).catch(report)),
    there.permission.hook("evaluate", (event) => calls.evaluate(event)),
    there.shell.hook("create.before", (event) => calls.prepareShell(there, event)),
  ];

  async function serveWorkspace(there: Context): Promise<Stop> {
    const folder = there.location.directory;
    const late = new LateTransforms(there, () => lateTransforms.registered().then(() => mirror(ctx, there)));
    lateByFolder.set(folder, late);
    const registrations = await Promise.all([
      ...hook(there, late),
      there.session.hook("prompt", () => awaitMcpTools(ctx, there).catch(report)),
    ]);
    await late.register();
    return async () => {
      lateByFolder.delete(folder);
      // They would run on unguarded.
      const sessions = folders.sessionsIn(folder);
      await Promise.allSettled(sessions.map((session) => host.abort(session).then(() => calls.abandon(session))));
      for (const session of sessions) events.forget(session);
      await Promise.allSettled([...registrations, late].map((one) => one.dispose()));
    };
  }

  const registrations = await Promise.all([
    ctx.agent.transform((editor) => agents.declare(editor)),
    ...hook(ctx, lateTransforms),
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
  ]);

  return async () => {
    closing.abort();
    events.close();
    await plugin.close();
    await calls.close();
    await folders.close();
    await Promise.allSettled([...registrations.flat(), lateTransforms].map((one) => one.dispose()));
  };
}
