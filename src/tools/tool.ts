import type * as z from "zod";
import type { Squad } from "../runner/squad.ts";
import type { Session } from "../team/sessions.ts";

export interface ToolContext {
  squad: Squad;
  session: Session;
  agent: string;
  /** Fires on Esc. */
  signal: AbortSignal;
  /** Shows the user what is happening while the tool runs. */
  progress(text: string): void;
  /** Puts a permission request through the host's rules, and throws if it is refused. */
  confirm(permission: string, subject: string): Promise<void>;
}

/** A refusal is a result like any other. Every word of a description is paid for in each request. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  run(input: z.infer<Input>, context: ToolContext): Promise<string> | string;
}

export const defineTool = <Input extends z.ZodObject>(tool: Tool<Input>): Tool<Input> => tool;

/** Some providers send `null` for each argument that the model left out. */
export function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, field]) => (field === null ? [] : [[key, withoutNulls(field)]])),
  );
}

export function inputRefusal(tool: Tool, input: unknown): string | undefined {
  const faults = tool.input.safeParse(input).error?.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
  return faults && `Refused: ${faults.slice(0, 20).join("; ")}. Call ${tool.name} again with that mended.`;
}
