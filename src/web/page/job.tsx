import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { JobDetail, JobRecord } from "../../present/job-detail.ts";
import type { JobView } from "../../present/jobs.ts";
import { capitalized, pathTo } from "./format.ts";
import { Cost, Decisions, Evidence } from "./job-tables.tsx";
import { useLive } from "./live.ts";
import { Markdown } from "./markdown.tsx";
import { Ago, Card, Fold, Notice, Pending, Pill } from "./parts.tsx";
import { Rounds } from "./rounds.tsx";
import { type Outcome, Sign } from "./signing.tsx";
import { StageGraph } from "./stage-graph.tsx";
import { Timeline } from "./timeline.tsx";

const PHASES: JobView["phase"][] = ["requirements", "design", "stages", "acceptance"];

function Phases({ job: { phase, tone } }: { job: JobView }): VNode {
  const now = PHASES.indexOf(phase);
  const toneAt = (index: number): string => (index < now ? "good" : index > now ? "ahead" : tone);
  return (
    <ol class="phases" aria-label="Phases">
      {PHASES.map((name = "requirements", index) => (
        <li key={name} class={toneAt(index)} aria-current={index === now && "step"}>
          {capitalized(name)}
        </li>
      ))}
    </ol>
  );
}

function adviceFor({ state, foreign, standing, id, notices, due, tone }: JobView): Outcome | undefined {
  if (state === "damaged") return { tone: "bad", text: standing };
  if (foreign && (state === "waiting" || state === "paused"))
    return {
      tone: "quiet",
      text: `This job comes from another machine. To go on, ask the orchestrator to take over \`${id}\`.`,
    };
  if (state === "paused" && tone === "busy") return { tone, text: "The orchestrator is amending the requirements." };
  // A decision's own text has the notices.
  const texts = [
    ...(due ? [] : notices),
    ...(state === "paused" ? ["Nothing runs now. Tell the orchestrator in opencode to go on."] : []),
  ];
  return texts.length > 0 ? { tone: "quiet", text: texts.join(" ") } : undefined;
}

const Record = ({ job, record }: { job: JobView; record: JobRecord }): VNode => (
  <>
    {job.stages.length > 0 && (
      <Card
        title="Stages"
        aside={`${job.stages.filter(({ state }) => state === "approved").length} of ${job.stages.length} approved`}
      >
        <StageGraph stages={job.stages} />
      </Card>
    )}
    {record.timeline.some(({ kind }) => kind !== "decision") && <Timeline spans={record.timeline} />}
    <div class="columns">
      <div class="stack">
        <Evidence rows={record.requirements} />
        {record.pieces.length > 0 && <Rounds job={job.id} record={record} />}
        <Card title="Documents">
          {Object.entries(record.documents).map(([name, text]) => (
            <Fold key={name} class="piece" summary={<strong class="heading">{capitalized(name)}</strong>}>
              {() => <Markdown text={text} />}
            </Fold>
          ))}
        </Card>
      </div>
      <div class="stack">
        {record.spent.length > 0 && <Cost rows={record.spent} total={job.cost.text} />}
        {record.decisions.length > 0 && <Decisions rows={record.decisions} />}
      </div>
    </div>
  </>
);

export function JobPage({ id }: { id: string }): VNode {
  const loaded = useLive<JobDetail>(pathTo("jobs", id));
  const [outcome, setOutcome] = useState<Outcome>();
  const job = loaded.data;
  if (!job)
    return (
      <Pending of={loaded}>
        <a href="#/jobs">See all jobs</a>
      </Pending>
    );
  const { record } = job;
  const advice = adviceFor(job);
  // Beside the next decision, "Recorded: Approve" would read as if that one were signed.
  if (outcome?.hash && record?.decisionHash && outcome.hash !== record.decisionHash) setOutcome(undefined);
  return (
    <>
      <header class="title">
        <h1>{job.title}</h1>
        <Pill {...job} />
        {record && (
          <p class="muted">
            {capitalized(job.standing)} · {job.cost.text} · opened <Ago at={record.openedAt} />
          </p>
        )}
      </header>
      {record && <Phases job={job} />}
      {advice && <Notice {...advice} />}
      {record?.decisionHash && (
        <Sign
          key={record.decisionHash}
          job={id}
          title={job.due ?? ""}
          hash={record.decisionHash}
          documents={record.documents}
          onOutcome={setOutcome}
        />
      )}
      {record && <Record job={job} record={record} />}
      {outcome && (
        <div class="toast">
          <Notice {...outcome} />
          <button type="button" onClick={() => setOutcome(undefined)}>
            Close
          </button>
        </div>
      )}
    </>
  );
}
