import { bullets, oneLine } from "../../base/text.ts";
import { renderJob } from "../../present/boards/render.ts";
import { trailOf } from "../../runner/measure.ts";
import { outcomeOf, tellUser } from "../../runner/outcome.ts";
import { isRunning } from "../../runner/run.ts";
import { turnTrail } from "../../runner/small-change.ts";
import { bringBoardsBack } from "../../store/boards-folder.ts";
import type { Run } from "./tool.ts";

export const squadStart: Run<"squad_start"> = async ({ title, requirements, context }, { squad, session }) => {
  const { crew, jobs, place, changes } = squad;
  const { faults } = crew.reload();
  if (faults.length > 0) return tellUser(`No job starts until the settings are mended:\n${bullets(faults)}`);
  const tree = await changes.scanner.scan();
  const request = {
    title: oneLine(title),
    requirements: requirements.map((text) => text.trim().replace(/^R\d+\s*[:.)-]\s+/, "")),
    context: context?.trim() || undefined,
    rules: crew.jobRules(),
  };
  bringBoardsBack(place);
  const open = jobs.openOf(session.id);
  if (open && isRunning(place, open))
    return tellUser(`Job ${open.id} is running, and can be amended once it has stopped.`);
  const file = open ?? jobs.create(title);
  if (open) {
    // An edit by hand that came before this amendment is answered by it.
    renderJob(jobs, file);
    file.append({ type: "requirements_amended", ...request });
  } else {
    jobs.assign(session.id, file);
    file.append({ type: "job_opened", ...request, session: session.id, tree });
    turnTrail(squad, session).moveTo(trailOf(squad, file));
  }
  renderJob(jobs, file);
  session.decisionPutOff = session.toldToAmend = false;
  return outcomeOf(file, session);
};
