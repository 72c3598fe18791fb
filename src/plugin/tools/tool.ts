import type { Session } from "../../agents/sessions.ts";
import type { Squad } from "../../runner/squad.ts";
import type { Prompts } from "../prompts.ts";
import type { Questions } from "../questions.ts";
import type { InputOf, ToolName } from "./contract.ts";

export interface ToolContext {
  squad: Squad;
  questions: Questions;
  prompts: Prompts;
  session: Session;
  agent: string;
  /** Fires on Esc. */
  signal: AbortSignal;
  /** Shows the user what is happening while the tool runs. */
  progress(text: string): void;
  /** Puts a permission request through the host's rules, and throws if it is refused. */
  confirm(permission: string, subject: string): Promise<void>;
}

/** A refusal is a result like any other. */
export type Run<Name extends ToolName> = (input: InputOf<Name>, context: ToolContext) => Promise<string> | string;
