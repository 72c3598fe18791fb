import type { VNode } from "preact";
import type { JobView } from "../../present/jobs.ts";
import { Pill } from "./parts.tsx";

type Stage = JobView["stages"][number];

const [WIDTH, HEIGHT, GAP_X, GAP_Y] = [232, 76, 64, 14];

/** Each stage stands one column to the right of the last that it builds on. */
function columnsOf(stages: Stage[]): Stage[][] {
  const columns: Stage[][] = [];
  for (let left = stages; left.length > 0; ) {
    const waits = ({ after }: Stage): boolean => left.some(({ id }) => after.includes(id));
    const ready = left.filter((stage) => !waits(stage));
    columns.push(ready);
    left = ready.length > 0 ? left.filter(waits) : [];
  }
  return columns;
}

export function StageGraph({ stages }: { stages: Stage[] }): VNode {
  const columns = columnsOf(stages);
  const rows = Math.max(...columns.map(({ length }) => length));
  const nodes = columns.flatMap((column, index) =>
    column.map((stage, row) => ({
      ...stage,
      x: index * (WIDTH + GAP_X),
      y: (row + (rows - column.length) / 2) * (HEIGHT + GAP_Y),
    })),
  );
  const edges = nodes.flatMap((to) =>
    nodes
      .filter(({ id }) => to.after.includes(id))
      .map((from) => {
        const [x, y, toY] = [from.x + WIDTH, from.y + HEIGHT / 2, to.y + HEIGHT / 2];
        const bend = to.x - GAP_X / 2;
        const path = `M${x} ${y}H${to.x - GAP_X}C${bend} ${y} ${bend} ${toY} ${to.x - 2} ${toY}m-5 -4l5 4l-5 4`;
        return <path key={path} d={path} class={from.state === "approved" ? "met" : ""} />;
      }),
  );
  const size = { width: columns.length * (WIDTH + GAP_X) - GAP_X, height: rows * (HEIGHT + GAP_Y) - GAP_Y };
  return (
    <div class="graph">
      <div style={size}>
        <svg {...size} aria-hidden="true">
          {edges}
        </svg>
        {nodes.map(({ id, title, label, tone, lastRound, after, x, y }) => (
          <div key={id} class={`node ${tone}`} style={{ left: x, top: y, width: WIDTH, height: HEIGHT }}>
            <strong title={title}>{title}</strong>
            <span>
              <span class="muted">
                {id} · round {lastRound}
                {after.length > 0 && <span class="after"> · after {after.join(", ")}</span>}
              </span>
              <Pill label={label} tone={tone} />
            </span>
          </div>
        ))}
      </div>
    </div>
  );
}
