import { expect, test } from "vitest";
import { SquadConfig } from "../../src/config/roles/squad-config.ts";
import { configure } from "../../src/hosts/opencode1/config.ts";
import { Agents } from "../../src/hosts/opencode2/agents.ts";
import { CHECKOUT } from "../cli.ts";
import { tempProject } from "./folder.ts";

// Both hosts turn an agent file without a body into an empty prompt.
const USERS_PROMPTS = { reviewer: "", explorer: "Mine." };
const EXPECTED = [expect.stringContaining("You are the reviewer of a squad."), "Mine."];

function loadedPlugin() {
  const { dirs } = tempProject();
  const host = { userConfig: () => ({ shared: [], own: [] }), smallModel: () => undefined };
  const squadConfig = new SquadConfig(CHECKOUT, dirs, undefined, host);
  return { host: host as never, plugin: { squadConfig, dirs, packageRoot: CHECKOUT, commands: [] } as never };
}

test("on opencode 1, an agent of the user's replaces a role's prompt only if it has one", () => {
  const { plugin, host } = loadedPlugin();
  const config = {
    agent: { reviewer: { prompt: USERS_PROMPTS.reviewer }, explorer: { prompt: USERS_PROMPTS.explorer } },
  };
  configure(config, plugin, host);
  expect([config.agent.reviewer.prompt, config.agent.explorer.prompt]).toEqual(EXPECTED);
});

test("on opencode 2, an agent of the user's replaces a role's prompt only if it has one", () => {
  const { plugin, host } = loadedPlugin();
  const agents = Object.entries(USERS_PROMPTS).map(([id, system]) => ({ id, system, permissions: [] }));
  const get = (name: string) => agents.find(({ id }) => id === name);
  const editor = { get, list: () => agents, remove() {}, update: (name, change) => change(get(name)) };
  new Agents(plugin, host).settle(editor as never);
  expect(agents.map(({ system }) => system)).toEqual(EXPECTED);
});
