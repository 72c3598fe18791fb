import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { AGENT_VARIABLE } from "../base/project-dirs.ts";
import { messageOf } from "../base/text.ts";

const HEAD_BYTES = 64 * 1024;
const TAIL_BYTES = 192 * 1024;

/**
 * The command gets no input. Our end of the pipe is kept as a lifeline: when this process dies, even by SIGKILL,
 * the pipe closes and the watcher ends the whole group, so no check outlives its host.
 */
const WITH_LIFELINE =
  'exec 3<&0 </dev/null; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$0" -c "$1" 3<&- 2>&1';

export interface Exit {
  code: number | null;
  timedOut: boolean;
  /** The start and the end of what it printed. */
  output: string;
}

export interface Where {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** By default bash, and on Windows cmd. */
  shell?: string;
}

function start(command: string, { cwd, env: given, shell }: Where): ChildProcess {
  // CI makes test runners run once instead of watching.
  const env = { ...given, CI: "true", NO_COLOR: "1", PWD: cwd, [AGENT_VARIABLE]: "1" };
  if (process.platform === "win32")
    return spawn(command, { cwd, env, shell: shell ?? true, windowsHide: true, stdio: ["ignore", "pipe", "pipe"] });
  const bash = existsSync("/bin/bash") ? "/bin/bash" : "/bin/sh";
  // As `sh`, bash leaves the start-up files to the shell that runs the command.
  return spawn(bash, ["-c", WITH_LIFELINE, shell ?? bash, command], { argv0: "sh", cwd, env, detached: true });
}

function killTree({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  try {
    if (process.platform === "win32")
      spawn("taskkill", ["/pid", String(pid), "/T", "/F"], { windowsHide: true }).on("error", () => {});
    else process.kill(-pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}

/** Runs a shell command to its end, and leaves nothing of it running. Memory is bounded however much it prints. */
export function runShell(command: string, where: Where, timeoutMs: number, signal: AbortSignal): Promise<Exit> {
  return new Promise((resolve) => {
    const child = start(command, where);
    const head: Buffer[] = [];
    const tail: Buffer[] = [];
    let [headBytes, tailBytes, cutBytes, timedOut] = [0, 0, 0, false];
    const keep = (chunk: Buffer): void => {
      if (headBytes < HEAD_BYTES) {
        head.push(chunk);
        headBytes += chunk.length;
        return;
      }
      tail.push(chunk);
      tailBytes += chunk.length;
      while (tail[0] && tailBytes - tail[0].length >= TAIL_BYTES) {
        const dropped = tail.shift()?.length ?? 0;
        tailBytes -= dropped;
        cutBytes += dropped;
      }
    };
    const kill = (): void => killTree(child);
    const timer = setTimeout(
      () => {
        timedOut = true;
        kill();
      },
      Math.min(timeoutMs, 2 ** 31 - 1),
    );
    const end = (code: number | null): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", kill);
      for (const stream of child.stdio) stream?.destroy();
      const cut = Buffer.from(cutBytes > 0 ? `\n[${cutBytes} bytes cut]\n` : "");
      resolve({ code, timedOut, output: Buffer.concat([...head, cut, ...tail]).toString() });
    };
    signal.addEventListener("abort", kill);
    if (signal.aborted) kill();
    child.stdout?.on("data", keep);
    child.stderr?.on("data", keep);
    child.on("error", (error) => {
      keep(Buffer.from(messageOf(error)));
      end(127);
    });
    child.on("close", end);
    child.on("exit", (code) => {
      if (process.platform !== "win32") kill();
      // A server that left the group would hold the pipe open for ever.
      setTimeout(() => end(code), 300).unref();
    });
  });
}
