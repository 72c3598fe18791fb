import type { SessionContext } from "@opencode/plugin/promise/session";
import * as z from "zod";
import type { Plugin } from "../../plugin/plugin.ts";
import { TOOLS } from "../../plugin/tools/contract.ts";
import type { Context, Editor } from "./context.ts";
import type { Terminal } from "./terminal.ts";

/** `closing` stops the calls that would run on after a reload, when their children would answer to the next instance. */
export function addTools(
  editor: Editor<"tool">,
  ctx: Context,
  plugin: Plugin,
  terminal: Terminal,
  closing: AbortSignal,
): void {
  for (const tool of TOOLS) {
    const { $schema: _, ...input } = z.toJSONSchema(tool.input, { io: "input" });
    editor.add({
      name: tool.name,
      description: tool.description,
      input,
      // Or it is offered only inside `execute`.
      options: { codemode: false },
      async execute(args, { sessionID, agent, messageID, id, signal }) {
        const source = { type: "tool", messageID, id } as const;
        const content = await (await plugin.core()).runTool(tool, args, {
          session: sessionID,
          agent,
          signal: AbortSignal.any([signal, closing]),
          progress: (now) => terminal.toast(now, "progress"),
          confirm: (action, subject) =>
            ctx.permission.assert({ sessionID, agent, source, action, resources: [subject], save: ["*"] }),
        });
        return { content };
      },
    });
  }
}

/** Leaves out of a role's tools the arguments that the guard would refuse, alike in every request. */
export function trimTools({ tools }: SessionContext): void {
  for (const tool of [tools.subagent, tools.shell]) {
    const properties = tool?.input.properties as Record<string, unknown> | undefined;
    for (const name of ["model", "background"]) delete properties?.[name];
  }
  if (tools.subagent) tools.subagent.description = tools.subagent.description.replace(/^(Use b|B)ackground .*\n/gm, "");
}
