import { oneLine } from "../base/text.ts";
import type { AgentView } from "../present/agents.ts";
import { hasEnded, type JobView } from "../present/jobs.ts";
import { usdText } from "../present/labels.ts";
import { intentLine } from "../present/text.ts";
import type { Badge, Tone } from "../present/tones.ts";

/** Agents at work always show. Of the others, only the latest. */
const MAX_ENDED_AGENTS = 4;

/** One line of the sidebar. Its text gives way where the note beside it needs the room. */
export interface Line {
  text: string;
  tone?: Tone;
  bold?: boolean;
  wraps?: boolean;
  note?: string;
  noteTone?: Tone;
}

const MARKS: Record<Tone, string> = { busy: "●", due: "▲", good: "✓", bad: "✗", quiet: "○" };

const stateLine = (text: string, { label, tone }: Badge): Line => ({
  text,
  note: `${label} ${MARKS[tone]}`,
  noteTone: tone,
});

function jobLines(job: JobView): Line[] {
  const { title, phase, due, stages } = job;
  if (hasEnded(job)) return [stateLine(oneLine(title), job)];
  return [
    { text: oneLine(title, 100), wraps: true },
    ...(due
      ? [{ text: `${MARKS.due} Needs you: ${oneLine(due)}`, tone: "due", bold: true, wraps: true } as const]
      : []),
    { ...stateLine(`${phase} phase`, due ? { ...job, label: job.state } : job), tone: "quiet" },
    ...stages.map(({ id, label, tone, lastRound }) =>
      stateLine(`  ${oneLine(id)}`, { label: `round ${lastRound}, ${label}`, tone }),
    ),
  ];
}

function agentLines(agents: AgentView[]): Line[] {
  const ended = agents.filter(({ live, depth }) => !live && depth > 0);
  const kept = new Set(
    [...agents.filter(({ live }) => live), ...ended.slice(-MAX_ENDED_AGENTS)].map(({ session }) => session),
  );
  // Children come after their parents, so going backwards keeps every ancestor.
  for (const { session, parent } of agents.toReversed()) if (parent && kept.has(session)) kept.add(parent);
  const shown = agents.filter(({ session }) => kept.has(session));
  const rows = shown.flatMap((agent): Line[] => {
    const { kind, name, role, title, depth, state, reason } = agent;
    const called = kind === "assignment" ? `${role} ${title.replace(/^stage (review )?/, "")}` : name;
    const line = stateLine(`${depth > 0 ? `${"  ".repeat(depth - 1)}└ ` : ""}${oneLine(called)}`, agent);
    return state === "failed" && reason ? [line, { text: oneLine(reason, 110), tone: "bad", wraps: true }] : [line];
  });
  const hidden = agents.length - shown.length;
  return hidden > 0 ? [...rows, { text: `+ ${hidden} ended earlier`, tone: "quiet" }] : rows;
}

const intentLines = (agents: AgentView[]): Line[] =>
  agents.flatMap(({ name, depth, live, intent }): Line[] => {
    if (!live || intent.length === 0) return [];
    const steps = intent.map(
      (step): Line => ({
        text: oneLine(intentLine(step)),
        tone: step.status === "active" ? "busy" : "quiet",
        wraps: true,
      }),
    );
    return depth > 0 ? [{ text: name }, ...steps] : steps;
  });

/** An open job's cost counts from its opening. Otherwise it is the whole conversation's. */
function costLines(job: JobView | undefined, lead: AgentView | undefined): Line[] {
  const isOfJob = job && !hasEnded(job);
  const total = isOfJob ? job.cost.text : lead?.childrenCost && lead.totalCost;
  const children = isOfJob ? job.cost.childrenUsd > 0 && usdText(job.cost.childrenUsd) : lead?.childrenCost;
  if (!total) return [];
  return [total + (isOfJob ? " this job" : " in all"), ...(children ? [`${children} of it by children`] : [])].map(
    (text) => ({ text, tone: "quiet", wraps: true }),
  );
}

/** What the sidebar shows of one conversation. No lines means that it takes no room. */
export function sidebarLines(job: JobView | undefined, agents: AgentView[]): Line[] {
  const sections = {
    "Squad job": job ? jobLines(job) : [],
    Intent: intentLines(agents),
    Agents: agents.length > 1 ? agentLines(agents) : [],
    "Squad cost": costLines(job, agents[0]),
  };
  return Object.entries(sections)
    .flatMap(([text, lines]): Line[] => (lines.length > 0 ? [{ text: " " }, { text, bold: true }, ...lines] : []))
    .slice(1);
}
