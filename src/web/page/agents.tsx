import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { AgentView } from "../../present/agents.ts";
import { countText, linkTo } from "./format.ts";
import { useLive } from "./live.ts";
import { Ago, Card, Empty, Money, Pending, Pill } from "./parts.tsx";
import { Stop } from "./stop.tsx";

const CONVERSATIONS_PER_PAGE = 10;

const AgentRow = ({ agent }: { agent: AgentView }): VNode => (
  <div class="row agent" tabIndex={-1} style={{ "--depth": agent.depth }}>
    <a class={agent.depth > 0 ? "who nested" : "who"} href={linkTo("agents", agent.session)}>
      <strong>{agent.name}</strong>
      <span class="muted">{agent.title}</span>
    </a>
    <span class="model muted">{agent.model}</span>
    <span class="state">
      <Pill label={agent.label} tone={agent.tone} />
    </span>
    <span class="number muted">{countText(agent.usage.tokens)} tokens</span>
    <Money text={agent.cost} />
    <span class="action">
      <Stop agent={agent} />
    </span>
    {agent.reason && <span class="reason muted">{agent.reason}</span>}
  </div>
);

export function Agents(): VNode {
  const [limit, setLimit] = useState(CONVERSATIONS_PER_PAGE);
  const loaded = useLive<AgentView[]>(`/board/roster?limit=${limit}`);
  const agents = loaded.data;
  if (!agents) return <Pending of={loaded} />;
  const trees: { lead: AgentView; rows: AgentView[] }[] = [];
  for (const agent of agents) {
    if (agent.depth === 0) trees.push({ lead: agent, rows: [] });
    trees.at(-1)?.rows.push(agent);
  }
  return (
    <>
      <h1>Agents</h1>
      {trees.length === 0 && (
        <Empty
          title="No agent has worked here yet"
          text="Give the orchestrator something to do in `opencode`. It appears here with every agent that it starts."
        />
      )}
      {trees.map(({ lead, rows }) => (
        <Card
          key={lead.session}
          title={lead.title}
          aside={
            <>
              <Ago at={lead.startedAt} /> · {lead.totalCost}
              {lead.childrenCost && `, children ${lead.childrenCost}`}
            </>
          }
        >
          {rows.map((agent) => (
            <AgentRow key={agent.session} agent={agent} />
          ))}
        </Card>
      ))}
      {trees.length >= limit && (
        <button type="button" class="more" onClick={() => setLimit(limit + CONVERSATIONS_PER_PAGE)}>
          Show older conversations
        </button>
      )}
    </>
  );
}
