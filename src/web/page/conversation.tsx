import type { VNode } from "preact";
import type { AgentView } from "../../present/agents.ts";
import type { SaidView } from "../../present/conversation.ts";
import { INTENT_TONES } from "../../present/tones.ts";
import { countText, linkTo, pathTo } from "./format.ts";
import { useLive } from "./live.ts";
import { Markdown } from "./markdown.tsx";
import { Card, Empty, Pending, Pill } from "./parts.tsx";
import { Stop } from "./stop.tsx";

function Said({ author, from, text }: SaidView): VNode {
  if (from === "tool") return <code class="call">{text}</code>;
  return (
    <article class={`by-${from}`}>
      <h2>{author}</h2>
      {from === "assistant" ? <Markdown text={text} /> : <p class="said">{text}</p>}
    </article>
  );
}

export function Conversation({ session }: { session: string }): VNode {
  const loaded = useLive<{ agent: AgentView; conversation: SaidView[] }>(pathTo("agents", session));
  if (!loaded.data)
    return (
      <Pending of={loaded}>
        <a href="#/agents">See all agents</a>
      </Pending>
    );
  const { agent, conversation } = loaded.data;
  return (
    <>
      <header class="title">
        <h1>{agent.name}</h1>
        <Pill label={agent.label} tone={agent.tone} />
        <Stop agent={agent} />
        <p class="muted">
          {[agent.title, agent.model, `${countText(agent.usage.tokens)} tokens`, agent.cost]
            .filter(Boolean)
            .join(" · ")}
          {agent.parent && (
            <>
              {" · "}
              <a href={linkTo("agents", agent.parent)}>its parent</a>
            </>
          )}
        </p>
      </header>
      {agent.reason && <p class={`notice ${agent.tone}`}>{agent.reason}</p>}
      {agent.intent.length > 0 && (
        <Card title="Intent">
          {agent.intent.map(({ text, status }, index) => (
            <p key={index} class="row decision">
              {text} <Pill label={status} tone={INTENT_TONES[status]} />
            </p>
          ))}
        </Card>
      )}
      {conversation.length === 0 && (
        <Empty
          title="Nothing is saved of this conversation"
          text="A squad agent's words appear here once it starts. Those of opencode's own agents are only in opencode."
        />
      )}
      <div class="conversation">
        {conversation.map((said, index) => (
          <Said key={index} {...said} />
        ))}
      </div>
    </>
  );
}
