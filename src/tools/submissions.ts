import * as z from "zod";
import { planSchema, verdictSchema } from "../workflow/events.ts";
import { defineTool, type Tool } from "./tool.ts";

const MAX_SUBMISSION_CHARS = 1_000_000;

/** A tool that hands work in to whatever assigned it. */
const submission = (name: string, description: string, input: z.ZodObject): Tool =>
  defineTool({
    name,
    description,
    input,
    run(work, { session }) {
      const duty = session.child?.duty;
      if (duty?.desk?.tool !== name)
        return "You have no assignment from a job, so nothing is recorded. Say it in your answer instead.";
      if (duty.submitted) return "Refused: you have already handed in your work. End your turn with one line.";
      if (JSON.stringify(work).length > MAX_SUBMISSION_CHARS)
        return `Refused: that is over ${MAX_SUBMISSION_CHARS} characters. Shorten it and call ${name} again.`;
      const refusal = duty.desk.submit(work);
      duty.submitted = !refusal;
      return refusal ?? "Recorded. End your turn with one line.";
    },
  });

export const squadPlan = submission("squad_plan", "Hand in the plan.", planSchema);

export const squadReport = submission(
  "squad_report",
  "End your assignment.",
  z.object({
    status: z.enum(["done", "blocked"]),
    summary: z.string().describe("What you did and how to try it, or the question that blocks you"),
  }),
);

export const squadVerdict = submission("squad_verdict", "Hand in your verdict.", verdictSchema);
