import { schedule } from "./schedule.ts";
import { squadRun } from "./squad-run.ts";
import { squadStart } from "./squad-start.ts";
import { squadPlan, squadReport, squadVerdict } from "./submissions.ts";
import { teammate } from "./teammate.ts";
import type { Tool } from "./tool.ts";
import { updateIntent } from "./update-intent.ts";

export const TOOLS: Tool[] = [
  squadStart,
  squadRun,
  squadPlan,
  squadReport,
  squadVerdict,
  teammate,
  schedule,
  updateIntent,
];
