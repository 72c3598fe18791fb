import { pullRequestOf } from "../runner/delivery.ts";
import { JobWork } from "../workspace/job-work.ts";
import type { Args } from "./args.ts";
import { run as branch } from "./branch.ts";
import { openHere, ownJob } from "./project.ts";
import { say } from "./terminal.ts";

export async function run(args: Args): Promise<void> {
  if (!args.print) return branch(args, true);
  const { title, body } = await pullRequestOf(new JobWork(ownJob(openHere(), args.target)));
  say(`${title}\n\n${body}`);
}
