import type { IntentStep } from "../agents/roster.ts";
import { counted, lines, listOf, oneLine, paragraphs } from "../base/text.ts";
import { isAlarm } from "../workflow/proof.ts";
import { hasEnded, type JobView } from "./jobs.ts";
import { warningText } from "./proof-text.ts";

export const MAX_ENDED = 5;

function jobText(view: JobView): string {
  const { id, title, phase, state, standing, stages, cost, foreign } = view;
  const origin = foreign && state !== "damaged" ? " (from another machine)" : "";
  const alarms = [
    ...(view.secrets.length > 0 ? [`adds a secret: ${listOf(view.secrets, 4)}`] : []),
    ...(view.unmet.length > 0 ? [`left unmet by overrule: ${view.unmet.join(", ")}`] : []),
    ...view.warnings.filter(isAlarm).slice(0, 5).map(warningText),
  ].map((text) => `  ! ${oneLine(text, 240)}`);
  if (hasEnded(view) || !phase)
    return lines(
      oneLine(
        `${id}: ${state === "damaged" ? "damaged: " : ""}${standing}${phase ? `, ${cost.text}` : ""}${origin}${title === id ? "" : ` · ${title}`}`,
      ),
      view.delivered && `  ${oneLine(`on the branch ${view.delivered.branch} ${view.delivered.url ?? ""}`)}`,
      ...alarms,
    );
  return lines(
    oneLine(`${id}: ${title}${origin}`),
    `  ${phase} phase, ${state === "waiting" ? "" : `${view.label}: `}${oneLine(standing, 300)}`,
    ...stages.map(
      (stage) =>
        `  - ${oneLine(stage.id)}: ${stage.label}${stage.state === "waiting" && stage.round === 1 ? "" : `, round ${stage.lastRound}`}`,
    ),
    ...alarms,
    `  cost ${cost.text}`,
  );
}

/** `views` are those of every open or damaged job, and of the latest that have ended. */
export function jobsText(views: JobView[], jobCount: number): string {
  if (views.length === 0) return "No jobs here yet. Switch to the orchestrator and describe a feature.";
  const older = jobCount - views.length;
  return paragraphs(
    ...views.filter((view) => !hasEnded(view)).map(jobText),
    lines(
      ...views.filter(hasEnded).map(jobText),
      older > 0 && `… and ${counted(older, "older job")} in .boards/README.md`,
    ),
  );
}

const INTENT_MARKS: Record<IntentStep["status"], string> = { pending: "○", active: "●", done: "✓", dropped: "✗" };

export const intentLine = ({ text, status }: IntentStep): string => `${INTENT_MARKS[status]} ${text}`;
