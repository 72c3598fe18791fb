// What the board and the sidebar say of the agents, read from disk as they do.
import { openProject } from "../src/runner/project.ts";
import { api } from "../src/web/api.ts";
import { type Project, until } from "./harness/index.ts";

export function viewsOf(project: Project) {
  const before = process.env.XDG_STATE_HOME;
  process.env.XDG_STATE_HOME = project.env.XDG_STATE_HOME;
  const opened = openProject(project.dir);
  if (before === undefined) delete process.env.XDG_STATE_HOME;
  else process.env.XDG_STATE_HOME = before;
  const routes = api(opened, { refuseAgents: async () => {}, spelledOut: (text) => text });
  const get = async (path: string) => (await routes.request(path)).json();
  const agent = async (name: string) => (await get("/board/roster")).find((one) => one.name === name);
  const session = async (name: string) => (await until(() => agent(name), name)).session;
  return {
    dirs: opened.dirs,
    get,
    agent,
    reads: (name: string, label: string) =>
      until(async () => agent(name).then((one) => one?.label === label && one), `${name} to read ${label}`),
    said: async (name: string): Promise<string[]> =>
      (await get(`/agents/${await session(name)}`)).conversation.map(({ author, text }) => `${author}: ${text}`),
    stop: async (name: string) => routes.request(`/agents/${await session(name)}/stop`, { method: "POST" }),
  };
}
