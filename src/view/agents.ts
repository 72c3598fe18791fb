import { oneLine } from "../base/text.ts";
import { costText } from "../boards/words.ts";
import type { Project } from "../runner/squad.ts";
import { readConversation } from "../team/conversations.ts";
import { type AgentState, type IntentStep, isLive, type Row, sumUsage, type Usage } from "../team/roster.ts";

/** One agent, as a line of its conversation's tree. */
export interface AgentView {
  /** Unique in its conversation: a teammate's name, else the role, numbered from its second session on. */
  handle: string;
  /** The session of the agent that started it. */
  parent: string | null;
  session: string;
  depth: number;
  kind: Row["kind"];
  role: string;
  title: string;
  model: string | null;
  state: AgentState;
  live: boolean;
  startedAt: string;
  usage: Usage;
  cost: string;
  /** Of all that stand below it, if any do. */
  childrenCost?: string;
  totalCost: string;
  intent: IntentStep[];
}

function grouped<Key>(rows: Row[], keyFor: (row: Row) => Key): Map<Key, Row[]> {
  const groups = new Map<Key, Row[]>();
  for (const row of rows) groups.get(keyFor(row))?.push(row) ?? groups.set(keyFor(row), [row]);
  return groups;
}

/** The rows of one conversation, each followed by those that it started. */
export function agentTree(rows: Row[]): AgentView[] {
  const sessions = new Set(rows.map(({ session }) => session));
  const byParent = grouped(rows, ({ parent }) => (parent && sessions.has(parent) ? parent : undefined));
  const namesakes = grouped(rows, ({ name, role }) => name ?? role);
  const branch = (row: Row, depth: number): AgentView[] => {
    const { session, kind, role, title, state, startedAt, usage } = row;
    const below = (byParent.get(session) ?? []).flatMap((child) => branch(child, depth + 1));
    const ofChildren = sumUsage(below.map((child) => child.usage));
    const name = row.name ?? role;
    const earlier = namesakes.get(name)?.indexOf(row) ?? 0;
    const view: AgentView = {
      handle: earlier > 0 ? `${name}#${earlier + 1}` : name,
      parent: row.parent ?? null,
      session,
      depth,
      kind,
      role,
      title: row.name ? title.replace(`${row.name}: `, "") : title,
      model: row.model ?? null,
      state,
      live: isLive(row),
      startedAt,
      usage,
      cost: costText([usage]),
      childrenCost: below.length > 0 ? costText([ofChildren]) : undefined,
      totalCost: costText([usage, ofChildren]),
      intent: row.intent ?? [],
    };
    return [view, ...below];
  };
  return (byParent.get(undefined) ?? []).flatMap((row) => branch(row, 0));
}

/** Every conversation has rows, also one with the host's own agents in which the squad has no part. */
export const involvesSquad = (rows: Row[]): boolean =>
  rows.some(
    ({ kind, role, intent }) => role === "orchestrator" || kind === "teammate" || kind === "assignment" || intent,
  );

/** A row keeps the title of its first message, when the host has yet to name the conversation. */
function subjectOf({ place, jobs }: Project, { session, title }: Row): string {
  try {
    const asked = (): string | undefined => readConversation(place, session).find(({ from }) => from === "user")?.text;
    return oneLine(jobs.lastOf(session)?.job.title ?? asked() ?? title, 100);
  } catch {
    // The list of jobs reports a damaged one.
    return title;
  }
}

export const conversationTree = (project: Project, rows: Row[]): AgentView[] =>
  agentTree(rows.map((row) => (row.kind === "lead" ? { ...row, title: subjectOf(project, row) } : row)));

/** The squad's conversations: those at work first, then the latest. */
export function agentViews(project: Project, maxConversations?: number): AgentView[] {
  const rank = (group: Row[]): string => `${Number(group.some(isLive))} ${group.at(-1)?.startedAt}`;
  return [...grouped(project.roster.rows(), ({ root }) => root).values()]
    .filter(involvesSquad)
    .sort((a, b) => (rank(a) < rank(b) ? 1 : -1))
    .slice(0, maxConversations)
    .flatMap((rows) => conversationTree(project, rows));
}
