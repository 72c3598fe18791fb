/** How a state should strike the eye. The board and the sidebar each have a colour for it. */
export type Tone = "busy" | "due" | "good" | "bad" | "quiet";

const STATES: Record<Exclude<Tone, "quiet">, string[]> = {
  busy: ["running", "writing", "checking", "in review", "active"],
  due: ["to sign", "escalated", "overruled", "interrupted", "unproven"],
  good: ["done", "designed", "approved", "finished", "passed"],
  bad: ["damaged", "failed", "rejected", "red", "red checks", "reviewed, with red checks"],
};

/** Of a job, a stage, a round, an agent or a step of intent. */
export const toneOf = (state: string): Tone =>
  (Object.keys(STATES) as (keyof typeof STATES)[]).find((tone) => STATES[tone].includes(state)) ?? "quiet";
