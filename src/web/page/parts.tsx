import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Badge, Tone } from "../../present/tones.ts";
import { agoText, timeText } from "./format.ts";
import { type Loaded, useNow } from "./live.ts";

type Children = { children?: ComponentChildren };

export const Pill = ({ label, tone }: Badge): VNode => <span class={`pill ${tone}`}>{label}</span>;

/** The reason why a cost is unknown is long, so a list shows it only to the pointer. */
export const Money = ({ text }: { text: string }): VNode => (
  <span class="number money" title={text}>
    {text}
  </span>
);

export const Ago = ({ at }: { at: string }): VNode => (
  <time dateTime={at} title={timeText(at)}>
    {agoText(at, useNow(true, 30_000))}
  </time>
);

/** For the board's own messages, in which backticks mark a command. */
export const Words = ({ text }: { text: string }): VNode => (
  <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>
);

export const Notice = ({ tone, text }: { tone: Tone; text: string }): VNode => (
  <p class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
    <Words text={text} />
  </p>
);

type CardProps = { title: string; aside?: ComponentChildren; class?: string } & Children;

export const Card = ({ title, aside, children, class: kind = "" }: CardProps): VNode => (
  <section class={`card ${kind}`} aria-label={title}>
    <header>
      <h2>{title}</h2>
      {aside && <span class="muted">{aside}</span>}
    </header>
    {children}
  </section>
);

export const Mark = (): VNode => (
  <svg class="mark" viewBox="0 0 24 24" aria-hidden="true">
    <circle cx="12" cy="6" r="5" />
    <circle cx="5.5" cy="17.5" r="5" />
    <circle cx="18.5" cy="17.5" r="5" />
  </svg>
);

export const Empty = ({ title, text, children }: { title: string; text: string } & Children): VNode => (
  <div class="empty">
    <Mark />
    <h2>{title}</h2>
    <p>
      <Words text={text} />
    </p>
    {children}
  </div>
);

/** Stands in for what has not arrived. */
export const Pending = ({ of: { error }, children }: { of: Loaded<unknown> } & Children): VNode =>
  error ? (
    <Empty title="This cannot be shown" text={error}>
      {children}
    </Empty>
  ) : (
    <p class="loading">Loading…</p>
  );

interface FoldProps {
  summary: ComponentChildren;
  open?: boolean;
  class?: string;
  /** Called only while it is open, so that what is folded away is neither fetched nor drawn. */
  children(): ComponentChildren;
}

export function Fold({ summary, open = false, children, class: kind = "" }: FoldProps): VNode {
  const [isOpen, setOpen] = useState(open);
  return (
    <details class={kind} open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children()}
    </details>
  );
}
