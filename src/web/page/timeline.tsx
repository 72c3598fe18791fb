import type { VNode } from "preact";
import type { Span } from "../../present/timeline.ts";
import { durationText, linkTo, timeText } from "./format.ts";
import { useNow } from "./live.ts";
import { Card } from "./parts.tsx";

/** The most that one pause may take, as a share of the working time. A night at a gate would hide all the work. */
const PAUSE_SHARE = 0.04;

type Ended = Span & { endMs: number; open: boolean };

function scaleOf(spans: Ended[]): { percentAt(atMs: number): number; workedMs: number } {
  const times = [...new Set(spans.flatMap(({ startMs, endMs }) => [startMs, endMs]))].sort((a, b) => a - b);
  const steps = times.map((atMs, index) => ({
    atMs,
    ms: atMs - (times[index - 1] ?? atMs),
    worked: spans.some(({ startMs, endMs }) => startMs < atMs && atMs <= endMs),
  }));
  const workedMs = steps.reduce((sum, { ms, worked }) => sum + (worked ? ms : 0), 0);
  const positions = new Map<number, number>();
  let length = 0;
  for (const { atMs, ms, worked } of steps) {
    length += worked ? ms : Math.min(ms, workedMs * PAUSE_SHARE);
    positions.set(atMs, length);
  }
  return { workedMs, percentAt: (atMs) => (100 * (positions.get(atMs) ?? 0)) / (length || 1) };
}

const laneOf = ({ who, on }: Span): string => `${who} ${on}`;

export function Timeline({ spans }: { spans: Span[] }): VNode {
  const nowMs = useNow(spans.some(({ endMs }) => endMs === undefined));
  const ended = spans.map((span) => ({ ...span, endMs: span.endMs ?? nowMs, open: span.endMs === undefined }));
  const { percentAt, workedMs } = scaleOf(ended);
  const bar = ({ who, on, kind, detail, startMs, endMs, open, session }: Ended): VNode => {
    const label = [who, on, detail, endMs > startMs && durationText(endMs - startMs), timeText(startMs)]
      .filter(Boolean)
      .join(" · ");
    const shared = {
      class: `bar ${kind}${open ? " open" : ""}`,
      title: label,
      style: { left: `${percentAt(startMs)}%`, width: `${percentAt(endMs) - percentAt(startMs)}%` },
    };
    if (!session) return <span {...shared} role="img" aria-label={label} />;
    return (
      <a {...shared} href={linkTo("agents", session)}>
        <span class="unseen">{label}</span>
      </a>
    );
  };
  return (
    <Card title="Timeline" aside={`${durationText(workedMs)} of work; pauses are shortened`}>
      <div class="timeline">
        {[...new Map(ended.map((span) => [laneOf(span), span]))].map(([lane, { who, on }]) => (
          <div key={lane} class="lane">
            <span>
              {who} <span class="muted">{on}</span>
            </span>
            <div>{ended.filter((span) => laneOf(span) === lane).map(bar)}</div>
          </div>
        ))}
      </div>
    </Card>
  );
}
