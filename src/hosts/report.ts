/** What `doctor` and the model picker learn from a host, in the same words for each. */
import type { Readable } from "node:stream";
import type { Rule } from "../base/host.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";

/** The host's program, in the project folder. */
export interface Program {
  /** Returns what it prints. */
  run(...args: string[]): Promise<string>;
  /** For a server, which the caller ends. */
  start(args: string[], env: Record<string, string>): { stdout: Readable; kill(): void };
}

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
  ownPrompt?: boolean;
}

export interface Loaded {
  /**
   * Weakest first. `running` is set where the host has run the squad from that path. `source` is the config that
   * lists it, or a folder where it is loaded for lying there.
   */
  plugins: { spec: string; source: string; options?: unknown; folder?: string; running: boolean }[];
  agents: Record<string, LoadedAgent | undefined>;
  defaultModel?: string;
  smallModel?: string;
}

export interface Probe {
  loaded(program: Program, dirs: ProjectDirs): Promise<Loaded>;
  /** The models that can call tools. */
  models(program: Program, dirs: ProjectDirs): Promise<OfferedModel[]>;
}
