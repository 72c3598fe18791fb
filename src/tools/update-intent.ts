import * as z from "zod";
import { lines, oneLine } from "../base/text.ts";
import { intentLine } from "../view/text.ts";
import { defineTool } from "./tool.ts";

export const updateIntent = defineTool({
  name: "update_intent",
  description: "Show the user your whole plan for this turn, at most 7 steps. Not for jobs.",
  input: z.object({
    steps: z
      .array(z.object({ text: z.string(), status: z.enum(["pending", "active", "done", "dropped"]) }))
      .refine(({ length }) => length <= 7, "expected at most 7 steps; merge some"),
  }),
  run({ steps }, { squad, session }) {
    const intent = steps.map(({ text, status }) => ({ text: oneLine(text, 120), status }));
    squad.roster.update(session, { intent });
    if (intent.length > 0) squad.host.toast(lines(...intent.map(intentLine)));
    return "Shown.";
  },
});
