import { type Api, type Host, type Http, type ToolArgs, urlOf } from "./host.ts";
import { hostBinary } from "./pinned.ts";
import { until } from "./until.ts";

const TOOLS: Record<string, { name?: string; args?: Record<string, string>; defaults?: ToolArgs }> = {
  bash: { name: "shell" },
  task: {
    name: "subagent",
    args: { subagent_type: "agent", task_id: "sessionID" },
    defaults: { description: "Scripted call" },
  },
  apply_patch: { name: "patch" },
  read: { args: { filePath: "path" } },
  edit: { args: { filePath: "path" } },
  write: { args: { filePath: "path" } },
  skill: { args: { name: "id" } },
};

interface Content {
  type: string;
  text?: string;
  state?: { content?: Content[]; error?: { message: string } };
}

interface Message {
  type: string;
  text?: string;
  description?: string;
  summary?: string;
  metadata?: Record<string, unknown>;
  content?: Content[];
}

interface SessionInfo {
  id: string;
  title?: string;
  metadata?: Record<string, unknown>;
  location: { directory: string };
}

interface FormRequest {
  id: string;
  sessionID: string;
  fields: { key: string; type: string; title: string; description: string; options?: { label: string }[] }[];
}

const toolName = (hostName: string) => Object.keys(TOOLS).find((name) => TOOLS[name]?.name === hostName) ?? hostName;

function textsOf({ text, description, summary, content = [] }: Message): (string | undefined)[] {
  const parts = content.flatMap(({ text, state }) => [
    text,
    ...(state?.content ?? []).map((output) => output.text),
    state?.error?.message,
  ]);
  return [description, text, summary, ...parts];
}

function api(http: Http, dir: string): Api {
  const get = async <T>(path: string) => (await http<{ data: T }>("GET", `/api${path}`)).data;
  const post = (path: string, body?: object) => http("POST", `/api${path}`, body);

  // A turn that is interrupted in order to go on with a new message is idle for a moment, with that message waiting.
  async function idle(session: string): Promise<void> {
    await until(
      async () => {
        await post(`/experimental/session/${session}/wait`);
        const inbox = await get<{ payload: Message }[]>(`/session/${session}/inbox`);
        const resuming = inbox.some(({ payload }) => payload.metadata?.resumes);
        return !resuming && !(session in (await get<object>("/session/active")));
      },
      "the session to rest",
      Number.POSITIVE_INFINITY,
    );
  }

  async function list<T>(path: string): Promise<T[]> {
    const items: T[] = [];
    for (let query = "order=asc"; ; ) {
      const page = await http<{ data: T[]; cursor: { next?: string } }>("GET", `/api${path}${query}`);
      items.push(...page.data);
      if (!page.cursor.next || !page.data.length) return items;
      query = `cursor=${encodeURIComponent(page.cursor.next)}`;
    }
  }

  return {
    async agents() {
      type Agent = { id: string; mode: string; model?: { providerID: string; id: string } };
      const agents = await get<Agent[]>("/agent");
      return agents.map(({ id, mode, model }) => ({
        name: id,
        mode,
        model: model && `${model.providerID}/${model.id}`,
      }));
    },
    async providers() {
      const providers = await get<{ id: string; name: string }[]>("/provider");
      return providers.map(({ id, name }) => ({ id, name })).sort((a, b) => a.id.localeCompare(b.id));
    },
    async create({ agent, model, variant }) {
      const body = { location: { directory: dir }, agent, model: model && { ...model, variant } };
      return (await http<{ data: SessionInfo }>("POST", "/api/session", body)).data.id;
    },
    async say(session, text, { mention, files: attached } = {}) {
      const files = attached?.map((file) => ({ name: file.name, uri: urlOf(file) }));
      await post(`/session/${session}/prompt`, { text, files, agents: mention ? [{ name: mention }] : undefined });
      await idle(session);
      const [last] = await get<Message[]>(`/session/${session}/message?type=assistant&order=desc&limit=1`);
      return (last?.content ?? []).map((part) => (part.type === "text" ? part.text : "")).join("");
    },
    async command(session, name, args) {
      await post(`/session/${session}/command`, { name, text: args });
      await idle(session);
    },
    abort: (session) => post(`/session/${session}/interrupt`),
    async compact(session) {
      await post(`/session/${session}/compact`, {});
      await idle(session);
    },
    async undo(session) {
      const [last] = await get<{ id: string }[]>(`/session/${session}/message?type=user&order=desc&limit=1`);
      await post(`/session/${session}/revert/stage`, { messageID: last?.id });
    },
    redo: (session) => http("DELETE", `/api/session/${session}/revert`),
    async busySessions() {
      // This list covers every project of the process.
      const active = Object.keys(await get<object>("/session/active"));
      const sessions = await Promise.all(active.map((id) => get<SessionInfo>(`/session/${id}`)));
      return sessions.filter(({ location }) => location.directory === dir).map(({ id }) => id);
    },
    async children(session) {
      const children = await list<SessionInfo>(`/session?parentID=${session}&`);
      // The list goes by last update, and session ids count down.
      return children.map(({ id, title = "" }) => ({ id, title })).sort((a, b) => (a.id < b.id ? 1 : -1));
    },
    async transcript(session) {
      // A notice waits in the inbox until the next turn.
      const inbox = await get<{ payload: Message }[]>(`/session/${session}/inbox`);
      const stored = await list<Message>(`/session/${session}/message?`);
      return [...stored, ...inbox.map(({ payload }) => payload)].flatMap(textsOf).filter(Boolean).join("\n");
    },
    metadata: async (session) => (await get<SessionInfo>(`/session/${session}`)).metadata ?? {},
    async forms() {
      return (await get<FormRequest[]>("/form")).map(({ id, sessionID, fields }) => ({
        id,
        session: sessionID,
        questions: fields.map(({ title, description, options = [] }) => ({
          header: title,
          question: description,
          options: options.map(({ label }) => label),
        })),
        submit(answers) {
          const values = fields.map(({ key, type }, i) => [key, type === "multiselect" ? [answers[i]] : answers[i]]);
          return post(`/session/${sessionID}/form/${id}/reply`, { answer: Object.fromEntries(values) });
        },
        dismiss: () => http("DELETE", `/api/session/${sessionID}/form/${id}`),
      }));
    },
    async permissions() {
      type Request = { id: string; sessionID: string; action: string; resources: string[] };
      return (await get<Request[]>("/permission/request")).map(({ id, sessionID, action, resources }) => ({
        id,
        session: sessionID,
        permission: toolName(action),
        patterns: resources,
        reply: (decision) => post(`/session/${sessionID}/permission/${id}/reply`, { decision }),
      }));
    },
    reload: () => post("/location/reload"),
    dispose: () => http("DELETE", "/api/debug/location"),
  };
}

export const opencode2: Host = {
  version: 2,
  binary: () => hostBinary(2),
  standalone: ["--standalone"],
  eventPath: "/api/event",
  readEvent(event) {
    const { type, data, location } = event as {
      type: string;
      location?: { directory: string };
      data: { sessionID: string };
    };
    if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) {
      return { type: "idle", session: data.sessionID };
    }
    return type === "form.created" || type === "permission.asked"
      ? { type: "asked", dir: location?.directory }
      : undefined;
  },
  folders: async (http) =>
    (await http<{ directory: string }[]>("GET", "/api/debug/location")).map(({ directory }) => directory),
  api,
  toolName,
  // An error reaches the model as JSON.
  toolResult: (sent) => (sent.startsWith('{"error":{"type":') ? JSON.parse(sent).error.message : sent),
  toolCall(tool, args) {
    const { name = tool, args: renamed = {}, defaults } = TOOLS[tool] ?? {};
    const entries = Object.entries(args).map(([key, value]) => [renamed[key] ?? key, value]);
    return { name, args: { ...defaults, ...Object.fromEntries(entries) } };
  },
};
