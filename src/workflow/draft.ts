import type { Fact, Stall, Status } from "./events.ts";
import { applyFact } from "./facts.ts";
import type { Job, Piece } from "./job.ts";

/** Gathers the facts that follow from one event. Each takes effect on `job` at once, so the next rule sees it. */
export class Draft {
  readonly facts: Fact[] = [];

  constructor(readonly job: Job) {}

  add(fact: Fact): void {
    this.facts.push(fact);
    applyFact(this.job, fact);
  }

  move({ id }: Piece, to: Status): void {
    this.add({ type: "piece_moved", piece: id, to });
  }

  stall({ id }: Piece, stall?: Stall): void {
    if (stall) this.add({ type: "piece_stalled", piece: id, stall });
  }

  /** Lets a piece go on, with a fresh allowance of rounds. */
  release({ id, stall, failures }: Piece): void {
    if (stall) this.add({ type: "stall_lifted", piece: id });
    if (failures > 0) this.add({ type: "rounds_renewed", piece: id });
  }

  /** Replaces the list. */
  excuse(commands: string[]): void {
    if (commands.join("\n") !== this.job.excused.join("\n")) this.add({ type: "checks_excused", commands });
  }
}
