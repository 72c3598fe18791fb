import { WARNING_WORDS } from "../../present/proof-text.ts";
import type { RequirementView } from "../../present/requirements.ts";
import type { Badge } from "../../present/tones.ts";
import type { Job, Piece } from "../../workflow/job.ts";
import { isAlarm, standingProof } from "../../workflow/proof.ts";

/** What the checks, the proof or a reviewer has said about a place in the code. */
export interface Note extends Badge {
  kind: "warning" | "finding" | "noticed" | "requirement";
  text: string;
  /** As it was written: a `path:line`, a path, or prose that may hold some. */
  where: string;
  /** Whose lines `where` counts, if not those under review. */
  commit?: string;
}

/** The gravest first. */
export function notesOf(job: Job, piece: Piece, requirements: RequirementView[]): Note[] {
  const rounds = [piece, ...(piece === job.acceptance ? job.stages : [])].flatMap(({ rounds }) => rounds.at(-1) ?? []);
  const { warnings, noticed } = standingProof(job, piece);
  return [
    ...(piece.changes?.secrets ?? []).map(
      (where): Note => ({
        kind: "warning",
        label: "adds a secret",
        tone: "bad",
        text: "or the placeholder for one",
        where,
      }),
    ),
    ...warnings.map(
      (warning): Note => ({
        ...warning,
        kind: "warning",
        label: WARNING_WORDS[warning.kind],
        tone: isAlarm(warning) ? "bad" : "due",
        commit: rounds.find(({ proof }) => proof?.warnings.includes(warning))?.commit,
      }),
    ),
    ...rounds.flatMap(({ reviews, commit }) =>
      reviews.flatMap(({ role, verdict, findings }) =>
        findings.map(
          ({ where, problem }): Note => ({
            kind: "finding",
            label: role,
            tone: verdict === "reject" ? "bad" : "due",
            text: problem,
            where,
            commit,
          }),
        ),
      ),
    ),
    ...requirements.flatMap(({ id, label, tone, text, evidence: where, commit }): Note | [] =>
      where ? { kind: "requirement", label: `${id} ${label}`, tone, text, where, commit } : [],
    ),
    ...noticed.map(
      (where): Note => ({
        kind: "noticed",
        label: "noticed",
        tone: "good",
        text: "The tests notice a fault in this line",
        where,
        commit: rounds.find(({ proof }) => proof?.noticed?.includes(where))?.commit,
      }),
    ),
  ];
}
