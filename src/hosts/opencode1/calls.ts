import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { relativePath } from "../../base/files.ts";
import type { Call, Rule } from "../../base/host.ts";
import { actionFor } from "../../config/roles/rules.ts";
import type { Instruction } from "../../plugin/tool-calls.ts";
import { type Args, patchPaths } from "../calls.ts";
import { withQuestion } from "./shell.ts";

/** The host reads a file that a task's prompt mentions as `@path`, past every permission. A backtick makes it plain text. */
export const withoutMentions = (directory: string, prompt: string): string =>
  prompt.replace(/(?<![\w`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)/g, (mention, path: string) =>
    path && existsSync(resolve(directory, path.replace(/^~(?=\/)/, homedir()))) ? `\`${path}\`` : mention,
  );

interface Prompting {
  /** The agent's rules as the host applies them. */
  rules: Rule[];
  worktree: string;
  shell: string;
  /** Permissions that the user has answered with "always", after which the host asks no more. */
  always: Set<string>;
}

/** Sees to it that the host asks the user about this call, or throws. */
export function ensurePrompt(
  call: Call,
  args: Args,
  { ask: why = "", covers, asker }: Instruction,
  { rules, worktree, shell, always }: Prompting,
): void {
  const asksFor = (subject: string): boolean => actionFor(rules, call.permission, subject) === "ask";
  if (call.shell) {
    args.command = withQuestion(shell, `May ${asker} go ahead with ${why}?`, call.shell.command);
    return;
  }
  // The host does not look at where a patch moves a file.
  const checked =
    call.tool === "apply_patch" ? call.paths.slice(0, patchPaths(String(args.patchText)).sources.length) : call.paths;
  const overridden = always.has(call.permission) && covers !== undefined;
  if (!overridden && checked.some((path) => asksFor(relativePath(worktree, path)))) return;
  throw new Error(
    `Refused: ${why} needs the user's yes, and opencode would not ask for it this way. Use the file's own path with a plain read, edit or write; if that is refused too, use a shell command, for which the user is asked.`,
  );
}
