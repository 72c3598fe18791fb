/** Text typed at a decision that may not be a change request. The orchestrator hears it first, and can never sign. */
import { clip, paragraphs } from "../base/text.ts";
import type { RuleParts } from "../guard/guard.ts";
import { TIGHT_ROWS } from "../present/decision.ts";
import { builtSection } from "../runner/briefs.ts";
import { outcomeToTell } from "../runner/outcome.ts";
import { patchFor } from "../runner/patch.ts";
import type { JobFile } from "../store/job-file.ts";
import { hideSecrets } from "../store/secrets.ts";
import { JobWork } from "../workspace/job-work.ts";

const QUESTION =
  /[?\uff1f\u061f](?![\w.?=:(`'"])|(^|[.!] )\s*(why|what|which|how|(please )?(show|tell) me|(please )?explain)\b/im;
const ABOUT_GIT = /\b(on|to|as|in) an? (\w+ )?branch\b|\bpull request\b|\ban? PR\b|\b(commit|push) (it|this|that)\b/i;

const APPROVAL =
  /^\W*(ok(ay)?|yes|yep|lgtm|looks (good|fine)|approved?|accept|sign|ship it|go ahead|(a |new )?branch)\b(\W+(approved?|it|please|thanks|go ahead|to me))*\W*$/i;
const UNDONE = "NOTHING WAS CHANGED for your words. To have it done, type it here.";

/** To a developer who has asked something, a bare yes is the answer. */
export const isForOrchestrator = (text: string, isGate: boolean): boolean =>
  QUESTION.test(text.replace(/`[^`]*`/g, "")) || ABOUT_GIT.test(text) || (isGate && APPROVAL.test(text));

/** Words that have changed nothing must not look as if they had. */
export function tellNotActedOn(file: JobFile): void {
  if (!file.job.notices.includes(UNDONE)) file.append({ type: "notice_added", text: UNDONE });
}

export async function askOrchestrator(parts: RuleParts, file: JobFile, typed: string): Promise<string> {
  tellNotActedOn(file);
  const work = new JobWork(file);
  const { change } = await work.soFar();
  const patch = change && patchFor(parts, "orchestrator", (await work.repository.patch(change)).toString());
  const text = paragraphs(
    `Nothing is decided, since only a choice signs. The user typed:\n${clip(typed, 8000)}`,
    ABOUT_GIT.test(typed) &&
      "A branch or a pull request is no work for the squad: the user picks it among the choices at the acceptance.",
    builtSection(file.job),
    patch && `## The job's diff so far\n${patch}`,
    `More is in ${file.shown("")}. If their words also ask for a change, or answer a developer, call squad_run with any note in place of question: the plugin passes on their own words.`,
  );
  // In a small window the dialog would cover the answer.
  const isCovered = (parts.host.room(4, true)?.rows ?? TIGHT_ROWS) < TIGHT_ROWS;
  const then = isCovered
    ? ", and that any message brings the decision back"
    : " and, in this same turn, call question with questions: []";
  return outcomeToTell(hideSecrets(parts.dirs, text), ` your answer${then}`);
}
