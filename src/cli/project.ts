import { existsSync } from "node:fs";
import { join } from "node:path";
import { AGENT_VARIABLE, locate, type Place } from "../base/place.ts";
import { listOf } from "../base/text.ts";
import { loadSettings } from "../config/settings/load.ts";
import { roleShellIsRunning } from "../edits/running.ts";
import { openProject, type Project } from "../runner/squad.ts";
import { boardsFolder } from "../store/boards-folder.ts";
import type { JobFile } from "../store/job-file.ts";
import { nearestPlace } from "./place.ts";

const hasJobs = (place: Place): boolean =>
  existsSync(boardsFolder(place)) || existsSync(join(place.projectState, "jobs"));

/** The project whose jobs the user means, from any folder inside it. */
export function openHere(): Project {
  const place = nearestPlace(hasJobs) ?? locate(".");
  // The settings name the keys that must stay out of the journal and off the screen.
  loadSettings(place);
  return openProject(place);
}

/** The named job, or else the newest. Its changes are known only on the machine that ran it. */
export function ownJob({ jobs, place }: Project, id?: string): JobFile {
  const file = id === undefined ? jobs.list()[0]?.file : jobs.find(id);
  if (!file) {
    const ids = jobs.list().map((one) => one.file.id);
    const known = ids.length > 0 ? ` The jobs are ${listOf(ids, 10)}.` : "";
    throw new Error(`There is no job${id === undefined ? "" : ` "${id}"`} in ${place.dir}.${known}`);
  }
  if (!file.known) throw new Error(`Job ${file.id} comes from another machine. Ask the orchestrator to take it over.`);
  return file;
}

export function refuseAgentShell(verb: string): void {
  if (process.env[AGENT_VARIABLE] !== undefined)
    throw new Error(`Only the human may ${verb}, and this shell is an agent's. Run it in a terminal of your own.`);
}

export function refuseAgents(place: Place, verb: string): void {
  refuseAgentShell(verb);
  // An agent could clear the variable, but not the lock that its command holds.
  if (roleShellIsRunning(place))
    throw new Error(`Only the human may ${verb}, and an agent's command is running here. Try again when it has ended.`);
}
