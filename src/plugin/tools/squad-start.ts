import type { Session } from "../../agents/sessions.ts";
import { giveMessagesToJob } from "../../agents/user-messages.ts";
import { bullets, oneLine } from "../../base/text.ts";
import { updateBoards } from "../../runner/boards.ts";
import { outcomeToTell } from "../../runner/outcome.ts";
import { forbiddenCommands } from "../../runner/plan-faults.ts";
import type { Parts } from "../../runner/squad.ts";
import { jobSettings } from "../../runner/takeover.ts";
import { hideBoardsFromSearches } from "../../store/boards-folder.ts";
import type { Plan } from "../../workflow/events.ts";
import type { Job } from "../../workflow/job.ts";
import { oneStagePlan, unreadableCommands } from "../../workflow/plan.ts";
import { filesAmong } from "../../workspace/base.ts";
import { importEdits } from "../../workspace/import-edits.ts";
import { Repository } from "../../workspace/repository.ts";
import { listUserFiles } from "../../workspace/user-files.ts";
import { usualTest } from "../../workspace/usual-test.ts";
import type { InputOf } from "./contract.ts";
import type { Run } from "./tool.ts";

const isSameTitle = (a: string, b: string): boolean => oneLine(a).toLowerCase() === oneLine(b).toLowerCase();

const ASKS_FOR_GIT =
  /\b(work|changes?|code|feature|fix|it|everything|commit\w*|push\w*|deliver\w*)\b.*\b(on|to|in|as) (a|an|its own|the)( \w+){0,2} branch\b|\b(open|create|submit)\w* an? (pull request|PR|new branch)\b|\b(pull request|PR|branch) is (opened|created)/i;
const toldAboutGit = new WeakSet<Session>();

/** An amendment that does not say otherwise leaves a quick job quick. One with a signed design cannot become so. */
async function quickPlan(
  { squadConfig, dirs }: Parts<"squadConfig" | "dirs">,
  input: InputOf<"squad_start">,
  open?: Job,
): Promise<Plan | undefined> {
  if (!(input.quick ?? open?.quick) || (open && !open.quick && open.plansSigned > 0)) return undefined;
  const known = input.checks ?? open?.plan?.checks;
  const checks = known ?? (squadConfig.settings.checks?.length ? [] : await usualTest(dirs));
  return oneStagePlan(oneLine(input.title), input.requirements.length, checks);
}

export const squadStart: Run<"squad_start"> = async (input, { squad, questions, session }) => {
  const { title, requirements, context, amend, separate } = input;
  const { squadConfig, jobs, dirs, smallChanges } = squad;
  const { faults } = squadConfig.reload();
  if (faults.length > 0) return outcomeToTell(`No job starts until the settings are mended:\n${bullets(faults)}`);
  const open = jobs.openOf(session.id);
  if (open?.isRunning) return outcomeToTell(`Job ${open.id} is running, and can be amended once it has stopped.`);
  if (open && (amend ? separate : !separate && !isSameTitle(title, open.job.title))) {
    return `Refused: job ${open.id} ("${open.job.title}") is open. To change that job, add amend: true. To park it and open another, add separate: true.\nNext: call squad_start with one of the two`;
  }
  const amended = separate ? undefined : open?.job;
  const plan = await quickPlan(squad, input, amended);
  const planFaults = plan ? [...unreadableCommands(plan), ...forbiddenCommands(squad, plan)] : [];
  if (planFaults.length > 0) return `Refused: ${planFaults.join("; ")}.\nNext: call squad_start with that mended`;
  const forGit = requirements.find((text) => ASKS_FOR_GIT.test(text));
  if (forGit && !toldAboutGit.has(session)) {
    toldAboutGit.add(session);
    return `Refused: "${oneLine(forGit, 200)}" is nothing that a developer can build. The user picks a branch or a pull request when they accept the job.\nNext: call squad_start without it, or unchanged if it is about what the program does`;
  }
  const request = {
    plan,
    title: oneLine(title),
    requirements: requirements.map((text) => text.trim().replace(/^R\d+\s*[:.)-]\s+/, "")),
    context: context?.trim() || undefined,
    rules: await jobSettings(squadConfig, dirs),
  };
  const file = open && !separate ? open : jobs.create(title);
  if (file === open) {
    // An edit by hand that came before this amendment is answered by it.
    updateBoards(jobs, file);
    file.append({ type: "requirements_amended", ...request });
  } else {
    const repository = new Repository(dirs, file.id);
    // Refuses a folder that cannot be copied, before anything is paid for.
    filesAmong(dirs.root, (await listUserFiles(repository)).files);
    const edits = smallChanges.all(session.id);
    const begun = edits.length > 0 ? await importEdits(repository, edits) : undefined;
    jobs.assign(session.id, file);
    if (!file.append({ type: "job_opened", ...request, session: session.id, begun }, () => !file.known))
      return `Refused: another session has just opened ${file.id}.\nNext: call squad_start again`;
    smallChanges.forget(session.id);
    hideBoardsFromSearches(dirs);
  }
  updateBoards(jobs, file);
  // While the user reads, since no architect gives the copy its time.
  if (plan) squad.workspaces.prepare(file, 1);
  questions.jobTakenUp(session);
  // At once, since another job may be opened, or another session take this one over, before its first assignment.
  giveMessagesToJob(dirs, session.id, file.id);
  const parked =
    open && file !== open ? `Job ${open.id} is parked; squad_run with job "${open.id}" goes back to it.` : undefined;
  return questions.tellLead(file, session, parked);
};
