import { text as readAll } from "node:stream/consumers";
import type { Presented } from "../present/decision.ts";
import { wrapped } from "../present/fit.ts";
import { CHOICE_LABELS } from "../present/labels.ts";
import { answer, landSigned, NOT_COUNTED, takeEditsAndPresent } from "../runner/decide.ts";
import type { Project } from "../runner/project.ts";
import { isLanding } from "../workflow/next.ts";
import type { Args } from "./args.ts";
import { openHere, ownJob, refuseAgents, reportDecided, waitingJobs, whatNext } from "./project.ts";
import { canAsk, say, table, UsageError } from "./terminal.ts";

const SHORT_HASH = 12;

function waitingJob(project: Project): string | undefined {
  const ids = waitingJobs(project).map(({ id }) => id);
  if (ids.length > 1) throw new UsageError(`Several jobs wait. Name one: ${ids.join(", ")}.`);
  return ids[0];
}

/** Returns nothing where the user backs out. */
async function askInTerminal({ options, takesText }: Presented): Promise<string> {
  const { select, text } = await import("@clack/prompts");
  const offered = options.map(({ label, description }) => ({ value: label, hint: description }));
  const choice = await select({
    message: "Your answer",
    options: takesText ? [...offered, { value: "", label: "Type your own answer" }] : offered,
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
  const { dirs } = project;
  await refuseAgents(dirs, "sign");
  const file = ownJob(project, args.target ?? waitingJob(project));
  if (file.isRunning) throw new Error(`Job ${file.id} is running, and no decision is due yet.`);
  // A kill came between the signature and the last file.
  if (isLanding(file.job)) return landSigned(project, file).then(() => reportDecided(file));
  const shown = takeEditsAndPresent(project, file);
  if (!shown) throw new Error(`No decision is due. ${whatNext(file)}`);

  const { columns = Number.POSITIVE_INFINITY } = process.stdout;
  say(`${shown.question.replace(/^ .*/gm, (line) => wrapped(line, columns).join("\n"))}\n`);
  const stale = new Error(`${NOT_COUNTED.stale} Run sign again.`);
  if (args.hash !== undefined && ![shown.hash, shown.hash.slice(0, SHORT_HASH)].includes(args.hash)) throw stale;
  const text = await (args.answer === undefined && canAsk() ? askInTerminal(shown) : askInText(shown, args.answer));
  await refuseAgents(dirs, "sign");

  const result = await answer(project, file, { hash: shown.hash, text, via: "cli" });
  if (result === "stale") throw stale;
  if (result === "edited") throw new Error(`${NOT_COUNTED.edited}\n${whatNext(file)}`);
  if (result === "not_offered") throw new Error(`"${text}" is not among the choices here. Nothing was decided.`);
  const made = result === "made" && file.job.decisions.at(-1);
  if (made) reportDecided(file, `Recorded: ${CHOICE_LABELS[made.choice]}. `);
  else say(`Not decided. Job ${file.id} waits.`);
}
