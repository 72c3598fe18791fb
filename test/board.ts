// The board and the sidebar as a user gets them, and a browser to look at the board with.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { CHECKOUT, CLI } from "./cli.ts";
import type { Workspace } from "./harness/workspace.ts";
import { chromiumPath } from "./programs.ts";

export async function launchChromium() {
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: chromiumPath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Runs `opencode-squad web`, and resolves once it has printed its address. */
export function startBoard({ dir, env }: { dir: string; env: NodeJS.ProcessEnv }) {
  const child = spawn(process.execPath, [CLI, "web"], { cwd: dir, env, stdio: ["ignore", "pipe", "pipe"] });
  const stop = () => {
    process.off("exit", stop);
    child.kill();
  };
  process.on("exit", stop);
  return new Promise<{ address: string; stop(): void }>((resolve, reject) => {
    let printed = "";
    const hear = (chunk: Buffer) => {
      printed += chunk;
      const address = /(http:\S+)\n/.exec(printed)?.[1];
      if (address) resolve({ address, stop });
    };
    child.stdout.on("data", hear);
    child.stderr.on("data", hear);
    child.on("close", () => reject(new Error(`The board did not start: ${printed}`)));
  });
}

/** What the installer does for opencode 1. opencode 2 finds the sidebar through the plugin's own entry. */
export const listSidebar = ({ write, env }: Workspace) =>
  write(join(env.XDG_CONFIG_HOME, "opencode", "tui.json"), JSON.stringify({ plugin: [pathToFileURL(CHECKOUT)] }));
