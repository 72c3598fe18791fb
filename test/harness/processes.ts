import { execFileSync, spawn } from "node:child_process";
import type { Socket } from "node:net";

export interface Command {
  binary: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

/**
 * Runs a shell script once this process is gone, and returns a way to call that off.
 * Exit handlers miss a killed test worker, but the pipe that the script waits on closes however we end.
 */
export function afterExit(script: string, ...args: string[]): () => void {
  const watcher = spawn("sh", ["-c", `read _; ${script}`, "sh", ...args], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  watcher.unref();
  (watcher.stdin as Socket).unref();
  return () => watcher.kill("SIGKILL");
}

/** Hosts start shell commands in groups of their own, so killing the host's group would miss them. */
export function killTree(root: number): void {
  const table = execFileSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((row) => row.trim().split(/\s+/).map(Number) as [pid: number, parent: number]);
  const tree = [root];
  for (const member of tree) tree.push(...table.filter(([, parent]) => parent === member).map(([pid]) => pid));
  for (const pid of tree) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has ended by itself since the listing.
    }
  }
}

/** Starts a process that cannot outlive this one, and collects what it prints. */
export function start({ binary, args, cwd, env }: Command) {
  // opencode trusts PWD over the real working folder.
  const child = spawn(binary, args, {
    cwd,
    env: { ...env, PWD: cwd },
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const callOff = afterExit('kill -9 "-$1"', String(child.pid));
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  const running = () => child.exitCode === null && child.signalCode === null;
  const ended = new Promise<number | null>((resolve, reject) => child.on("close", resolve).on("error", reject));
  child.on("exit", callOff);
  return {
    output,
    running,
    ended,
    async kill({ children = true } = {}) {
      if (child.pid && running() && children) killTree(child.pid);
      else child.kill("SIGKILL");
      child.stdout.destroy();
      child.stderr.destroy();
      await ended;
    },
  };
}
