// A host in memory: sessions, a model loop and prompts, around the plugin's real core.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Attachment, Host, HostEvent, Model, Reply, TranscriptMessage } from "../../src/base/host.ts";
import { AGENT_VARIABLE } from "../../src/base/project-dirs.ts";
import { promptOf } from "../../src/config/roles/load.ts";
import { actionFor } from "../../src/config/roles/rules.ts";
import { repairedArgs } from "../../src/hosts/arguments.ts";
import { callOf, finalArgs, titleOf, writtenText } from "../../src/hosts/calls.ts";
import { errorKind, TOO_LONG } from "../../src/hosts/models.ts";
import { rulesFrom } from "../../src/hosts/opencode1/permissions.ts";
import { RELAY } from "../../src/plugin/commands/files.ts";
import { Plugin } from "../../src/plugin/plugin.ts";
import { TOOLS } from "../../src/plugin/tools/contract.ts";
import { CHECKOUT } from "../cli.ts";
import type { Form, HostEvent as HarnessEvent, Permission } from "../harness/host.ts";
import { runFileTool, runShell } from "./tools.ts";

interface Session {
  id: string;
  folder: string;
  title: string;
  parent?: string;
  agent: string;
  model?: Model;
  messages: { role: string; content?: string; tool_call_id?: string; title?: string; files?: Attachment[] }[];
  followed?(reply: Promise<Reply>): void;
  /** What the user has written while it was busy. */
  unread: string[];
  turn?: { stop: AbortController; ended: Promise<Reply>; isDone?: boolean };
}

const MAX_RETRIES = 5;

type Prompt = { session: string; agent?: string; model?: Model; text: string; files?: Attachment[] };

/** A rejected prompt or a dismissed question, which ends the turn. */
class Declined extends Error {}

export class FakeHost implements Host {
  readonly sessions = new Map<string, Session>();
  readonly forms = new Map<string, Form>();
  readonly permissions = new Map<string, Permission & { reject(why: string): void }>();
  readonly entered = new Set<string>();
  readonly plugin: Plugin;
  private readonly config;

  constructor(
    readonly dir: string,
    private readonly announce: (event: HarnessEvent) => void,
    readonly log: (message: string, details?: object) => void,
  ) {
    this.config = JSON.parse(readFileSync(join(dir, "opencode.json"), "utf8"));
    this.plugin = new Plugin(CHECKOUT, dir, {}, this);
  }

  userConfig(name: string) {
    const { permission, model, disable } = this.config.agent?.[name] ?? {};
    return {
      shared: rulesFrom(this.config.permission),
      own: rulesFrom(permission),
      model: model && { id: model },
      disabled: disable,
    };
  }
  smallModel = () => this.config.small_model;
  room = () => undefined;
  shell = async () => ({ program: this.config.shell ?? "bash", env: process.env });
  inputsOf = async ({ id }: Model) =>
    this.config.provider.scripted.models[id.split("/")[1]]?.modalities?.input ?? ["text"];
  show = async (id: string, content: string) => void this.get(id).messages.push({ role: "user", content });
  follow = (id: string) => new Promise<Reply>((followed) => Object.assign(this.get(id), { followed }));
  toast = (message: string) => this.log(`toast: ${message}`);
  enterFolder = async (folder: string) => Boolean(this.entered.add(folder));
  leaveFolder = async (folder: string) => void this.entered.delete(folder);

  async session(id: string) {
    const session = this.sessions.get(id);
    return (
      session && {
        parent: session.parent,
        agent: session.agent,
        title: session.title,
        folder: session.folder,
        canAsk: true,
      }
    );
  }

  async createSession({ parent, title = "", agent, model, folder = this.dir }: Partial<Session> & { agent: string }) {
    if (folder !== this.dir && !this.entered.has(folder)) throw new Error(`${folder} has not been entered.`);
    const id = `ses_${randomUUID().slice(0, 8)}`;
    this.sessions.set(id, { id, parent, title, agent, model, folder, messages: [], unread: [] });
    return id;
  }

  private get(id: string) {
    return this.sessions.get(id) as Session;
  }

  private async hear(event: HostEvent) {
    // As on a real host, a fault in handling an event does not end the turn.
    await (await this.plugin.core()).turns.hear(event).catch((error) => this.log(error.message));
  }

  async prompt({ session: id, agent, model, text, files = [] }: Prompt) {
    const session = this.get(id);
    Object.assign(session, {
      agent: agent ?? session.agent,
      model: model ?? session.model ?? { id: this.config.model },
    });
    const added = await (await this.plugin.core()).turns.message(id, session.agent, session.model);
    await this.hear({ type: "written", session: id, text, files });
    if (added) session.messages.push({ role: "user", content: `${text}\n\n${added.text}`, files: added.files });
    else session.unread.push(text);
    if (session.turn) return session.turn.ended;
    const stop = new AbortController();
    const ended = Promise.resolve()
      .then(() => this.runTurn(session, stop.signal))
      .catch((error): Reply => {
        if (error instanceof Declined) return { text: "" };
        const kind = /context_length/.test(error.message) ? "overflow" : errorKind(error.cause);
        return { text: "", error: { kind: stop.signal.aborted ? "aborted" : kind, message: error.message } };
      })
      .then(async (reply) => {
        session.turn = undefined;
        this.announce({ type: "idle", session: id });
        await this.hear({ type: "idle", session: id, error: reply.error?.message, stopped: stop.signal.aborted });
        return reply;
      });
    session.turn = { stop, ended };
    session.followed?.(ended);
    return ended;
  }

  private async runTurn(session: Session, signal: AbortSignal): Promise<Reply> {
    const { turns } = await this.plugin.core();
    const { id, messages } = session;
    while (!session.turn?.isDone) {
      const verdict = await (await turns.beforeModel(id))?.(() => {});
      const notices = await turns.notices(id);
      const last = messages.at(-1);
      if (notices && last?.role === "tool" && !session.unread.length) last.content = `${notices}\n\n${last.content}`;
      else if (notices) session.unread.push(notices);
      if (verdict) session.unread.push(verdict, RELAY);
      messages.push(...session.unread.splice(0).map((content) => ({ role: "user", content })));

      await this.hear({ type: "stored", session: id });
      const { content = "", tool_calls: calls = [], finish } = await this.callModel(session, signal);
      messages.push({ role: "assistant", content });
      if (finish === "length") return { text: content, error: TOO_LONG };
      if (calls.length === 0) return { text: content };
      const results = await Promise.allSettled(
        calls.map(({ id, function: { name, arguments: args } }) =>
          this.callTool(session, id, name, JSON.parse(args), signal),
        ),
      );
      results.forEach((result, index) => {
        const { name, arguments: args } = calls[index].function;
        const content = result.status === "fulfilled" ? result.value : result.reason.message;
        messages.push({ role: "tool", tool_call_id: calls[index].id, content, title: titleOf(name, JSON.parse(args)) });
      });
      signal.throwIfAborted();
      for (const result of results)
        if (result.status === "rejected" && result.reason instanceof Declined) throw result.reason;
    }
    return { text: "" };
  }

  private async callModel(session: Session, signal: AbortSignal, retries = 0) {
    const { id, agent, model, folder, messages } = session;
    const { options, models } = this.config.provider.scripted;
    const name = model?.id.split("/")[1] ?? "";
    if (!models[name]) throw new Error(`There is no model ${model?.id}.`);
    const role = this.plugin.squadConfig.role(agent);
    const system = { role: "system", content: `${role ? promptOf(role) : ""}\nWorking directory: ${folder}` };
    const body = JSON.stringify({ model: name, messages: [system, ...messages] });
    const response = await fetch(`${options.baseURL}/chat/completions`, {
      method: "POST",
      headers: { "x-session-id": id },
      body,
      signal,
    });
    const text = await response.text();
    if ((response.status === 429 || response.status >= 500) && retries < MAX_RETRIES) {
      const waitMs = Number(response.headers.get("retry-after-ms"));
      await this.hear({ type: "retrying", session: id, waitMs, message: text });
      await delay(waitMs, undefined, { signal });
      return this.callModel(session, signal, retries + 1);
    }
    if (!response.ok) throw new Error(text, { cause: response.status });
    const [{ choices }, { usage, choices: ends }] = text
      .split("\n\n", 2)
      .map((chunk) => JSON.parse(chunk.slice("data: ".length)));
    const { input = 0, output = 0 } = models[name].cost ?? {};
    const usd = (usage.prompt_tokens * input + usage.completion_tokens * output) / 1e6;
    await this.hear({
      type: "model_called",
      session: id,
      agent,
      model: model?.id ?? "",
      tokens: usage.total_tokens,
      usd,
    });
    return { ...choices[0].delta, finish: ends[0].finish_reason };
  }

  private async callTool(session: Session, id: string, tool: string, sent: object, signal: AbortSignal) {
    const core = await this.plugin.core();
    const { agent } = session;
    const given = await repairedArgs(this.plugin.squadConfig, this, agent, tool, sent);
    const call = callOf(session.folder, { id, session: session.id, agent }, tool, given);
    const instruction = await core.calls.before(call, writtenText(given));
    if ("refuse" in instruction) return instruction.refuse;
    try {
      const args = finalArgs(call, given, instruction);
      const subject = call.shell?.command ?? args.filePath ?? "*";
      const isAsked = actionFor(this.plugin.squadConfig.userRules(agent), call.permission, subject) === "ask";
      if (instruction.ask || isAsked) await this.askPermission(session.id, call.permission, subject, signal);
      const result = await this.execute(session, call, args, instruction.open, signal);
      return await instruction.open.end({ succeeded: true, ...result });
    } catch (error) {
      await instruction.open.end();
      throw error;
    }
  }

  private async execute({ id: session, agent, model }: Session, call, args, open, signal: AbortSignal) {
    const core = await this.plugin.core();
    const own = TOOLS.find(({ name }) => name === call.tool);
    if (own) {
      const progress = (text: string) => this.log(`progress: ${text}`);
      const confirm = (permission: string, subject: string) => this.askPermission(session, permission, subject, signal);
      return { output: await core.runTool(own, args, { session, agent, signal, progress, confirm }) };
    }
    if (call.shell) {
      await open.shellStarts();
      const env = { ...open.environment(process.env), [AGENT_VARIABLE]: "1" };
      return { output: await runShell(call.shell, env, signal) };
    }
    if (call.delegation) {
      const child = this.sessions.has(args.task_id)
        ? args.task_id
        : await this.createSession({
            parent: session,
            agent: args.subagent_type,
            model: this.plugin.squadConfig.models(args.subagent_type, model)[0],
          });
      signal.addEventListener("abort", () => this.abort(child));
      const { text, error } = await this.prompt({ session: child, text: args.prompt });
      return { succeeded: !error, output: error ? "Task cancelled" : text, child };
    }
    if (call.tool !== "question") return { output: runFileTool(call, args) };
    const questions = args.questions.map((one) => ({ ...one, options: one.options.map(({ label }) => label) }));
    const [answer] = await this.ask<string[]>(this.forms, session, signal, (resolve, reject) => ({
      questions,
      submit: async (answers) => resolve(answers),
      dismiss: async () => reject(new Declined("The user dismissed this question")),
    }));
    return { output: `The user answered: ${answer}`, answer };
  }

  private askPermission(session: string, permission: string, subject: string, signal: AbortSignal) {
    const declined = new Declined("The user rejected permission", { cause: `${permission}: ${subject}` });
    return this.ask<void>(this.permissions, session, signal, (resolve, reject) => ({
      permission,
      patterns: [subject],
      reply: async (reply) => (reply === "reject" ? reject(declined) : resolve()),
      reject: (why) => reject(new Error(why)),
    }));
  }

  private async ask<T>(open: Map<string, object>, session: string, signal: AbortSignal, make): Promise<T> {
    const id = randomUUID();
    let rejected: string | undefined;
    await this.hear({ type: "asked", session, id });
    return new Promise<T>((resolve, reject) => {
      open.set(id, { id, session, ...make(resolve, reject) });
      signal.addEventListener("abort", () => reject(new Error("Tool execution aborted")));
      this.announce({ type: "asked", dir: this.dir });
    })
      .catch((error) => {
        rejected = error.cause;
        throw error;
      })
      .finally(() => open.delete(id) && this.hear({ type: "answered", session, id, rejected }));
  }

  endTurn(id: string) {
    Object.assign(this.get(id).turn ?? {}, { isDone: true });
  }

  async abort(id: string) {
    const { turn } = this.get(id);
    turn?.stop.abort();
    if (turn) await this.hear({ type: "idle", session: id, stopped: true });
  }

  async transcript(id: string, lastMessages = 0) {
    const { messages, unread } = this.get(id);
    return [...messages, ...unread.map((content) => ({ role: "user", content }))]
      .map(({ role, content = "", title }, index) => {
        const from = role === "user" && content.startsWith("[squad]") ? "notice" : role;
        return { message: String(index), from, text: content, title } as TranscriptMessage;
      })
      .slice(-lastMessages);
  }

  async closeQuestion(id: string) {
    for (const form of this.forms.values()) if (form.session === id) await form.submit(["Decided elsewhere"]);
  }

  async rejectPrompt(_session: string, id: string, why: string) {
    this.permissions.get(id)?.reject(why);
  }
}
