import { NO_USAGE, sumUsage } from "../agents/roster.ts";
import type { Session, Turn } from "../agents/sessions.ts";
import type { HostEvent } from "../base/host.ts";
import { updateBoards } from "../runner/boards.ts";
import type { Parts } from "../runner/squad.ts";
import { usdOf } from "../workflow/job.ts";

const MAX_CALLS_OVER_BUDGET = 6;

/** Books each model call, and stops a job at its cost limit. */
export class Spending {
  /** The lead's model calls past the limit, since the user last wrote or answered. */
  private readonly callsOverBudget = new WeakMap<Turn, number>();

  constructor(private readonly parts: Parts<"roster" | "jobs" | "squadConfig" | "host">) {}

  userAnswered({ turn }: Session): void {
    this.callsOverBudget.delete(turn);
  }

  charge(session: Session, { agent, model, tokens, usd }: Extract<HostEvent, { type: "model_called" }>): void {
    const { roster, jobs, squadConfig, host } = this.parts;
    const { root } = session;
    const usage = { calls: 1, tokens, usd, unpricedCalls: usd === 0 && tokens > 0 ? 1 : 0 };
    roster.update(session, { usage: sumUsage([roster.row(root.id, session.id)?.usage ?? NO_USAGE, usage]) });
    const file = jobs.openOf(root.id);
    // A compaction is paid by the role whose conversation it was.
    const role = squadConfig.role(agent)?.name ?? squadConfig.role(session.agent)?.name;
    if (!file || !role) return;
    file.charge({ role, model, ...usage });
    // Any call of the lead may be the last of its turn, after which the user expects the boards to be still.
    if (session === root) updateBoards(jobs, file);
    if (usdOf(file.spent()) < file.job.allowanceUsd) return;
    root.run?.stopSpending();
    const calls = (this.callsOverBudget.get(root.turn) ?? 0) + Number(session === root);
    this.callsOverBudget.set(root.turn, calls);
    // It takes the lead two calls to put the question. One that goes in circles is stopped here.
    if (calls <= MAX_CALLS_OVER_BUDGET || file.job.outcome) return;
    host.toast(
      `Job ${file.id} is past its cost limit, so the orchestrator was stopped. Tell it to go on, to be asked.`,
      "warning",
    );
    host.abort(root.id).catch(() => {});
  }
}
