import type { VNode } from "preact";
import type { Utterance } from "../../base/host.ts";
import type { AgentView } from "../../present/agents.ts";
import { AGENT_TONES, INTENT_TONES } from "../../present/tones.ts";
import { countText, linkTo, pathTo } from "./format.ts";
import { useLive } from "./live.ts";
import { Markdown } from "./markdown.tsx";
import { Card, Empty, Pending, Pill } from "./parts.tsx";
import { Stop } from "./stop.tsx";

function Said({ agent, from, text }: { agent: AgentView } & Utterance): VNode {
  if (from === "tool") return <code class="call">{text}</code>;
  return (
    <article class={from}>
      <h2>{from === "assistant" ? agent.name : agent.parent ? "Brief" : "You"}</h2>
      {from === "assistant" ? <Markdown text={text} /> : <p class="said">{text}</p>}
    </article>
  );
}

export function Conversation({ session }: { session: string }): VNode {
  const loaded = useLive<{ agent: AgentView; conversation: Utterance[] }>(pathTo("agents", session));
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
        <Pill label={agent.state} tone={AGENT_TONES[agent.state]} />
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
          text="A squad agent's words appear here after its first model call. Those of opencode's own agents are only in opencode."
        />
      )}
      <div class="conversation">
        {conversation.map((said, index) => (
          <Said key={index} agent={agent} {...said} />
        ))}
      </div>
    </>
  );
}
