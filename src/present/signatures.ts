import type { Choice } from "../workflow/events.ts";
import type { Job } from "../workflow/job.ts";
import { CHOICE_LABELS, VIA_WORDS } from "./labels.ts";
import type { Badge, Tone } from "./tones.ts";

/** A decision that the human has made. Its label is their choice. */
export interface DecisionView extends Badge {
  at: string;
  about: string;
  /** What they typed. */
  text?: string;
  who: string;
  hash: string;
  commit?: string;
}

/** Every other choice is a way of saying yes. */
const TONES: Partial<Record<Choice, Tone>> = {
  change: "due",
  overrule: "due",
  replan: "quiet",
  retry: "quiet",
  cancel: "bad",
};

export const decisionViews = ({ decisions }: Job): DecisionView[] =>
  decisions.map(({ at, kind, piece, choice, text, by, via, hash, commit }) => ({
    at,
    about: piece && piece !== kind ? `${kind}: ${piece}` : kind,
    label: CHOICE_LABELS[choice],
    tone: TONES[choice] ?? "good",
    text,
    who: `${by}, ${VIA_WORDS[via]}`,
    hash,
    commit,
  }));
