import * as z from "zod";

/** Written on every journal line. Raise it, with a migration, when an event changes shape. */
export const JOURNAL_VERSION = 1;

const text = z.string();
const texts = z.array(text);
const count = z.number();

const stageSchema = z.object({
  id: text,
  title: text,
  brief: text,
  files: texts.describe("Paths or globs it will write"),
  requirements: texts.describe("Such as R1"),
  after: texts.optional().describe("Ids of stages it builds on"),
  checks: texts.optional().describe("Shell commands that prove it"),
});

export const planSchema = z.object({
  design: text.describe("Markdown"),
  checks: texts.describe("Shell commands that test the whole project"),
  stages: z.array(stageSchema),
});

export const verdictSchema = z.object({
  verdict: z.enum(["approve", "reject"]),
  requirements: z.array(z.object({ id: text, met: z.boolean(), evidence: text })),
  findings: z.array(
    z.object({
      dimension: z.enum(["first_principles", "user_value", "traceability", "contamination"]),
      where: text,
      problem: text,
    }),
  ),
});

/** The settings that a job is signed under. Later edits to the settings do not reach it. */
const rules = z.object({
  architect: z.boolean(),
  developer: z.boolean(),
  reviewers: texts,
  roleFaults: texts.optional(),
  checks: texts,
  maxRounds: count,
  signStages: z.boolean(),
  limits: z.object({ job_usd: count, assignment_calls: count, idle_minutes: count, check_minutes: count }),
});

const checkResult = z.object({
  command: text,
  status: z.enum(["passed", "flaky", "failed", "unstartable", "timed_out", "denied"]),
  durationMs: count,
  /** Names the output in the state folder; output never enters the journal. */
  log: z.string().regex(/^[\w-]+$/),
});

const changes = z.object({
  fileCount: count,
  files: texts,
  tests: z.array(z.object({ path: text, what: text })),
  unclaimed: texts,
  outside: texts,
});

const spend = z.object({
  role: text,
  model: text,
  calls: count,
  tokens: count,
  usd: count,
  unpricedCalls: count,
});

const stall = z.object({
  reason: z.enum(["rounds", "blocked", "limit", "timeout", "denied", "provider", "silent"]),
  detail: text,
});

const decisionKind = z.enum(["requirements", "design", "stage", "acceptance", "escalation", "budget"]);
const choice = z.enum(["approve", "change", "retry", "replan", "overrule", "cancel"]);
const request = { title: text, requirements: texts, context: text.optional(), rules };

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** Built on first use: only a journal from elsewhere is validated, and a host waits for this module. */
export const eventSchema = z.lazy(() =>
  z.discriminatedUnion("type", [
    event("job_opened", { ...request, session: text, tree: count }),
    event("requirements_amended", request),
    event("job_taken_over", { session: text, foreign: z.object({ rules, tree: count }).optional() }),
    event("decision_made", {
      kind: decisionKind,
      piece: text.optional(),
      choice,
      text: text.optional(),
      hash: text,
      by: text,
      via: z.enum(["opencode", "cli", "web"]),
    }),
    event("note_added", { text }),
    event("document_edited", { document: z.enum(["requirements", "design"]), diff: text }),
    event("wave_started", { stages: texts }),
    event("assignment_started", {
      piece: text,
      task: z.enum(["write", "review"]),
      role: text,
      model: text,
      session: text,
    }),
    event("assignment_ended", { session: text, outcome: text }),
    event("plan_submitted", { plan: planSchema }),
    event("work_reported", { piece: text, summary: text }),
    event("stage_deferred", { piece: text, holder: text, path: text }),
    event("work_stalled", { piece: text, stall }),
    event("changes_measured", { piece: text, changes }),
    event("baseline_ran", { results: z.array(checkResult) }),
    event("checks_ran", { results: z.array(checkResult), tree: count }),
    event("verdict_given", { piece: text, role: text, verdict: verdictSchema }),
    event("files_put_back", { files: texts }),
    event("tree_changed", { paths: texts }),
    event("command_ran", { command: z.enum(["test", "review"]), failure: text.optional() }),
    event("cost_added", { spent: z.array(spend) }),
  ]),
);

export type Event = z.infer<typeof eventSchema>;
export type Entry = Event & { at: string };
export type EntryOf<Type extends Event["type"]> = Extract<Entry, { type: Type }>;
export type Stage = z.infer<typeof stageSchema>;
export type Plan = z.infer<typeof planSchema>;
export type Verdict = z.infer<typeof verdictSchema>;
export type Finding = Verdict["findings"][number];
export type Rules = z.infer<typeof rules>;
export type Limits = Rules["limits"];
export type CheckResult = z.infer<typeof checkResult>;
export type Changes = z.infer<typeof changes>;
export type Spend = z.infer<typeof spend>;
export type Stall = z.infer<typeof stall>;
export type DecisionKind = z.infer<typeof decisionKind>;
export type Choice = z.infer<typeof choice>;
