import type { Hooks, PluginInput, ToolDefinition } from "@opencode-ai/plugin";
import type { Event, Message, Part, UserMessage } from "@opencode-ai/sdk/v2";
import type { Rule } from "../../base/host.ts";
import { AGENT_VARIABLE, hideKeys } from "../../base/project-dirs.ts";
import { messageOf } from "../../base/text.ts";
import type { Plugin } from "../../plugin/plugin.ts";
import { TOOLS, type Tool } from "../../plugin/tools/contract.ts";
import { repairedArgs } from "../arguments.ts";
import { type Args, callOf, finalArgs, writtenText } from "../calls.ts";
import type { Api } from "./api.ts";
import { addTo, attachmentsOf } from "./attachments.ts";
import { ensurePrompt, withoutMentions } from "./calls.ts";
import { Conversation } from "./conversation.ts";
import { Events } from "./events.ts";
import type { OpenCode1 } from "./host.ts";
import { shellOf } from "./shell.ts";

const HELPER_AGENTS = ["title", "summary", "compaction"];

/** The host goes on using the object that it handed to the hook. */
export function replaceFields(given: object, next: object): void {
  for (const key of Object.keys(given)) delete (given as Args)[key];
  Object.assign(given, next);
}

interface Project {
  api: Api;
  host: OpenCode1;
  plugin: Plugin;
  /** The host's API cannot be asked before the first message. */
  checkVersion(): Promise<void>;
  /** The names of the commands that the user has defined. */
  usersCommands: string[];
}

/** The tools and hooks of one folder: the project's own, or a workspace. `rulesOf` gives a role's rules as the host applies them there. */
export function hooksOf(
  project: Project,
  { directory, worktree }: PluginInput,
  rulesOf: (agent: string) => Rule[],
  closing: AbortSignal,
): Hooks {
  const { api, host, plugin } = project;
  const events = new Events(plugin, host, directory);
  const conversation = new Conversation(api, plugin);
  /** Tool hooks are not told who calls. */
  const agents = new Map<string, string>();
  const compacting = new Set<string>();
  /** What a command that needs no model has to say. */
  const answers = new Map<string, { command: string; text: string }>();
  /** Commands as their agent wrote them, by session and call, where a line was put in front. */
  const typed = new Map<string, string>();
  const report = (error: unknown): void => host.toast(messageOf(error), "error");

  const define = (tool: Tool): ToolDefinition => ({
    description: tool.description,
    args: tool.input.shape,
    async execute(args, context) {
      const { sessionID: session, agent, abort: signal } = context;
      const part = () => events.running.get(`${session} ${(context as { callID?: string }).callID}`);
      const output = await (await plugin.core()).runTool(tool, args, {
        session,
        agent,
        signal,
        progress: (now) => void conversation.showInput(part(), now ? { now } : undefined),
        confirm: (permission, subject) => context.ask({ permission, patterns: [subject], always: ["*"], metadata: {} }),
      });
      await conversation.showInput(part());
      // A result that comes while the project is being unloaded makes the host cache its agents without ours (1.19.5).
      closing.throwIfAborted();
      return output;
    },
  });

  return {
    tool: Object.fromEntries(TOOLS.map((tool) => [tool.name, define(tool)])),

    event: ({ event }) => events.take(event as Event).catch((error) => host.log(messageOf(error))),

    async "chat.message"({ sessionID }, { message, parts }) {
      const { agent, model } = message as UserMessage;
      const answer = answers.get(sessionID);
      if (answer) {
        answers.delete(sessionID);
        // Posted from here, where the agent and model are known, or the TUI would switch to the defaults.
        const part = { type: "text", text: answer.text, ignored: true };
        await api("POST", `/session/${sessionID}/message`, {
          noReply: true,
          agent,
          model,
          variant: model.variant,
          parts: [part],
        });
        // The only way to keep the host from calling the model.
        throw new Error(`/${answer.command} has answered.`);
      }
      for (const part of parts) if (part.type === "text") part.text = hideKeys(plugin.dirs, part.text);
      if (!agents.has(sessionID) || parts.some(({ type }) => type === "subtask")) agents.set(sessionID, agent);
      if (parts.every((part) => part.type === "text" && part.ignored)) return;
      const { turns } = await plugin.core();
      await project.checkVersion();
      const addition = await turns
        .message(sessionID, agent, { id: `${model.providerID}/${model.modelID}`, variant: model.variant })
        .catch(report);
      if (addition) return addTo(parts as Part[], addition);
      const text = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? part.text : [])).join("\n");
      await turns
        .hear({ type: "written", session: sessionID, message: message.id, text, files: attachmentsOf(parts as Part[]) })
        .catch(report);
    },

    async "chat.params"({ sessionID, agent }) {
      if (!HELPER_AGENTS.includes(agent)) agents.set(sessionID, agent);
    },

    async "experimental.session.compacting"({ sessionID }) {
      compacting.add(sessionID);
    },

    async "experimental.chat.messages.transform"(_, { messages }) {
      const session = messages[0]?.info.sessionID;
      // A compaction passes a copy of old messages through this hook too.
      const isCompaction = session ? compacting.delete(session) : compacting.clear();
      // Once the model call has begun, the host would log and announce an error.
      if (session && host.ending.has(session)) return host.abort(session);
      if (isCompaction) return;
      await conversation.beforeModel(messages as { info: Message; parts: Part[] }[]).catch(report);
    },

    async "command.execute.before"({ command, sessionID, arguments: args }, { parts }) {
      const file = plugin.commands.find(({ name }) => name === command && !project.usersCommands.includes(name));
      if (!file) return;
      const text = await (await plugin.core()).commands.begin(sessionID, file, args);
      parts.splice(0, parts.length, { type: "text", text: `/${command} ${args}`.trim() } as (typeof parts)[number]);
      if (text !== undefined) answers.set(sessionID, { command, text });
    },

    async "tool.execute.before"({ tool: name, sessionID: session, callID: id }, { args }: { args: Args }) {
      const agent = agents.get(session) ?? (await host.session(session)).agent ?? "";
      const tool = name === "invalid" ? String(args.tool) : name;
      replaceFields(args, { ...(await repairedArgs(plugin.squadConfig, host, agent, name, args)) });
      const call = callOf(directory, { id, session, agent }, tool, name === "invalid" ? {} : args);
      const { calls } = await plugin.core();
      const instruction = await calls.before(call, writtenText(args));
      if ("refuse" in instruction) throw new Error(instruction.refuse);
      const { open, ask, question, tag } = instruction;
      if (name === "invalid") return void (await open.end());
      const rules = [...rulesOf(agent), ...(host.sessionRules.get(session) ?? [])];
      if (ask)
        ensurePrompt(call, args, instruction, {
          rules,
          worktree,
          shell: shellOf(host.user.shell),
          always: events.always,
        });
      // The permission dialog shows the command and nothing else, and no rule sees a comment.
      if (tag && !ask && call.shell && process.platform !== "win32")
        args.command = `# teammate ${tag}\n${args.command}`;
      if (question) conversation.decisions.set(session, question.header);
      if (call.delegation && plugin.squadConfig.role(agent))
        args.prompt = withoutMentions(directory, String(args.prompt));
      replaceFields(args, finalArgs(call, args, instruction));
      if (!call.shell || !(ask || tag)) return;
      typed.set(`${session} ${id}`, call.shell.command);
      // The dialog shows the stored call, which is still the model's own.
      await conversation.showInput(await events.partOf(`${session} ${id}`), args);
    },

    async "shell.env"({ sessionID, callID, cwd }, { env }) {
      // The object is kept whole, since later plugins go on changing it.
      if (!sessionID && host.shellEnvs.has(cwd)) host.shellEnvs.set(cwd, env);
      const open = sessionID && callID && (await plugin.core()).calls.find(sessionID, callID);
      if (!open) return;
      await open.shellStarts();
      Object.assign(env, open.environment({ ...process.env, ...env }), { [AGENT_VARIABLE]: "1" });
    },

    async "tool.execute.after"({ sessionID, callID }, result) {
      const title = typed.get(`${sessionID} ${callID}`);
      typed.delete(`${sessionID} ${callID}`);
      if (title && result) result.title = title;
      const { answers: chosen, sessionId: child } = result?.metadata ?? {};
      const { calls } = await plugin.core();
      const output = await calls.after(sessionID, callID, {
        succeeded: true,
        output: result?.output ?? "",
        answer: chosen?.[0]?.[0],
        child,
      });
      if (typeof result?.output === "string") result.output = output;
    },
  };
}
