import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import type { Config } from "@opencode-ai/sdk/v2";
import type { Rule } from "../../base/host.ts";
import { Plugin } from "../../plugin/plugin.ts";
import { homeOf } from "../folders.ts";
import { olderHostWarning } from "../versions.ts";
import { apiOf } from "./api.ts";
import { configure } from "./config.ts";
import { Folders1, workspaceHooks } from "./folders.ts";
import { hooksOf, replaceFields } from "./hooks.ts";
import { OpenCode1 } from "./host.ts";
import { addProviders } from "./providers.ts";
import { workspaceConfig, workspaceRules } from "./workspace-config.ts";

/** The plugin as opencode 1 loads it. Nothing here may await the host's API before the hooks are returned. */
export function server(packageRoot: string, input: PluginInput, options: unknown): Hooks {
  if (homeOf(input.directory)) return workspaceHooks(input);
  const closing = new AbortController();
  const api = apiOf(input, closing.signal);
  const folders = new Folders1(apiOf(input), serveWorkspace, (message) => host.log(message));
  const host: OpenCode1 = new OpenCode1(api, folders);
  const plugin = new Plugin(packageRoot, input.directory, options, host);
  let versionChecked: Promise<void> | undefined;
  const checkVersion = (): Promise<void> =>
    (versionChecked ??= api<{ version: string }>("GET", "/global/health")
      .then(({ version }) => {
        const warning = olderHostWarning(version);
        if (warning) plugin.faults.push(warning);
      }, String)
      .then());
  const project = { api, host, plugin, checkVersion, usersCommands: [] as string[] };
  let config: Config = {};
  let roleRules = new Map<string, Rule[]>();
  const rulesOf = (agent: string): Rule[] => roleRules.get(agent) ?? [];

  function serveWorkspace(there: PluginInput): Hooks {
    const left = new AbortController();
    const rulesThere = (agent: string): Rule[] => workspaceRules(rulesOf(agent), plugin.dirs, input.worktree);
    return {
      ...hooksOf({ ...project, api: apiOf(there, left.signal) }, there, rulesThere, left.signal),
      async config(given) {
        replaceFields(given, workspaceConfig(config, plugin.dirs, input.worktree));
        folders.served.add(there.directory);
      },
      async dispose() {
        left.abort();
        folders.served.delete(there.directory);
        host.forget(there.directory);
      },
    };
  }

  return {
    ...hooksOf(project, input, rulesOf, closing.signal),
    async config(given) {
      config = given as Config;
      project.usersCommands = Object.keys(config.command ?? {});
      roleRules = configure(config, plugin, host);
      plugin.faults.push(...(await addProviders(config, plugin.squadConfig.settings)));
    },
    async dispose() {
      closing.abort();
      host.turnEnds.unload((session) => !folders.of(session));
      // The host stops only the sessions of the folder that it unloads. Not awaited, since requests fail meanwhile.
      void folders.close();
      await plugin.close();
    },
  };
}
