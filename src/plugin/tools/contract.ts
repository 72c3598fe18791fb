import * as z from "zod";
import { planSchema, verdictSchema } from "../../workflow/events.ts";
import { repair } from "./repair.ts";

// The tools as a model sees them. Every word here is paid for in each request, so bounds are
// refinements, which a schema does not show. A host loads this file at start, and the tools themselves later.

const sized = (maxChars: number) =>
  z.string().refine((text) => text.trim() !== "" && text.length <= maxChars, `expected 1 to ${maxChars} characters`);

const CONTRACT = {
  squad_start: {
    description: "Open a job. With the open job's title, replaces its requirements.",
    input: z.object({
      title: sized(200),
      requirements: z
        .array(sized(2000))
        .refine(({ length }) => length >= 1 && length <= 100, "expected 1 to 100 requirements"),
      context: z
        .string()
        .refine(({ length }) => length <= 20_000, "expected at most 20000 characters")
        .optional()
        .describe("What you and the explorer found, with paths"),
      quick: z.boolean().optional().describe("No design: for a bug or a few files"),
      checks: z.array(z.string()).optional().describe("If quick, shell commands that test the project"),
      amend: z.boolean().optional().describe("Retitle the open job"),
      separate: z.boolean().optional().describe("Park the open job"),
    }),
  },
  squad_run: {
    description: "Run the open job until the user is needed or it ends. Safe at any time.",
    input: z.object({
      job: z.string().optional().describe("Only for a parked job, or another session's"),
      note: z.string().optional().describe("The user's new words, for the next assignment"),
    }),
  },
  squad_plan: { description: "Hand in the plan.", input: planSchema },
  squad_report: {
    description: "End your assignment.",
    input: z.object({
      status: z.enum(["done", "blocked"]),
      summary: z.string().describe("What you did, or the question that blocks you"),
      howToTry: z.string().optional().describe("For the user"),
      forReviewer: z.string().optional().describe("Why a test changed or a finding is wrong"),
    }),
  },
  squad_verdict: { description: "Hand in your verdict.", input: verdictSchema },
  teammate: {
    description: "Background agents. Each report reaches you by itself; wait only if you need it now.",
    input: z.object({
      op: z.enum(["spawn", "wait", "stop", "status"]),
      name: z.string().optional().describe("A slug"),
      prompt: z.string().optional().describe("Its whole brief"),
      role: z.string().optional().describe("Default developer; explorer is read-only"),
      timeoutSeconds: z.number().optional(),
    }),
  },
  schedule: {
    description: "One-shot reminders to yourself. They never start a turn.",
    input: z.object({
      op: z.enum(["create", "list", "cancel"]),
      note: z.string().optional(),
      delaySeconds: z.number().optional(),
      fireAt: z.string().optional().describe("RFC 3339, instead of a delay"),
      id: z.string().optional(),
    }),
  },
  update_intent: {
    description: "Show the user your whole plan for this turn, at most 7 steps. Not for jobs.",
    input: z.object({
      steps: z
        .array(z.object({ text: z.string(), status: z.enum(["pending", "active", "done", "dropped"]) }))
        .refine(({ length }) => length <= 7, "expected at most 7 steps; merge some"),
    }),
  },
};

export type ToolName = keyof typeof CONTRACT;
export type InputOf<Name extends ToolName> = z.infer<(typeof CONTRACT)[Name]["input"]>;

export interface Tool {
  name: ToolName;
  description: string;
  input: z.ZodObject;
}

export const TOOLS: Tool[] = (Object.keys(CONTRACT) as ToolName[]).map((name) => ({ name, ...CONTRACT[name] }));

export const repaired = (tool: Tool, input: unknown): unknown => repair(tool.input, input);

export function inputRefusal(tool: Tool, input: unknown): string | undefined {
  const faults = tool.input.safeParse(input).error?.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
  return faults && `Refused: ${faults.slice(0, 20).join("; ")}. Call ${tool.name} again with that mended.`;
}
