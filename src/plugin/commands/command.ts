import type { Session } from "../../agents/sessions.ts";
import { bullets, lines, listOf } from "../../base/text.ts";
import { renderIndex } from "../../present/boards/render.ts";
import { updateBoards } from "../../runner/boards.ts";
import type { Squad } from "../../runner/squad.ts";
import { type CommandVerdict, recordVerdict } from "../../store/verdicts.ts";
import type { Reviewed } from "../../workflow/events.ts";

export interface Invocation {
  squad: Squad;
  session: Session;
  args: string;
  body: string;
  signal: AbortSignal;
  progress(text: string): void;
}

/** Words as a shell would split them, with the `@` of a file mention taken off. */
export const wordsOf = (args: string): string[] =>
  [...args.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(
    ([, double, single, bare]) => double ?? single ?? bare?.replace(/^@(?=[^{~^])/, "") ?? "",
  );

/** Puts a verdict on the boards and returns it as the user reads it. `failure` holds the open job's next gate. */
export function reportVerdict(
  { squad, session }: Invocation,
  verdict: Omit<CommandVerdict, "at">,
  failure?: string,
  about?: Reviewed,
): string {
  const { jobs, dirs } = squad;
  const file = jobs.openOf(session.root.id);
  recordVerdict(dirs, verdict);
  file?.append({ type: "command_ran", command: verdict.command, failure, about });
  if (file) updateBoards(jobs, file);
  else renderIndex(jobs);
  return lines(
    `/${verdict.command} of ${verdict.target}: ${verdict.verdict}`,
    bullets(verdict.details),
    file &&
      failure &&
      `The next gate of job ${file.id} is held, until /${verdict.command} ${about ? `of ${listOf(about.files, 5) || about.target} ` : ""}passes or you overrule it.`,
  );
}
