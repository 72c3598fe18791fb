// The board and the sidebar as a user gets them, and a browser to look at the board with.
import { spawn } from "node:child_process";
import { request } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import type { TestContext } from "vitest";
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

export const MARKUP = '<img src="x" onerror="document.title=1">';

export async function boardOf(project: Workspace, { onTestFinished }: TestContext) {
  const { address, stop } = await startBoard(project);
  onTestFinished(stop);
  const { origin, searchParams } = new URL(address);
  const token = searchParams.get("token") ?? "";
  /** Not fetch, which will not send another Host. */
  const call = (path: string, { body, headers }: { body?: object; headers?: object } = {}) =>
    new Promise<{ status?: number; text: string; policy: unknown }>((resolve, reject) => {
      const options = { method: body ? "POST" : "GET", headers: { authorization: `Bearer ${token}`, ...headers } };
      request(origin + path, options, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        resolve({ status: response.statusCode, text, policy: response.headers["content-security-policy"] });
      })
        .on("error", reject)
        .end(JSON.stringify(body));
    });
  const get = async (path: string) => JSON.parse((await call(path)).text);
  return { address, origin, token, stop, call, get };
}

/** `faults` gathers the page's errors, breaches of its policy, and requests to anywhere else. */
export async function openBoard(project: Workspace, context: TestContext) {
  const board = await boardOf(project, context);
  const browser = await launchChromium();
  context.onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (sent) => sent.url().startsWith(board.origin) || faults.push(sent.url()));
  await page.goto(board.address);
  const see = (text: string | RegExp) => page.getByText(text).first().waitFor();
  return { ...board, page, faults, see };
}

export async function approveByKeyboard(page: Page, gate: string) {
  const form = page.getByRole("region", { name: `Sign ${gate}` });
  await form.getByRole("radio", { name: "Not now", checked: true }).press("ArrowDown");
  await page.keyboard.press("Enter");
  await form.waitFor({ state: "detached" });
}
