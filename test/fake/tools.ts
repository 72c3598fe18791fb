// The host's own tools, as far as scripts use them. They work on real files.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import type { Call } from "../../src/base/host.ts";

export async function runShell({ command, cwd }: NonNullable<Call["shell"]>, env: object, signal: AbortSignal) {
  const child = spawn("bash", ["-c", `exec 2>&1; ${command}`], {
    cwd,
    env: { ...process.env, ...env },
    detached: true,
  });
  const kill = () => process.kill(-(child.pid as number), "SIGKILL");
  child.stdin.end();
  signal.addEventListener("abort", kill);
  const [output] = await Promise.all([text(child.stdout), once(child, "exit")]);
  signal.removeEventListener("abort", kill);
  return output;
}

export function runFileTool({ tool, paths: [path] }: Call, args: Record<string, string>): string {
  if (tool === "glob") return "No files found";
  if (tool === "read") return readFileSync(path, "utf8");
  if (tool === "write") {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, args.content);
    return "Wrote file successfully.";
  }
  if (tool !== "edit") throw new Error(`The fake host has no ${tool}.`);
  const old = readFileSync(path, "utf8");
  if (!old.includes(args.oldString)) throw new Error("Could not find oldString in the file.");
  writeFileSync(
    path,
    old[args.replaceAll ? "replaceAll" : "replace"](args.oldString, () => args.newString),
  );
  return "Edit applied successfully.";
}
