/** What `doctor` and the model picker learn from a host, in the same words for each. */
import type { Rule } from "../base/host.ts";
import type { Place } from "../base/place.ts";

/** Runs the host's program in the project folder, and returns what it prints. */
export type RunHost = (...args: string[]) => Promise<string>;

export interface OfferedModel {
  id: string;
  /** Per million tokens. Zero where the host knows no price. */
  inputUsd: number;
  outputUsd: number;
}

export interface LoadedAgent {
  model?: string;
  prompt?: string;
  disabled?: boolean;
  /** As the host applies them. What no rule matches is allowed. */
  rules: Rule[];
  /** Set where the user's own config gives an agent of this name a prompt. */
  shadow?: { file?: string };
}

export interface Loaded {
  /** Weakest first. `running` is set where the host has run the squad from that path. */
  plugins: { spec: string; source: string; options?: unknown; folder?: string; running: boolean }[];
  agents: Record<string, LoadedAgent | undefined>;
  defaultModel?: string;
  smallModel?: string;
}

export interface Probe {
  loaded(run: RunHost, place: Place): Promise<Loaded>;
  /** The models that can call tools. */
  models(run: RunHost): Promise<OfferedModel[]>;
}
