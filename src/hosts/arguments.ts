/** Takes what a role sends to the host's own tools, where it has one plain meaning. */
import * as z from "zod";
import type { Host } from "../base/host.ts";
import { oneLine } from "../base/text.ts";
import { isOpaque } from "../config/roles/rights.ts";
import type { SquadConfig } from "../config/roles/squad-config.ts";
import { repair } from "../plugin/tools/repair.ts";
import { type Args, textOf } from "./calls.ts";

/** Of any of those tools, on either host. */
const OPTIONAL = ["task_id", "sessionID", "model", "background", "command", "workdir", "include", "path"];

const QUESTIONS = z.array(
  z.object({
    question: z.string(),
    header: z.string().optional(),
    options: z.array(z.unknown()),
    multiple: z.boolean().optional(),
  }),
);

function questionsOf(given: unknown): unknown {
  const questions = QUESTIONS.safeParse(repair(QUESTIONS, given)).data;
  if (!questions) return given;
  return questions.map((one) => ({
    ...one,
    header: one.header ?? oneLine(one.question, 30),
    options: one.options.map((option) => {
      const { label = option, description } = Object(option) as Args;
      return { label, description: description ?? "" };
    }),
  }));
}

/** `tool` goes by opencode 1's name, and `given` by the host's own. */
export async function repairedArgs(
  squadConfig: SquadConfig,
  host: Host,
  agent: string,
  tool: string,
  given: Args,
): Promise<Args> {
  // To an MCP tool, null may mean something.
  if (!squadConfig.role(agent) || (isOpaque(tool) && !["write", "apply_patch"].includes(tool))) return given;
  const isUnused = (key: string, value: unknown): boolean =>
    value === null ||
    (OPTIONAL.includes(key) && /^\s*(null|false)?\s*$/.test(`${value}`) && (tool === "task" || value === ""));
  const args = Object.fromEntries(Object.entries(given).filter(([key, value]) => !isUnused(key, value)));
  if (tool === "question") return { questions: questionsOf(args.questions) };
  if (tool !== "task") return args;
  for (const key of ["subagent_type", "agent"]) {
    const role = squadConfig.delegateNamed(textOf(args[key]));
    if (role) args[key] = role;
  }
  // An id that names no session is made up, and a fresh one is what is meant.
  for (const key of ["task_id", "sessionID"])
    if (key in args && !(await host.session(String(args[key])).catch(() => undefined))) delete args[key];
  return { ...args, description: textOf(args.description) ?? oneLine(textOf(args.prompt) ?? "", 40) };
}
