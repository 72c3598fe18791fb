import { type Api, type Host, type Http, type Speaker, urlOf } from "./host.ts";
import { hostBinary } from "./pinned.ts";

interface Message {
  info: { id: string; role: string; agent: string; model?: { providerID: string; modelID: string; variant?: string } };
  parts: { type: string; text?: string; state?: { output?: string; error?: string } }[];
}

interface QuestionRequest {
  id: string;
  sessionID: string;
  questions: { header: string; question: string; options: { label: string }[] }[];
}

// opencode 1 takes agent and model with each prompt, so they are kept here as the TUI would keep them.
const speakers = new Map<string, Speaker>();

function api(http: Http): Api {
  const messages = (session: string) => http<Message[]>("GET", `/session/${session}/message`);

  async function speakerOf(session: string): Promise<Partial<Speaker>> {
    const known = speakers.get(session);
    if (known) return known;
    const { agent, model } = (await messages(session)).findLast(({ info }) => info.role === "user")?.info ?? {};
    return { agent, model: model && { providerID: model.providerID, id: model.modelID }, variant: model?.variant };
  }

  return {
    async agents() {
      type Agent = { name: string; mode: string; model?: { providerID: string; modelID: string } };
      const agents = await http<Agent[]>("GET", "/agent");
      return agents.map(({ name, mode, model }) => ({
        name,
        mode,
        model: model && `${model.providerID}/${model.modelID}`,
      }));
    },
    async providers() {
      const { providers } = await http<{ providers: { id: string; name: string }[] }>("GET", "/config/providers");
      return providers.map(({ id, name }) => ({ id, name })).sort((a, b) => a.id.localeCompare(b.id));
    },
    async create(speaker) {
      const { id } = await http<{ id: string }>("POST", "/session", {});
      speakers.set(id, speaker);
      return id;
    },
    async say(session, text, { mention, files = [] } = {}) {
      const { agent, model, variant } = await speakerOf(session);
      const { parts } = await http<Message>("POST", `/session/${session}/message`, {
        agent,
        model: model && { providerID: model.providerID, modelID: model.id },
        variant,
        parts: [
          { type: "text", text },
          ...(mention ? [{ type: "agent", name: mention }] : []),
          ...files.map((file) => ({ type: "file", mime: file.mime, filename: file.name, url: urlOf(file) })),
        ],
      });
      return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
    },
    async command(session, name, args) {
      const commands = await http<{ name: string }[]>("GET", "/command");
      if (!commands.some((command) => command.name === name)) throw new Error(`The host has no command /${name}.`);
      const { agent, model, variant } = await speakerOf(session);
      const body = {
        command: name,
        arguments: args,
        agent,
        model: model && `${model.providerID}/${model.id}`,
        variant,
      };
      await http("POST", `/session/${session}/command`, body).catch((error) => {
        // Throwing from its hook is the only way for a plugin's command to skip the model.
        if (error.status !== 500) throw error;
      });
    },
    abort: (session) => http("POST", `/session/${session}/abort`),
    async compact(session) {
      const last = (await messages(session)).findLast(({ info }) => info.model)?.info.model;
      await http("POST", `/session/${session}/summarize`, { providerID: last?.providerID, modelID: last?.modelID });
    },
    async undo(session) {
      const last = (await messages(session)).findLast(({ info }) => info.role === "user");
      await http("POST", `/session/${session}/revert`, { messageID: last?.info.id });
    },
    redo: (session) => http("POST", `/session/${session}/unrevert`),
    busySessions: async () => Object.keys(await http<object>("GET", "/session/status")),
    async children(session) {
      const children = await http<{ id: string; title: string }[]>("GET", `/session/${session}/children`);
      // Session ids count down.
      return children.map(({ id, title }) => ({ id, title })).sort((a, b) => (a.id < b.id ? 1 : -1));
    },
    async transcript(session) {
      const parts = (await messages(session)).flatMap((message) => message.parts);
      return parts.flatMap(({ text, state }) => text ?? state?.output ?? state?.error ?? []).join("\n");
    },
    async metadata(session) {
      return (await http<{ metadata?: Record<string, unknown> }>("GET", `/session/${session}`)).metadata ?? {};
    },
    async forms() {
      return (await http<QuestionRequest[]>("GET", "/question")).map(({ id, sessionID, questions }) => ({
        id,
        session: sessionID,
        questions: questions.map(({ header, question, options }) => ({
          header,
          question,
          options: options.map(({ label }) => label),
        })),
        submit: (answers) => http("POST", `/question/${id}/reply`, { answers: answers.map((answer) => [answer]) }),
        dismiss: () => http("POST", `/question/${id}/reject`),
      }));
    },
    async permissions() {
      type Request = { id: string; sessionID: string; permission: string; patterns: string[] };
      return (await http<Request[]>("GET", "/permission")).map(({ id, sessionID, permission, patterns }) => ({
        id,
        session: sessionID,
        permission,
        patterns,
        reply: (reply) => http("POST", `/permission/${id}/reply`, { reply }),
      }));
    },
    reload: () => http("POST", "/instance/dispose"),
    dispose: () => http("POST", "/instance/dispose"),
  };
}

export const opencode1: Host = {
  version: 1,
  binary: () => hostBinary(1),
  standalone: [],
  eventPath: "/global/event",
  readEvent(data) {
    const { directory: dir, payload } = data as {
      directory: string;
      payload: { type: string; properties: { sessionID: string } };
    };
    const { type, properties } = payload;
    if (type === "session.idle") return { type: "idle", session: properties.sessionID };
    return type === "question.asked" || type === "permission.asked" ? { type: "asked", dir } : undefined;
  },
  folders: async () => [],
  api,
  toolName: (name) => name,
  toolResult: (sent) => sent,
  toolCall: (name, args) => ({
    name,
    args: name === "bash" || name === "task" ? { description: "Scripted call", ...args } : args,
  }),
};
