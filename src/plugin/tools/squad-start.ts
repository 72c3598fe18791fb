import { bullets, oneLine } from "../../base/text.ts";
import { renderJob } from "../../present/boards/render.ts";
import { outcomeOf, tellUser } from "../../runner/outcome.ts";
import { jobRules } from "../../runner/takeover.ts";
import { filesAmong } from "../../workspace/base.ts";
import { importEdits } from "../../workspace/import-edits.ts";
import { Repository } from "../../workspace/repository.ts";
import { listUserFiles } from "../../workspace/user-files.ts";
import type { Run } from "./tool.ts";

const isSameTitle = (a: string, b: string): boolean => oneLine(a).toLowerCase() === oneLine(b).toLowerCase();

export const squadStart: Run<"squad_start"> = async (input, { squad, session }) => {
  const { title, requirements, context, amend, separate } = input;
  const { crew, jobs, place, smallChanges } = squad;
  const { faults } = crew.reload();
  if (faults.length > 0) return tellUser(`No job starts until the settings are mended:\n${bullets(faults)}`);
  const open = jobs.openOf(session.id);
  if (open?.isRunning) return tellUser(`Job ${open.id} is running, and can be amended once it has stopped.`);
  if (open && (amend ? separate : !separate && !isSameTitle(title, open.job.title))) {
    return `Refused: job ${open.id} ("${open.job.title}") is open. To change that job, add amend: true. To park it and open another, add separate: true.\nNext: call squad_start with one of the two`;
  }
  const request = {
    title: oneLine(title),
    requirements: requirements.map((text) => text.trim().replace(/^R\d+\s*[:.)-]\s+/, "")),
    context: context?.trim() || undefined,
    rules: await jobRules(crew, place),
  };
  const file = open && !separate ? open : jobs.create(title);
  if (file === open) {
    // An edit by hand that came before this amendment is answered by it.
    renderJob(jobs, file);
    file.append({ type: "requirements_amended", ...request });
  } else {
    const repository = new Repository(place, file.id);
    // Refuses a folder that cannot be copied, before anything is paid for.
    filesAmong(place.root, (await listUserFiles(repository)).files);
    const edits = smallChanges.all(session.id);
    const begun = edits.length > 0 ? await importEdits(repository, edits) : undefined;
    jobs.assign(session.id, file);
    if (!file.append({ type: "job_opened", ...request, session: session.id, begun }, () => !file.known))
      return `Refused: another session has just opened ${file.id}.\nNext: call squad_start again`;
    smallChanges.forget(session.id);
  }
  renderJob(jobs, file);
  session.decisionPutOff = session.toldToAmend = false;
  const parked =
    open && file !== open ? `Job ${open.id} is parked; squad_run with job "${open.id}" goes back to it.` : undefined;
  return outcomeOf(file, session, parked);
};
