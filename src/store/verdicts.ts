import { appendFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { readRecords, withFolder } from "../base/files.ts";
import type { Place } from "../base/place.ts";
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

const fileOf = (place: Place): string => join(boardsFolder(place), "verdicts.jsonl");

export function recordVerdict(place: Place, verdict: Omit<CommandVerdict, "at">): void {
  const line = scrubbedJson(place, { v: JOURNAL_VERSION, at: new Date().toISOString(), ...verdict });
  withFolder(fileOf(place), () => appendFileSync(fileOf(place), `${line}\n`));
}

export function latestVerdicts(place: Place): CommandVerdict[] {
  const all = readRecords<Partial<CommandVerdict>>(fileOf(place));
  return ["test", "review"].flatMap(
    (command) => schema.safeParse(all.findLast((found) => found.command === command)).data ?? [],
  );
}
