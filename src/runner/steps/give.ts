import type { Ending } from "../../agents/children.ts";
import { watchSecretsIn } from "../../store/secrets.ts";
import { piecesOf, roundOf } from "../../workflow/job.ts";
import type { StepOf } from "../../workflow/next.ts";
import { recorderFor } from "../../workspace/history.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Assignment, assign } from "../assignment.ts";
import { assignmentName } from "../briefs.ts";
import type { Run } from "./step.ts";

interface Order extends Pick<Assignment, "role" | "resume" | "brief"> {
  tool: string;
  /** Answers with a refusal, or with nothing. */
  submit(input: never): string | undefined;
  workspace?: Workspace;
  /** Runs once the child's turn is over, however it ended, and before any stall is recorded. */
  afterwards?(): Promise<void>;
}

export const refusalOf = (what: string, faults: string[], tool: string): string | undefined =>
  faults.length > 0 ? `${what} refused: ${faults.join("; ")}. Mend that and call ${tool} again.` : undefined;

/** Gives a step to a child session once a slot is free, and records how that went. */
export async function give(run: Run, step: StepOf<"design" | "write" | "review">, order: Order): Promise<void> {
  const { squad, file, lead, paidSignal: signal } = run;
  const { piece } = step;
  const { role, workspace } = order;
  const task = step.do === "review" ? "review" : "write";
  const name = assignmentName(file.job, piece, task);
  const copy = workspace?.inPlace ? undefined : workspace;
  if (copy && !(await squad.workspaces.enter(file, copy))) {
    const detail = `opencode did not load the squad in the job's copy, ${copy.dir}. Its plugin entry must be global, or inside the project`;
    file.append({ type: "work_stalled", piece: piece.id, stall: { reason: "workspace", detail } });
    return;
  }
  if (copy) watchSecretsIn(squad.dirs, copy);
  let ending: Ending | undefined;
  await squad.slots.take(step, signal);
  try {
    // Those that still wait their turn do not start once the human is needed.
    if (signal.aborted || run.userSpoke() || piecesOf(file.job).some(({ stall }) => stall)) return;
    run.show(step, `${name} (${role}, round ${roundOf(piece)})`);
    ending = await assign(squad, {
      ...order,
      name,
      lead,
      signal,
      duty: {
        job: file.id,
        copy,
        submission: order,
        record: copy && recorderFor(squad.changes, run.work.repository, copy),
      },
      limits: file.job.settings.limits,
      onStart: ({ id: session }, { id: model } = { id: "default" }) =>
        file.append({ type: "assignment_started", piece: piece.id, task, role, model, session }),
      onEnd: ({ id }, { stall, outcome }) =>
        file.append({ type: "assignment_ended", session: id, outcome: stall?.reason ?? outcome }),
    });
  } finally {
    squad.slots.give(step);
    await order.afterwards?.();
    workspace?.close();
  }
  if (ending.stall) file.append({ type: "work_stalled", piece: piece.id, stall: ending.stall });
  // The user may also press Esc inside the child's own session.
  if (ending.outcome === "stopped" && !signal.aborted) run.pause();
}
