import { basename, delimiter, resolve } from "node:path";
import { statOf } from "../../base/files.ts";

const FALLBACKS: Partial<Record<NodeJS.Platform, string[]>> = {
  win32: ["pwsh", "powershell", "cmd"],
  darwin: ["/bin/zsh"],
};

/** In a command that makes the host ask. No "always" can match that, since those start with a program's name. */
export const ASK_MARK = "SQUAD_ASKS";

const nameOf = (shell: string): string => basename(shell).toLowerCase().replace(".exe", "");

const pathsOf = (program: string): string[] =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["", ".exe"].map((end) => resolve(folder, program + end)));

/** The shell of the host's `bash` tool, chosen as the host (1.19.5) does. It tells no plugin. */
export const shellOf = (configured?: string): string =>
  [configured || process.env.SHELL || [], FALLBACKS[process.platform] ?? "bash"]
    .flat()
    .filter((shell) => !["fish", "nu"].includes(nameOf(shell)))
    .flatMap(pathsOf)
    .find((path) => statOf(path) && !statOf(path)?.isDirectory()) ?? "/bin/sh";

/** The host's dialog shows the command and nothing else, so the question goes in front, as a command that does nothing. */
export function withQuestion(shell: string, question: string, command: string): string {
  const text = question.replace(/[^\p{L}\p{N} .,:/@*?_-]/gu, "");
  if (nameOf(shell) === "cmd") return `>nul echo ${ASK_MARK}: ${text} & ${command}`;
  if (["pwsh", "powershell"].includes(nameOf(shell)))
    return `& Out-Null -InputObject '${ASK_MARK}: ${text}'\n${command}`;
  return `${ASK_MARK}='${text}' true\n${command}`;
}
