import { readConversation } from "../agents/conversations.ts";
import {
  type AgentState,
  type IntentStep,
  isLive,
  type Roster,
  type Row,
  sumUsage,
  type Usage,
} from "../agents/roster.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { oneLine } from "../base/text.ts";
import type { Jobs } from "../store/jobs.ts";
import { byAuthor } from "./conversation.ts";
import { costText } from "./labels.ts";
import { AGENT_TONES, type Badge } from "./tones.ts";

interface Project {
  dirs: ProjectDirs;
  jobs: Jobs;
  roster: Roster;
}

/** How an agent stands, and why. All views show this, so that they cannot disagree. */
interface AgentStatus extends Badge {
  reason?: string;
}

/** A host tells what a model call cost only once the call's tools have ended. */
const INTERRUPTED = "opencode ended before it did. A model call that was under way is not in its tokens and cost.";

export function agentStatus(row: Row): AgentStatus {
  const { state, asking, stoppedByUser, reason } = row;
  if (asking && isLive(row)) return { label: "needs you", tone: "due", reason: "Its prompt is open in opencode." };
  const reasons: Partial<Record<AgentState, string>> = {
    failed: reason,
    interrupted: INTERRUPTED,
    stopped: stoppedByUser ? "Stopped by the user." : undefined,
  };
  return { label: state, tone: AGENT_TONES[state], reason: reasons[state] };
}

/** One agent, as a line of its conversation's tree. */
export interface AgentView extends AgentStatus {
  /** Its name, which the roster of several conversations makes unique where that repeats. */
  handle: string;
  /** Unique in its conversation: a teammate's name, else the role, numbered from its second session on. */
  name: string;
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
  // Teammates first, so that one keeps its name beside an earlier agent whose role is called the same.
  const namesakes = grouped(
    rows.toSorted((a, b) => Number(!a.name) - Number(!b.name)),
    ({ name, role }) => name ?? role,
  );
  const branch = (row: Row, depth: number): AgentView[] => {
    const { session, kind, role, title, state, startedAt, usage } = row;
    const below = (byParent.get(session) ?? []).flatMap((child) => branch(child, depth + 1));
    const ofChildren = sumUsage(below.map((child) => child.usage));
    const called = row.name ?? role;
    const earlier = namesakes.get(called)?.indexOf(row) ?? 0;
    const name = earlier > 0 ? `${called}#${earlier + 1}` : called;
    const view: AgentView = {
      handle: name,
      name,
      parent: row.parent ?? null,
      session,
      depth,
      kind,
      role,
      title: row.name ? title.replace(`${row.name}: `, "") : title,
      model: row.model ?? null,
      state,
      ...agentStatus(row),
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
function subjectOf({ dirs, jobs }: Project, { session, title }: Row): string {
  try {
    const asked = (): string | undefined =>
      readConversation(dirs, session)
        .flatMap(byAuthor)
        .find(({ from }) => from === "user")?.text;
    return oneLine(jobs.lastOf(session)?.job.title ?? asked() ?? title, 100);
  } catch {
    // The list of jobs reports a damaged one.
    return title;
  }
}

export const conversationTree = (project: Project, rows: Row[]): AgentView[] =>
  agentTree(rows.map((row) => (row.kind === "lead" ? { ...row, title: subjectOf(project, row) } : row)));

/** Names repeat from one conversation to the next. The first that is listed keeps its own. */
function withUniqueHandles(agents: AgentView[]): AgentView[] {
  const taken = new Set<string>();
  return agents.map((agent) => {
    const handle = taken.has(agent.name) ? `${agent.name}@${agent.session}` : agent.name;
    taken.add(agent.name);
    return { ...agent, handle };
  });
}

/** The squad's conversations: those at work first, then the latest. */
export function agentViews(project: Project, maxConversations?: number): AgentView[] {
  const rank = (group: Row[]): string => `${Number(group.some(isLive))} ${group.at(-1)?.startedAt}`;
  const agents = [...grouped(project.roster.rows(), ({ root }) => root).values()]
    .filter(involvesSquad)
    .sort((a, b) => (rank(a) < rank(b) ? 1 : -1))
    .slice(0, maxConversations)
    .flatMap((rows) => conversationTree(project, rows));
  return withUniqueHandles(agents);
}
