import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Config, Model } from "@opencode-ai/sdk/v2";
import { parse } from "jsonc-parser";
import { isInside, readText, realPath } from "../../base/files.ts";
import type { ProjectDirs } from "../../base/project-dirs.ts";
import { opencode1Config } from "../../config/opencode-files.ts";
import type { LoadedAgent, Probe, Program } from "../report.ts";
import { type PermissionConfig, rulesFrom } from "./permissions.ts";

type Resolved = Config & { plugin_origins?: { spec: string | [string, unknown]; source: string }[] };

async function resolvedConfig(run: Program["run"], ...flags: string[]): Promise<Resolved> {
  const printed = await run("debug", "config", ...flags);
  // Another plugin may print before or after it.
  const json = /^\{$[\s\S]*?^\}$/m.exec(printed)?.[0];
  if (!json) throw new Error("opencode debug config printed no config.");
  return JSON.parse(json);
}

/** The host merges the files of its global folder, and names only the folder. */
function fileOf(source: string, path: string | undefined, dirs: ProjectDirs): string {
  const isUnlisted = path && ["plugin", "plugins"].some((name) => isInside(realPath(join(source, name)), path));
  if (isUnlisted || realPath(source) !== realPath(dirs.config)) return source;
  return opencode1Config("global", dirs).rivals.findLast((file) => parse(readText(file) ?? "")?.plugin) ?? source;
}

export const probe: Probe = {
  async loaded({ run }, dirs) {
    const config = await resolvedConfig(run);
    // `--pure` loads no plugin, so it shows what is the user's own. In turn, since a first start writes to their config.
    const own = await resolvedConfig(run, "--pure");
    const agents = Object.entries(config.agent ?? {}).map(([name, agent]): [string, LoadedAgent] => [
      name,
      {
        model: agent?.model,
        prompt: agent?.prompt,
        disabled: agent?.disable,
        rules: [config.permission, agent?.permission].flatMap((given) => rulesFrom(given as PermissionConfig)),
        ownPrompt: Boolean(own.agent?.[name]?.prompt),
      },
    ]);
    // The host does not say which plugins loaded, but the squad that runs adds its own skills folder.
    const roots = (config.skills?.paths ?? []).map((path) => realPath(join(path, "..")));
    const plugins = (config.plugin_origins ?? []).map(({ spec: entry, source }) => {
      const [spec, options] = typeof entry === "string" ? [entry] : entry;
      const path = spec.startsWith("file://") ? realPath(fileURLToPath(spec)) : undefined;
      const root = roots.find((one) => path && (one === path || isInside(join(one, "dist"), path)));
      return { spec, source: fileOf(source, path, dirs), options, folder: root ?? path, running: root !== undefined };
    });
    return { plugins, agents: Object.fromEntries(agents), defaultModel: config.model, smallModel: config.small_model };
  },

  async models({ run }) {
    const printed = await run("models", "--verbose");
    return [...printed.matchAll(/^(\S+\/\S.*?)\r?\n(\{$[\s\S]*?^\})/gm)].flatMap(([, id = "", json = ""]) => {
      const { cost, capabilities }: Model = JSON.parse(json);
      return capabilities.toolcall ? { id, inputUsd: cost.input, outputUsd: cost.output } : [];
    });
  },
};
