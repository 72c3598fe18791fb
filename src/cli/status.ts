import { jobViews } from "../present/jobs.ts";
import { jobsText } from "../present/text.ts";
import { hideSecretsIn } from "../store/secrets.ts";
import type { Args } from "./args.ts";
import { ownCommand } from "./package.ts";
import { openHere } from "./project.ts";
import { say, spelledOut } from "./terminal.ts";

export function run({ json }: Args): void {
  const { jobs, dirs } = openHere();
  const views = hideSecretsIn(dirs, jobViews(jobs));
  say(json ? spelledOut(JSON.stringify(views, null, 2)) : jobsText(views));
  if (!json && views.some(({ state, foreign }) => state === "waiting" && !foreign))
    say(`\nTo decide: ${ownCommand()} sign`);
}
