import type { ProjectDirs } from "../base/project-dirs.ts";
import { fenced, lines } from "../base/text.ts";
import { logFile, outputOf } from "../store/check-output.ts";
import { isGreen } from "../workflow/checks.ts";
import type { CheckResult } from "../workflow/events.ts";
import { CHECK_WORDS, testsText } from "./labels.ts";

/** For a model: each result, and the ends of the output of those that did not simply pass, within one budget. */
export function checkReport(dirs: ProjectDirs, results: CheckResult[], budgetChars = 8000): string {
  if (results.length === 0) return "No checks were run.";
  const share = Math.floor(budgetChars / Math.max(1, results.filter((result) => !isGreen(result)).length));
  return lines(
    ...results.map((result) => {
      const title = lines(
        `- ${CHECK_WORDS[result.status]}: ${result.command}`,
        result.tests && `  ${testsText(result, 30)}`,
      );
      if (isGreen(result)) return title;
      const output = outputOf(dirs, result);
      const cut = `\n[cut; the whole is in ${logFile(dirs, result.log)}]\n`;
      const shown = output.length > share ? output.slice(0, share / 3) + cut + output.slice((-2 * share) / 3) : output;
      return lines(title, shown && fenced(shown));
    }),
  );
}
