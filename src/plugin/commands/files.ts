import { join } from "node:path";
import * as z from "zod";
import { readMarkdown } from "../../config/roles/markdown.ts";

const COMMAND_NAMES = ["test", "review", "squad"] as const;

/** The body of a command's file is what the reviewer is told to do, or for /squad what the user is told last. */
export interface CommandFile {
  name: (typeof COMMAND_NAMES)[number];
  description: string;
  body: string;
}

export const loadCommands = (packageRoot: string): CommandFile[] =>
  COMMAND_NAMES.map((name) => {
    const { front, body } = readMarkdown(
      join(packageRoot, "commands", `${name}.md`),
      z.strictObject({ description: z.string() }),
    );
    return { name, description: front.description, body };
  });

/** Follows the verdict of a command, for the model alone. */
export const RELAY = "[squad] The user has read this. Sum it up in one sentence, and start nothing in this turn.";
