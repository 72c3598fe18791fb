import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { afterExit, killTree } from "./processes.ts";
import type { Workspace } from "./workspace.ts";

/** An editor that speaks ACP to the host, and can show no question. */
export async function openEditor({ host, dir: cwd, env }: Workspace) {
  const child = spawn(host.binary(), ["acp"], {
    cwd,
    env: { ...env, PWD: cwd },
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const callOff = afterExit('kill -9 "-$1"', String(child.pid));
  const send = (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const pending: ((reply: { result?: { sessionId: string }; error?: object }) => void)[] = [];
  let said = "";
  createInterface(child.stdout).on("line", (line) => {
    const { id, method, params, ...reply } = JSON.parse(line);
    if (!method) pending[id](reply);
    if (params?.update?.sessionUpdate === "agent_message_chunk") said += params.update.content.text;
    if (method === "session/request_permission")
      send({ id, result: { outcome: { outcome: "selected", optionId: "once" } } });
  });
  async function request(method: string, params: object) {
    const { result, error } = await new Promise<Parameters<(typeof pending)[0]>[0]>((resolve) =>
      send({ id: pending.push(resolve) - 1, method, params }),
    );
    if (error) throw new Error(`${method}: ${JSON.stringify(error)}`);
    return result;
  }
  await request("initialize", { protocolVersion: 1, clientCapabilities: {} });
  const session = await request("session/new", { cwd, mcpServers: [] });
  return {
    async say(text: string) {
      said = "";
      await request("session/prompt", { sessionId: session?.sessionId, prompt: [{ type: "text", text }] });
      return said;
    },
    close() {
      callOff();
      killTree(child.pid as number);
    },
  };
}
