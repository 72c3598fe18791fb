import type { VNode } from "preact";
import type { JobView } from "../../present/jobs.ts";
import { capitalized, linkTo } from "./format.ts";
import { Ago, Card, Empty, Money, Pill } from "./parts.tsx";

export const needsYou = ({ due, foreign }: JobView): boolean => due !== undefined && !foreign;

const GROUPS: [string, (job: JobView) => boolean][] = [
  ["Waiting for you", needsYou],
  ["Open", ({ state }) => ["running", "paused", "waiting", "damaged"].includes(state)],
  ["Ended", () => true],
];

const JobRow = ({ job }: { job: JobView }): VNode => (
  <a class="row job" href={linkTo("jobs", job.id)}>
    <span class="name">
      <strong>{job.title}</strong>
      <span class="muted">
        {job.standing === job.state ? job.id : capitalized(job.due ?? job.standing)}
        {job.foreign && job.state !== "damaged" && " · from another machine"}
      </span>
    </span>
    <span class="muted">{job.phase && `${capitalized(job.phase)} phase`}</span>
    <span class="segments">
      {job.stages.map(({ id, label, tone }) => (
        <i key={id} class={tone} title={`${id}: ${label}`} />
      ))}
    </span>
    <span class="state">
      <Pill {...job} />
    </span>
    <Money text={job.cost.text} />
    <span class="number muted">{job.updatedAt && <Ago at={job.updatedAt} />}</span>
  </a>
);

export function JobList({ jobs }: { jobs: JobView[] }): VNode {
  const groupOf = (job: JobView): string | undefined => GROUPS.find(([, holds]) => holds(job))?.[0];
  return (
    <>
      <h1>Jobs</h1>
      {jobs.length === 0 && (
        <Empty
          title="No jobs here yet"
          text="Start `opencode` in this folder, switch to the orchestrator and describe a feature. The job appears here as soon as it opens."
        />
      )}
      {GROUPS.map(([title]) => {
        const members = jobs.filter((job) => groupOf(job) === title);
        return (
          members.length > 0 && (
            <Card key={title} title={title} aside={members.length}>
              {members.map((job) => (
                <JobRow key={job.id} job={job} />
              ))}
            </Card>
          )
        );
      })}
    </>
  );
}
