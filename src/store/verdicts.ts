import { appendFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { readRecords, withFolder } from "../base/files.ts";
import type { ProjectDirs } from "../base/project-dirs.ts";
import { JOURNAL_VERSION } from "../workflow/events.ts";
import { boardsFolder } from "./boards-folder.ts";
import { scrubbedJson } from "./journal.ts";

const schema = z.object({
  at: z.string(),
  command: z.enum(["test", "review"]),
  target: z.string(),
  verdict: z.string(),
  details: z.array(z.string()),
});

/** The result of one /test or /review. */
export type CommandVerdict = z.infer<typeof schema>;

const fileOf = (dirs: ProjectDirs): string => join(boardsFolder(dirs), "verdicts.jsonl");

export function recordVerdict(dirs: ProjectDirs, verdict: Omit<CommandVerdict, "at">): void {
  const line = scrubbedJson(dirs, { v: JOURNAL_VERSION, at: new Date().toISOString(), ...verdict });
  withFolder(fileOf(dirs), () => appendFileSync(fileOf(dirs), `${line}\n`));
}

export function latestVerdicts(dirs: ProjectDirs): CommandVerdict[] {
  const all = readRecords<Partial<CommandVerdict>>(fileOf(dirs));
  return ["test", "review"].flatMap(
    (command) => schema.safeParse(all.findLast((found) => found.command === command)).data ?? [],
  );
}
