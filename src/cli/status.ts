import { jobViews } from "../present/jobs.ts";
import { jobsText, MAX_ENDED } from "../present/text.ts";
import { hideSecretsIn } from "../store/secrets.ts";
import type { Args } from "./args.ts";
import { ownCommand } from "./package.ts";
import { openHere } from "./project.ts";
import { say, spelledOut } from "./terminal.ts";

export function run({ json }: Args): void {
  const { jobs, dirs } = openHere();
  const views = hideSecretsIn(dirs, jobViews(jobs, json ? undefined : MAX_ENDED));
  say(json ? spelledOut(JSON.stringify(views, null, 2)) : jobsText(views, jobs.count()));
  if (!json && views.some(({ state, foreign }) => state === "waiting" && !foreign))
    say(`\nTo decide: ${ownCommand()} sign`);
}
