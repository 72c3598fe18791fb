import type { ToolContext } from "./tool.ts";

const MAX_SUBMISSION_CHARS = 1_000_000;

/** squad_plan, squad_report and squad_verdict each hand work in to whatever assigned it. */
export function submit(tool: string, work: unknown, { session, squad }: ToolContext): string {
  const duty = session.child?.duty;
  if (duty?.submission?.tool !== tool)
    return "You have no assignment from a job, so nothing is recorded. Say it in your answer instead.";
  if (duty.submitted) return "Refused: you have already handed in your work. End your turn with one line.";
  if (JSON.stringify(work).length > MAX_SUBMISSION_CHARS)
    return `Refused: that is over ${MAX_SUBMISSION_CHARS} characters. Shorten it and call ${tool} again.`;
  const refusal = duty.submission.submit(work as never);
  duty.submitted = !refusal;
  // A last model call would only say "Done".
  if (!refusal) squad.host.endTurn(session.id);
  return refusal ?? "Recorded.";
}
