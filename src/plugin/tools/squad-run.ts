import { bullets, clip, messageOf } from "../../base/text.ts";
import { jobViews } from "../../present/jobs.ts";
import { holdJob } from "../../runner/hold.ts";
import { noticeUndo } from "../../runner/landing.ts";
import { outcomeToTell, stoppedText } from "../../runner/outcome.ts";
import { runJob } from "../../runner/run.ts";
import { takeOver } from "../../runner/takeover.ts";
import type { JobFile } from "../../store/job-file.ts";
import type { Jobs } from "../../store/jobs.ts";
import { dueDecision, next } from "../../workflow/next.ts";
import { JobWork } from "../../workspace/job-work.ts";
import { tellNotActedOn } from "../typed-text.ts";
import type { Run } from "./tool.ts";

function noJob(jobs: Jobs, why: string): string {
  const others = jobViews(jobs, 0);
  if (others.length === 0) return outcomeToTell(`${why} squad_start opens one.`);
  const list = bullets(others.slice(0, 20).map(({ id, standing }) => `${id}: ${standing}`));
  return outcomeToTell(
    `${why} Open in this folder:\n${list}`,
    ", or if they asked to continue one, call squad_run with its id as job",
  );
}

/** An orchestrator that does not amend the requirements must not leave the human without a way to sign or cancel. */
function askAgain(file: JobFile): void {
  const { title, settings: rules, quick, plan } = file.job;
  const requirements = file.job.requirements.map(({ text }) => text);
  file.append({ type: "requirements_amended", title, requirements, plan: quick ? plan : undefined, rules });
}

export const squadRun: Run<"squad_run"> = async (
  { job: id, note },
  { squad, questions, session, signal, progress },
) => {
  const { jobs } = squad;
  const { turn } = session;
  const own = jobs.openOf(session.id);
  const file = id ? jobs.find(id) : jobs.lastOf(session.id);
  if (!file) return noJob(jobs, id ? `There is no job "${id}".` : "This session has no job.");
  if (file.job.outcome) {
    if (file.known) await noticeUndo(new JobWork(file));
    return questions.tellLead(file, session);
  }
  if (own?.isRunning && own !== file) return outcomeToTell(`This session is running job ${own.id}.`);

  const isPassedOn = note && own === file && (await questions.passOnTyped(file, session));
  const held = await holdJob(file);
  if ("busy" in held) return outcomeToTell(held.busy);
  try {
    if (own !== file) await takeOver(squad, file, session.id);
    if (note && !isPassedOn) file.append({ type: "note_added", text: clip(note.trim(), 8000) });
    if (note && !isPassedOn && dueDecision(file.job)?.piece?.status === "passed") tellNotActedOn(file);
    if (questions.jobTakenUp(session).wasToldToAmend && next(file.job).do === "amend") askAgain(file);
    await runJob(squad, file, session, AbortSignal.any([signal, held.lost]), progress);
  } catch (error) {
    return stoppedText(file, error);
  } finally {
    held.release();
    squad.workspaces.tidy().catch((error) => squad.host.log(messageOf(error)));
  }
  const parked = own && own !== file ? `Job ${own.id} is parked.` : undefined;
  if (next(file.job).do !== "work") return questions.tellLead(file, session, parked);
  if (session.turn === turn)
    return outcomeToTell(`Job ${file.id} is paused. squad_run goes on from here when the user asks.`);
  return `${questions.tellLead(file, session, "Stopped early because the user has written.")} with their words as note, unless they want something else`;
};
