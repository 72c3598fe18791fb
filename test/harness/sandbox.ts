import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { afterExit } from "./processes.ts";

/** A home folder and an environment in which a host sees nothing of the user's own setup or keys. */
export interface Sandbox {
  home: string;
  env: Record<string, string>;
  remove(): void;
}

const INHERITED = ["LANG", "LC_ALL", "TERM", "COLORTERM", "TMPDIR", "USER", "BUN_JSC_useDFGJIT"];
const SWITCHED_OFF = [
  "AUTOUPDATE",
  "CLAUDE_CODE",
  "DEFAULT_PLUGINS",
  "EXTERNAL_SKILLS",
  "FFF",
  "FILEWATCHER",
  "FREE_MODELS",
  "LSP_DOWNLOAD",
  "MODELS_FETCH",
];

let scratch: string | undefined;

export function tempFolder(prefix: string): string {
  if (!scratch) {
    scratch = realpathSync(mkdtempSync(join(tmpdir(), "squad-")));
    // A host that is being killed at the same moment may still write a file, hence the second try.
    afterExit('rm -rf "$1"; sleep 1; rm -rf "$1"', scratch);
  }
  return mkdtempSync(join(scratch, `${prefix}-`));
}

export function removeFolder(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 5 });
}

/** opencode 1 installs its plugin package into every config folder, unless that looks done. */
export function skipPluginInstall(configFolder: string): void {
  mkdirSync(join(configFolder, "node_modules"), { recursive: true });
  const lock = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } };
  writeFileSync(join(configFolder, "package-lock.json"), JSON.stringify(lock));
}

export function createSandbox(extraEnv: Record<string, string> = {}): Sandbox {
  const home = tempFolder("home");
  skipPluginInstall(join(home, ".config", "opencode"));
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
  // The hosts go through their whole catalogue of models for each project that they load.
  writeFileSync(join(home, "models.json"), "{}");
  const env = {
    ...Object.fromEntries(INHERITED.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []))),
    ...Object.fromEntries(SWITCHED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER: "1",
    OPENCODE_MODELS_PATH: join(home, "models.json"),
    PATH: [dirname(rgPath), dirname(process.execPath), process.env.PATH].join(delimiter),
    SHELL: "/bin/bash",
    HOME: home,
    XDG_CONFIG_HOME: join(home, ".config"),
    XDG_DATA_HOME: join(home, ".local", "share"),
    XDG_STATE_HOME: join(home, ".local", "state"),
    XDG_CACHE_HOME: join(home, ".cache"),
    npm_config_offline: "true",
    npm_config_fetch_retries: "0",
    ...extraEnv,
  };
  return { home, env, remove: () => removeFolder(home) };
}
