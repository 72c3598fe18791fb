import { text as readAll } from "node:stream/consumers";
import { redact } from "../base/place.ts";
import { continueCommand } from "../hosts/config-files.ts";
import { jobViews } from "../present/jobs.ts";
import { CHOICE_LABELS, standing } from "../present/labels.ts";
import { answer, type Presented, present } from "../runner/decide.ts";
import { isRunning } from "../runner/run.ts";
import type { Project } from "../runner/squad.ts";
import type { JobFile } from "../store/job-file.ts";
import type { Args } from "./args.ts";
import { openHere, ownJob, refuseAgents } from "./project.ts";
import { canAsk, say, table, UsageError } from "./terminal.ts";

const SHORT_HASH = 12;

function waitingJob({ jobs }: Project): string | undefined {
  const ids = jobViews(jobs).flatMap(({ id, state, foreign }) => (state === "waiting" && !foreign ? id : []));
  if (ids.length > 1) throw new UsageError(`Several jobs wait. Name one: ${ids.join(", ")}.`);
  return ids[0];
}

function whatNext({ id, job }: JobFile): string {
  return `Job ${id}: ${standing(job)}.${job.outcome ? "" : `\nTo continue: ${continueCommand(job.session)}`}`;
}

/** Returns nothing where the user backs out. */
async function askInTerminal({ options }: Presented): Promise<string> {
  const { select, text } = await import("@clack/prompts");
  const offered = options.map(({ label, description }) => ({ value: label, hint: description }));
  const choice = await select({
    message: "Your answer",
    options: [...offered, { value: "", label: "Type your own answer" }],
  });
  const given = choice === "" ? await text({ message: "What should change?" }) : choice;
  return typeof given === "string" ? given : "";
}

async function askInText({ options, hash }: Presented, given?: string): Promise<string> {
  say(table(options.map(({ label, description }, index) => [`${index + 1}. ${label}`, description])));
  say(`\nHash: ${hash.slice(0, SHORT_HASH)}\n`);
  const typed = (given ?? (process.stdin.isTTY ? "" : await readAll(process.stdin))).trim();
  if (!typed) throw new Error("Nothing was decided. Give an answer with --answer, or pipe it in.");
  if (!/^\d+$/.test(typed)) return typed;
  const option = options[Number(typed) - 1];
  if (!option) throw new Error(`There is no option ${typed}. Nothing was decided.`);
  return option.label;
}

export async function run(args: Args): Promise<void> {
  const project = openHere();
  const { place } = project;
  refuseAgents(place, "sign");
  const file = ownJob(project, args.target ?? waitingJob(project));
  if (isRunning(place, file)) throw new Error(`Job ${file.id} is running, and no decision is due yet.`);
  const shown = await present(project, file);
  if (!shown) throw new Error(`No decision is due. ${whatNext(file)}`);

  say(`${redact(place, shown.question)}\n`);
  const stale = new Error("That answer does not count: what was shown has changed since. Run sign again.");
  if (args.hash !== undefined && ![shown.hash, shown.hash.slice(0, SHORT_HASH)].includes(args.hash)) throw stale;
  const text = await (args.answer === undefined && canAsk() ? askInTerminal(shown) : askInText(shown, args.answer));
  refuseAgents(place, "sign");

  const result = await answer(project, file, { hash: shown.hash, text, via: "cli" });
  if (result === "stale") throw stale;
  if (result === "not_offered") throw new Error(`"${text}" is not among the choices here. Nothing was decided.`);
  const made = result === "made" && file.job.decisions.at(-1);
  say(made ? `Recorded: ${CHOICE_LABELS[made.choice]}. ${whatNext(file)}` : `Not decided. Job ${file.id} waits.`);
}
