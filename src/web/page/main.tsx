import { render, type VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { JobView } from "../../present/jobs.ts";
import { Agents } from "./agents.tsx";
import { Changes } from "./changes.tsx";
import { Conversation } from "./conversation.tsx";
import { linkTo } from "./format.ts";
import { JobPage } from "./job.tsx";
import { JobList, needsYou } from "./job-list.tsx";
import { useLive } from "./live.ts";
import { Mark, Notice, Pending } from "./parts.tsx";
import { useRoute } from "./route.ts";
import "./styles/index.css";

const TABS = { jobs: "Jobs", agents: "Agents", changes: "File changes" };

function Board(): VNode {
  const { tab, id, query } = useRoute();
  const project = useLive<{ name: string }>("/project", { once: true }).data?.name;
  const jobs = useLive<JobView[]>("/jobs");
  const due = jobs.data?.filter(needsYou).length ?? 0;
  useEffect(() => {
    document.title = `${due > 0 ? `(${due}) ` : ""}Squad${project ? ` · ${project}` : ""}`;
  }, [due, project]);

  const page = (): VNode => {
    if (tab === "changes") return <Changes find={id} cursors={query.getAll("before")} />;
    if (tab === "agents") return id ? <Conversation key={id} session={id} /> : <Agents />;
    if (id) return <JobPage key={id} id={id} view={query.get("view")} />;
    return jobs.data ? <JobList jobs={jobs.data} /> : <Pending of={jobs} />;
  };
  return (
    <>
      <header class="top">
        <span class="brand">
          <Mark />
          <strong>Squad</strong>
          <span class="muted">{project}</span>
        </span>
        <nav>
          {Object.entries(TABS).map(([name, label]) => (
            <a key={name} href={linkTo(name)} aria-current={name === tab && "page"}>
              {label}
              {name === "jobs" && due > 0 && <b title="Waiting for you">{due}</b>}
            </a>
          ))}
        </nav>
        <span class={`pill ${jobs.error ? "bad" : "good"}`}>{jobs.error ? "not live" : "live"}</span>
      </header>
      <main tabIndex={-1} class="stack">
        {jobs.data && jobs.error && <Notice tone="bad" text={jobs.error} />}
        {page()}
      </main>
    </>
  );
}

render(<Board />, document.body);
