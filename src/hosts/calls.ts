/** What the hosts' tool calls have in common. */
import { resolve } from "node:path";
import type { Call, Question } from "../base/host.ts";
import { oneLine } from "../base/text.ts";
import type { Instruction } from "../plugin/tool-calls.ts";
import { inputRefusal, repaired, TOOLS } from "../plugin/tools/contract.ts";

export type Args = Record<string, unknown>;

const PERMISSIONS: Record<string, string> = {
  write: "edit",
  apply_patch: "edit",
  multiedit: "edit",
  read_mcp_resource: "mcp_resource",
};

export const textOf = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);

/** `tool` and `args` go by opencode 1's names. */
export function callOf(directory: string, who: Pick<Call, "id" | "session" | "agent">, tool: string, args: Args): Call {
  const call: Call = { ...who, tool, permission: PERMISSIONS[tool] ?? tool, paths: [] };
  if (tool === "bash") {
    const cwd = resolve(directory, textOf(args.workdir) ?? ".");
    call.shell = { command: textOf(args.command) ?? "", cwd, background: args.background === true };
  } else if (tool === "task") {
    call.delegation = {
      role: String(args.subagent_type),
      resume: textOf(args.task_id),
      picksModel: Boolean(args.model),
      background: args.background === true,
    };
  } else if (tool === "question") call.hasQuestions = Array.isArray(args.questions) && args.questions.length > 0;
  else if (["read", "edit", "grep"].includes(call.permission)) {
    const { sources, targets } = patchPaths(textOf(args.patchText) ?? "");
    const named = tool === "apply_patch" ? [...sources, ...targets] : [textOf(args.filePath ?? args.path) ?? []].flat();
    call.paths = named.map((path) => resolve(directory, path));
  }
  call.partial = tool === "read" ? Boolean(args.limit) || Number(args.offset) > 1 : tool !== "write";
  call.subject = textOf(args.url ?? args.pattern ?? args.name ?? args.query);
  return call;
}

export const writtenText = (args: Args): string => textOf(args.content ?? args.newString ?? args.patchText) ?? "";

/** The files that a patch in both hosts' format touches, and those that it moves them to. */
export function patchPaths(patch: string): { sources: string[]; targets: string[] } {
  const after = (header: RegExp): string[] => [...patch.matchAll(header)].map(([, path = ""]) => path.trim());
  return {
    sources: after(/^\s*\*\*\* (?:Add|Update|Delete) File:(.+)$/gm),
    targets: after(/^\s*\*\*\* Move to:(.+)$/gm),
  };
}

/** The arguments that a call which was let through runs with. Throws if they are wrong for a tool of ours. */
export function finalArgs(call: Call, args: Args, { question, tag }: Instruction): Args {
  if (question) return { questions: [question] };
  if (tag && call.hasQuestions) {
    const tagged = (args.questions as Question[]).map((one) => ({ ...one, question: `[${tag}] ${one.question}` }));
    return { ...args, questions: tagged };
  }
  const own = TOOLS.find(({ name }) => name === call.tool);
  if (!own) return { ...args };
  // A host's own check of the arguments does not say what is wrong.
  const given = repaired(own, args) as Args;
  const refusal = inputRefusal(own, given);
  if (refusal) throw new Error(refusal);
  return given;
}

export function titleOf(tool: string, { filePath, pattern, path, command, name, status, verdict }: Args): string {
  return oneLine(`${tool} ${filePath ?? pattern ?? path ?? command ?? name ?? status ?? verdict ?? ""}`, 200);
}
