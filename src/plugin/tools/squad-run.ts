import type { Session } from "../../agents/sessions.ts";
import { bullets, clip, lines, messageOf } from "../../base/text.ts";
import { hasEnded, jobViews } from "../../present/jobs.ts";
import { outcomeOf, tellUser } from "../../runner/outcome.ts";
import { runJob, runningJob, takeWorktree } from "../../runner/run.ts";
import type { Squad } from "../../runner/squad.ts";
import type { JobFile } from "../../store/job-file.ts";
import { isWork, next } from "../../workflow/next.ts";
import type { Run } from "./tool.ts";

function noJob({ jobs }: Squad, why: string): string {
  const others = jobViews(jobs).filter((view) => !hasEnded(view));
  if (others.length === 0) return tellUser(`${why} squad_start opens one.`);
  const list = bullets(others.slice(0, 20).map(({ id, standing }) => `${id}: ${standing}`));
  return tellUser(
    `${why} Open in this folder:\n${list}`,
    ", or if they asked to continue one, call squad_run with its id as job",
  );
}

async function takeOver(squad: Squad, file: JobFile, session: Session): Promise<void> {
  const { crew, jobs, changes } = squad;
  const faults = file.known ? [] : crew.reload().faults;
  if (faults.length > 0) throw new Error(`The settings must be mended first:\n${bullets(faults)}`);
  const foreign = file.known ? undefined : { rules: crew.jobRules(), tree: await changes.scanner.scan() };
  jobs.assign(session.id, file);
  file.append({ type: "job_taken_over", session: session.id, foreign });
}

/** An orchestrator that does not amend the requirements must not leave the human without a way to sign or cancel. */
function askAgain(file: JobFile): void {
  const { title, requirements, rules } = file.job;
  file.append({ type: "requirements_amended", title, requirements: requirements.map(({ text }) => text), rules });
}

export const squadRun: Run<"squad_run"> = async ({ job: id, note }, { squad, session, signal, progress }) => {
  const { jobs, place } = squad;
  const own = jobs.openOf(session.id);
  const file = id ? jobs.find(id) : jobs.lastOf(session.id);
  if (!file) return noJob(squad, id ? `There is no job "${id}".` : "This session has no job.");
  if (file.job.outcome) return outcomeOf(file, session);
  if (own && own !== file)
    return tellUser(`This session has job ${own.id} open. Take over ${file.id} in a new session.`);

  const release = await takeWorktree(place, file);
  if (!release)
    return tellUser(
      `Job ${runningJob(place)?.job} is running in this folder, and one runs at a time.`,
      "; this one can go on after it",
    );
  try {
    if (!file.known || file.job.session !== session.id) await takeOver(squad, file, session);
    if (note?.trim()) file.append({ type: "note_added", text: clip(note.trim(), 8000) });
    if (session.toldToAmend && next(file.job).do === "amend") askAgain(file);
    session.decisionPutOff = session.toldToAmend = false;
    await runJob(squad, file, session, signal, progress);
  } catch (error) {
    return tellUser(
      lines(
        `Job ${file.id} has stopped: ${messageOf(error)}`,
        "Nothing is lost. Once that is mended, squad_run goes on from here.",
      ),
    );
  } finally {
    release();
  }
  if (!isWork(next(file.job))) return outcomeOf(file, session);
  if (!session.userSpoke) return tellUser(`Job ${file.id} is paused. squad_run goes on from here when the user asks.`);
  return `${outcomeOf(file, session, "Stopped early because the user has written.")} with their words as note, unless they want something else`;
};
