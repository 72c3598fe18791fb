// Seeded random journals in format 1, with what version 0.1.0 made of every prefix.
import { load } from "./stored.ts";

export interface PieceView {
  id: string;
  status: string;
  failures: number;
  /** The reason. */
  stall?: string;
  overruled?: { unmet: string[]; problems: string[] };
  /** Each round's result, or null for one that has none. */
  rounds: ("red" | "rejected" | "passed" | null)[];
}

export interface View {
  outcome?: string;
  requirementsStatus: string;
  /** The design, the stages, the acceptance. */
  pieces: PieceView[];
  excused: string[];
  allowanceUsd: number;
  holds: { test?: string; review?: string };
  decisions: number;
  due?: { kind: string; piece?: string };
}

export interface Journal {
  seed: number;
  entries: ({ v: 1; at: string; type: string } & Record<string, unknown>)[];
  /** `views[n]` is the job after `entries[0]` to `entries[n]`. */
  views: View[];
}

/** Of each view, only the fields that differ from the one before are stored, with null for one that is gone. */
export type StoredJournal = Omit<Journal, "views"> & { changes: object[] };

export const loadJournals = (): Journal[] =>
  load<StoredJournal[]>("journals").map(({ changes, ...journal }) => {
    const fields = {};
    const views = changes.map((change) => {
      const present = Object.entries(Object.assign(fields, change)).filter(([, value]) => value !== null);
      return structuredClone(Object.fromEntries(present)) as unknown as View;
    });
    return { ...journal, views };
  });
