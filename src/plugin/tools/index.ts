import { hideKeys } from "../../base/project-dirs.ts";
import { messageOf } from "../../base/text.ts";
import { outcomeToTell } from "../../runner/outcome.ts";
import { inputRefusal, repaired, type Tool, type ToolName } from "./contract.ts";
import { schedule } from "./schedule.ts";
import { squadRun } from "./squad-run.ts";
import { squadStart } from "./squad-start.ts";
import { submit } from "./submissions.ts";
import { teammate } from "./teammate.ts";
import type { Run, ToolContext } from "./tool.ts";
import { updateIntent } from "./update-intent.ts";

const RUNS: { [Name in ToolName]: Run<Name> } = {
  squad_start: squadStart,
  squad_run: squadRun,
  squad_plan: (plan, context) => submit("squad_plan", plan, context),
  squad_report: (report, context) => submit("squad_report", report, context),
  squad_verdict: (verdict, context) => submit("squad_verdict", verdict, context),
  teammate,
  schedule,
  update_intent: updateIntent,
};

export async function runTool(tool: Tool, given: unknown, context: ToolContext): Promise<string> {
  const input = repaired(tool, given);
  try {
    return inputRefusal(tool, input) ?? (await RUNS[tool.name](tool.input.parse(input) as never, context));
  } catch (error) {
    // The orchestrator goes by the last line of these two, whatever has happened.
    if (tool.name !== "squad_start" && tool.name !== "squad_run") throw error;
    return outcomeToTell(hideKeys(context.squad.dirs, messageOf(error)));
  }
}
