import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { JobDetail, JobRecord } from "../../present/job-detail.ts";
import type { JobView } from "../../present/jobs.ts";
import type { Tone } from "../../present/tones.ts";
import type { Delivery } from "../../workflow/events.ts";
import { capitalized, linkTo, pathTo } from "./format.ts";
import { Cost, Decisions, Evidence } from "./job-tables.tsx";
import { useLive } from "./live.ts";
import { Markdown } from "./markdown.tsx";
import { type Outcome, standingOutcome, Toast } from "./outcome.tsx";
import { Ago, Card, Fold, Notice, Pending, Pill } from "./parts.tsx";
import { Proof, Rounds } from "./rounds.tsx";
import { Sign } from "./signing.tsx";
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

function adviceFor({
  state,
  foreign,
  standing,
  id,
  notices,
  due,
  tone,
}: JobView): { tone: Tone; text: string } | undefined {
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
        <Proof proof={record.proof} />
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

/** An address in a journal from elsewhere could be anything. */
const Delivered = ({ delivered: { branch, url } }: { delivered: Delivery }): VNode => (
  <>
    {" · "}on <code>{branch}</code>
    {url?.startsWith("https://") && (
      <>
        {" · "}
        <a href={url} target="_blank" rel="noreferrer">
          {url}
        </a>
      </>
    )}
  </>
);

export function JobPage({ id, view }: { id: string; view: string | null }): VNode {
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
  const hash = record?.decisionHash;
  const standing = outcome && standingOutcome(outcome, job.due, hash);
  if (standing !== outcome) setOutcome(standing);
  const hasCode = record?.subject === "code";
  // A decision that falls due comes forward, unless the user has chosen a view.
  const isReviewing = hasCode && (view ? view === "review" : hash !== undefined);
  const tab = (name: string, label: string, isShown: boolean): VNode => (
    <a href={`${linkTo("jobs", id)}?view=${name}`} aria-current={isShown && "page"}>
      {label}
    </a>
  );
  return (
    <>
      <header class="title">
        <h1>{job.title}</h1>
        <Pill {...job} />
        {hasCode && (
          <div class="switch">
            {tab("review", hash ? "Review" : "Signed diff", isReviewing)}
            {tab("overview", "Overview", !isReviewing)}
          </div>
        )}
        {record && (
          <p class="muted">
            {capitalized(job.standing)}
            {job.unmet.length > 0 && ` · ${job.unmet.join(", ")} left unmet`} · {job.cost.text} · opened{" "}
            <Ago at={record.openedAt} />
            {job.delivered && <Delivered delivered={job.delivered} />}
          </p>
        )}
      </header>
      {outcome && <Toast outcome={outcome} onClose={() => setOutcome(undefined)} />}
      {record && !isReviewing && <Phases job={job} />}
      {advice && <Notice {...advice} />}
      {record && (hasCode ? isReviewing : hash) && (
        <Sign key={hash ?? "signed"} job={job} record={record} onOutcome={setOutcome} />
      )}
      {record && !isReviewing && <Record job={job} record={record} />}
    </>
  );
}
