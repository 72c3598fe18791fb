import { askGit, branchName } from "../../base/git.ts";
import type { Room } from "../../base/host.ts";
import type { ProjectDirs } from "../../base/project-dirs.ts";
import { counted, lines, listOf, oneLine } from "../../base/text.ts";
import type { JobFile } from "../../store/job-file.ts";
import { workspaceDir } from "../../store/paths.ts";
import { hideSecrets } from "../../store/secrets.ts";
import { everChangingFiles, type Job, workspaceNumberOf } from "../../workflow/job.ts";
import type { Decision } from "../../workflow/next.ts";
import { unpushedCount } from "../../workspace/remote.ts";
import { IN_PLACE } from "../conditions.ts";
import { fitToRoom } from "../fit.ts";
import { costText, decisionTitle, usdText } from "../labels.ts";
import { type Details, type GateLine, gateLines, titled, warning } from "./parts.ts";
import { designText, requirementsText } from "./plan.ts";
import { escalationText, workText } from "./work.ts";

function branchWarning({ root }: ProjectDirs, { base, inPlace }: Job): string | false {
  const now = base?.branch && !inPlace ? (askGit(root, "symbolic-ref", "-q", "HEAD") ?? "no branch") : base?.branch;
  const short = (ref?: string): string => oneLine(branchName(ref), 60);
  return now !== base?.branch && `CHECKED ON ${short(base?.branch)}, but your folder is now on ${short(now)}.`;
}

function pushWarning({ root }: ProjectDirs, { base }: Job, remote: string): string | false {
  const own = unpushedCount(root, remote, base);
  return own > 0 && `PUBLISHED with a pull request: ${counted(own, "commit")} of yours.`;
}

function detailsOf({ job, dirs }: JobFile, { kind, piece = job.design }: Decision): Details {
  switch (kind) {
    case "requirements":
      return requirementsText(job);
    case "design":
      return designText(job);
    case "stage":
    case "acceptance":
      return workText(dirs, job, piece);
    case "escalation":
      return escalationText(dirs, job, piece);
    case "budget":
      return {
        body: [
          `The limit is ${usdText(job.allowanceUsd)} (limits.job_usd). Keep trying allows ${usdText(job.settings.limits.job_usd)} more.`,
        ],
      };
  }
}

function whatToType({ kind, piece }: Decision): string | undefined {
  if (kind === "budget") return undefined;
  if (piece?.stall?.reason === "blocked") return "Type your answer, or Keep trying, Revise plan or Overrule.";
  return kind === "escalation" ? "Or type guidance for more rounds." : "Or type what should change.";
}

function whereToRead(file: JobFile, { kind }: Decision): string {
  if (kind !== "requirements" && kind !== "design") return file.shown("board.md");
  const page = file.shown(`${kind}.md`);
  // Nobody on this machine has signed the requirements of a job from another.
  return kind === "design" && file.job.foreign ? `${page} and requirements.md` : page;
}

/** What the human reads before deciding, the gravest first, since a small window cuts the end. `question` fits the room. */
export function gateText(
  file: JobFile,
  decision: Decision,
  room?: Room,
  remote?: string,
): { question: string; lines: GateLine[] } {
  const { job, dirs, id } = file;
  const { kind, piece = job.design } = decision;
  const details = detailsOf(file, decision);
  const secrets = piece.changes?.secrets ?? [];
  const changing = oneLine(listOf(everChangingFiles(job), 8));
  const parts = [
    `${oneLine(job.title, 100)}: ${decisionTitle(decision)}.`,
    warning(remote && pushWarning(dirs, job, remote)),
    warning(titled("ADDS A SECRET, or the placeholder for one. Look before you commit:", secrets, 240, 5)),
    ...Object.entries(job.holds).map(([command, why]) => warning(`HELD by /${command}: ${oneLine(why, 400)}`)),
    warning(titled("PUT BACK after an agent's command:", job.putBack)),
    ...job.notices.map((notice) => oneLine(notice, 600)),
    warning(titled("ROLE FILES LEFT OUT, so any review of theirs is missing:", job.settings.roleFaults ?? [])),
    warning(kind === "acceptance" && branchWarning(dirs, job)),
    warning(changing && `KEEPS CHANGING in the workspace, so only the version shown is signed: ${changing}`),
    ...details.body,
  ];
  const isOfWork = kind === "stage" || kind === "acceptance";
  const page = whereToRead(file, decision);
  const footer = lines(
    isOfWork &&
      (job.inPlace
        ? `It was built in your folder: ${IN_PLACE}`
        : `Try it in ${workspaceDir(dirs, id, workspaceNumberOf(piece))}`),
    isOfWork && `See the diff: opencode-squad diff ${id}`,
    `Cost so far: ${costText(file.spent())}. In full: ${page}`,
    whatToType(decision),
  );
  const shortFooter = isOfWork ? "To try it, or see more: opencode-squad path, diff or web" : `In full: ${page}`;
  const hidden = (text: string): string => hideSecrets(dirs, text);
  const [body, extra] = [gateLines(parts, hidden), gateLines([details.extra], hidden)];
  const fitted = fitToRoom(
    {
      body: body.map(({ text }) => text),
      extra: extra.map(({ text }) => text),
      footer: footer.split("\n"),
      shortFooter: [shortFooter],
      file: page,
    },
    room,
  );
  return { question: lines(...fitted), lines: [...body, ...extra, ...gateLines([footer], hidden)] };
}
