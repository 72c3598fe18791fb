import { join } from "node:path";
import type { Duty, Session } from "../agents/sessions.ts";
import { relativePath } from "../base/files.ts";
import { clip } from "../base/text.ts";
import { riskOf } from "../guard/git.ts";
import { readShellLine } from "../guard/shell-parse.ts";
import type { JobFile } from "../store/job-file.ts";
import { isGreen } from "../workflow/checks.ts";
import type { Plan, Verdict } from "../workflow/events.ts";
import { isStage, type Piece, phaseOf, piecesOf, roundOf } from "../workflow/job.ts";
import type { Review, Step, WorkStep } from "../workflow/next.ts";
import { planChecks, planFaults, wholeTreePlan } from "../workflow/plan.ts";
import { designEvidenceFault, verdictFaults } from "../workflow/review.ts";
import { claims } from "../workflow/waves.ts";
import { type Assignment, assign } from "./assignment.ts";
import { architectBrief, assignmentName, developerBrief, reviewerBrief } from "./briefs.ts";
import { checkRefusal, runChecks } from "./checks.ts";
import { evidenceFault } from "./evidence.ts";
import { changedOutside, editsOf, measure, patchOf, trailOf } from "./measure.ts";
import { patchFor } from "./patch.ts";
import type { Squad } from "./squad.ts";

const MAX_SUMMARY_CHARS = 4000;

/** One call of squad_run. */
export interface Run {
  squad: Squad;
  file: JobFile;
  lead: Session;
  signal: AbortSignal;
  pause(): void;
  /** Shows one of the things that are happening now, or with no text takes it away. */
  show(key: unknown, text?: string): void;
}

export interface Report {
  status: "done" | "blocked";
  summary: string;
}

export const refusalOf = (what: string, faults: string[], tool: string): string | undefined =>
  faults.length > 0 ? `${what} refused: ${faults.join("; ")}. Mend that and call ${tool} again.` : undefined;

export async function perform(run: Run, step: WorkStep): Promise<void> {
  switch (step.do) {
    case "start_wave":
      run.file.append({ type: "wave_started", stages: step.stages });
      return;
    case "run_baseline":
    case "run_checks":
      return check(run, step);
    case "write": {
      const holders = new Map<string, string>();
      return all(
        run,
        step.pieces.map((piece) =>
          piece.id === "design" ? design(run, piece) : develop(run, piece, step.pieces, holders),
        ),
      );
    }
    case "review":
      return all(
        run,
        step.reviews.map((one) => review(run, one)),
      );
  }
}

/** If one fails, the others are stopped and waited for, so that no child works on unwatched. */
async function all(run: Run, works: Promise<void>[]): Promise<void> {
  await Promise.all(works.map((work) => work.catch(run.pause)));
  await Promise.all(works);
}

async function check(run: Run, step: Extract<Step, { do: "run_baseline" | "run_checks" }>): Promise<void> {
  const { squad, file, signal } = run;
  const results = await runChecks(squad, {
    commands: step.commands,
    minutes: file.job.rules.limits.check_minutes,
    signal,
    lead: run.lead,
    progress: (command) => run.show(step, `check: ${command}`),
  }).finally(() => run.show(step));
  if (!results) return;
  if (step.do === "run_baseline") {
    file.append({ type: "baseline_ran", results });
    return;
  }
  // Running checks ends in a scan.
  const tree = results.length > 0 ? squad.changes.ledger.history.position() : await squad.changes.scanner.scan();
  const outside = changedOutside(squad, file);
  for (const piece of step.pieces) {
    file.append({ type: "changes_measured", piece: piece.id, changes: await measure(squad, file, piece, outside) });
  }
  file.append({ type: "checks_ran", results, tree });
}

type Order = Pick<Assignment, "role" | "resume" | "brief" | "duty">;

async function give(run: Run, piece: Piece, task: "write" | "review", order: Order): Promise<void> {
  const { squad, file, lead, signal } = run;
  const name = assignmentName(file.job, piece, task);
  await squad.slots.take(order, signal);
  try {
    // Those that still wait their turn do not start once the human is needed.
    const humanNeeded = lead.userSpoke || piecesOf(file.job).some(({ stall }) => stall);
    if (signal.aborted || humanNeeded) return;
    run.show(order, `${name} (${order.role}, round ${roundOf(piece)})`);
    const phase = phaseOf(file.job);
    const { outcome, stall } = await assign(squad, {
      ...order,
      name,
      lead,
      signal,
      limits: file.job.rules.limits,
      onStart: ({ id }, model) => {
        file.append({
          type: "assignment_started",
          piece: piece.id,
          task,
          role: order.role,
          model: model?.id ?? "default",
          session: id,
        });
      },
      onEnd: ({ id }, ending) =>
        file.append({ type: "assignment_ended", session: id, outcome: ending.stall?.reason ?? ending.outcome }),
    });
    if (stall && phase === phaseOf(file.job)) file.append({ type: "work_stalled", piece: piece.id, stall });
    // The user may also press Esc inside the child's own session.
    if (outcome === "stopped") run.pause();
  } finally {
    run.show(order);
    squad.slots.give(order);
  }
}

async function design(run: Run, piece: Piece): Promise<void> {
  const { squad, file } = run;
  if (!file.job.rules.architect) {
    file.append({ type: "plan_submitted", plan: wholeTreePlan(file.job) });
    return;
  }
  const checkFaults = (command: string): string[] => {
    const risk = readShellLine(command, squad.place.dir).commands.map(riskOf).find(Boolean);
    const why = risk ? `a check may not run ${risk}` : checkRefusal(squad, command)?.replace(/^Refused: |\. .*/g, "");
    return why ? [`the check "${command}" cannot run: ${why}`] : [];
  };
  const submit = (plan: Plan): string | undefined => {
    const faults = [...planFaults(plan, file.job.requirements), ...planChecks(plan).flatMap(checkFaults)];
    if (faults.length === 0) file.append({ type: "plan_submitted", plan });
    return refusalOf("Plan", faults, "squad_plan");
  };
  const brief = async (): Promise<string> => {
    const patch = await patchOf(squad, file);
    return architectBrief(file.job, patch && patchFor(squad, "architect", patch));
  };
  await give(run, piece, "write", {
    role: "architect",
    resume: piece.author?.session,
    brief,
    duty: { desk: { tool: "squad_plan", submit } },
  });
}

/** `holders` says which stage of the wave was first to touch a path that none had declared. */
async function develop(run: Run, piece: Piece, wave: Piece[], holders: Map<string, string>): Promise<void> {
  const { squad, file } = run;
  const rivals = wave.filter(isStage).filter((other) => other.id !== piece.id);
  let collision: { holder: string; path: string } | undefined;
  const claim = (target: string): string | undefined => {
    const path = relativePath(squad.place.dir, target);
    const holder = rivals.find(({ stage }) => claims(stage.files, path))?.id ?? holders.get(path) ?? piece.id;
    holders.set(path, holder);
    if (holder === piece.id) return undefined;
    collision ??= { holder, path };
    return holder;
  };
  const submit = ({ status, summary: whole }: Report): undefined => {
    const summary = clip(whole, MAX_SUMMARY_CHARS);
    if (collision) file.append({ type: "stage_deferred", piece: piece.id, ...collision });
    else if (status === "done") file.append({ type: "work_reported", piece: piece.id, summary });
    else file.append({ type: "work_stalled", piece: piece.id, stall: { reason: "blocked", detail: summary } });
  };
  const owner = { trail: file.trailFolder, piece: piece.id, files: isStage(piece) ? piece.stage.files : undefined };
  await give(run, piece, "write", {
    role: "developer",
    resume: piece.author?.session,
    brief: (resumed) => developerBrief(squad.place, file.job, piece, resumed && piece.author?.reported === true),
    duty: { owner, claim, desk: { tool: "squad_report", submit } },
  });
}

async function review(run: Run, order: Review): Promise<void> {
  const { squad, file } = run;
  const { place } = squad;
  const { piece, role, requirements } = order;
  const isDesign = piece.id === "design";
  const passedChecks =
    piece.rounds
      .at(-1)
      ?.checks.filter(isGreen)
      .map(({ command }) => command) ?? [];
  let deletedPaths: string[] = [];

  const brief = async (): Promise<string> => {
    if (isDesign) return reviewerBrief(place, file.job, order);
    const edits = await editsOf(squad, file, piece);
    deletedPaths = edits.flatMap(({ path, after }) =>
      after ? [] : [path, relativePath(place.dir, join(place.root, path))],
    );
    return reviewerBrief(place, file.job, order, patchFor(squad, role, await trailOf(squad, file).patch(edits)));
  };
  const submit = (given: Verdict): string | undefined => {
    // What it says of requirements that are not under review has not been looked up, so it is not kept as evidence.
    const verdict = { ...given, requirements: given.requirements.filter(({ id }) => requirements.includes(id)) };
    const faults = verdictFaults(verdict, requirements, (evidence, id) =>
      isDesign
        ? designEvidenceFault(file.job, evidence, id)
        : evidenceFault(evidence, { place, passedChecks, deletedPaths }),
    );
    if (faults.length === 0) file.append({ type: "verdict_given", piece: piece.id, role, verdict });
    return refusalOf("Verdict", faults, "squad_verdict");
  };
  const duty: Duty = { desk: { tool: "squad_verdict", submit } };
  await give(run, piece, "review", { role, brief, duty });
}
