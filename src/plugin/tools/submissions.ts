import type { ToolContext } from "./tool.ts";

const MAX_SUBMISSION_CHARS = 1_000_000;

/** squad_plan, squad_report and squad_verdict each hand work in to whatever assigned it. */
export function submit(tool: string, work: unknown, { session }: ToolContext): string {
  const duty = session.child?.duty;
  if (duty?.desk?.tool !== tool)
    return "You have no assignment from a job, so nothing is recorded. Say it in your answer instead.";
  if (duty.submitted) return "Refused: you have already handed in your work. End your turn with one line.";
  if (JSON.stringify(work).length > MAX_SUBMISSION_CHARS)
    return `Refused: that is over ${MAX_SUBMISSION_CHARS} characters. Shorten it and call ${tool} again.`;
  const refusal = duty.desk.submit(work);
  duty.submitted = !refusal;
  return refusal ?? "Recorded. End your turn with one line.";
}
