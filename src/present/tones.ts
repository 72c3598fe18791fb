import type { AgentState, IntentStep } from "../agents/roster.ts";

/** The kind of a state, for which the board and the sidebar each have a colour. */
export type Tone = "busy" | "due" | "good" | "bad" | "quiet";

/** A state in words, with its tone beside it, so that no view has to read the words. */
export interface Badge {
  label: string;
  tone: Tone;
}

export const AGENT_TONES: Record<AgentState, Tone> = {
  queued: "quiet",
  running: "busy",
  idle: "quiet",
  finished: "good",
  failed: "bad",
  stopped: "quiet",
  interrupted: "due",
};

export const INTENT_TONES: Record<IntentStep["status"], Tone> = {
  pending: "quiet",
  active: "busy",
  done: "good",
  dropped: "quiet",
};
