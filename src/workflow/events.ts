import * as z from "zod";

/** Written on every journal line. Raise it, with a migration, when an event changes shape. */
export const JOURNAL_VERSION = 2;

const text = z.string();
const texts = z.array(text);
const count = z.number();
/** In the private repository. */
const commit = z.string().regex(/^[0-9a-f]{40,64}$/);

/** A schema of its own, so that `r1` can be told from other text and taken as `R1`. */
export const requirementId = z.string();

const stageSchema = z.object({
  id: text,
  title: text,
  brief: text,
  files: texts.describe("Paths or globs it will write"),
  requirements: z.array(requirementId).describe("Such as R1"),
  after: texts.optional().describe("Ids of stages it builds on"),
  checks: texts.optional().describe("Shell commands that prove it"),
  proof: z.boolean().optional().describe("false if no test can notice it, as with docs or a refactoring"),
});

export const planSchema = z.object({
  design: text.describe("Markdown"),
  checks: texts.describe("Shell commands that test the whole project"),
  setup: texts.optional().describe("Shell commands that install its dependencies, if not the usual ones"),
  stages: z.array(stageSchema),
});

export const verdictSchema = z.object({
  verdict: z.enum(["approve", "reject"]),
  requirements: z.array(z.object({ id: requirementId, met: z.boolean(), evidence: text })),
  findings: z.array(
    z.object({
      dimension: z.enum(["first_principles", "user_value", "traceability", "contamination"]),
      where: text,
      problem: text,
    }),
  ),
});

/** The settings that a job is signed under. Later edits to the settings do not reach it. Journals store them as `rules`. */
const jobSettings = z.object({
  architect: z.boolean(),
  developer: z.boolean(),
  reviewers: texts,
  roleFaults: texts.optional(),
  /** A sentence for each role whose prompt an agent of the user's replaces. */
  replacedRoles: texts.optional(),
  checks: texts,
  setup: texts.optional(),
  /** The install lines that the project's files suggest. They run where neither the settings nor the plan give any. */
  usualSetup: texts.optional(),
  inPlace: z.boolean().optional(),
  maxRounds: count,
  signStages: z.boolean(),
  limits: z.object({
    job_usd: count,
    assignment_calls: count,
    idle_minutes: count,
    check_minutes: count,
    proof_minutes: count.optional(),
  }),
});

const checkResult = z.object({
  command: text,
  status: z.enum(["passed", "flaky", "failed", "unstartable", "timed_out", "denied"]),
  durationMs: count,
  /** Names the output in the state folder; output never enters the journal. */
  log: z.string().regex(/^[\w-]+$/),
  /** Where a known runner spoke. `complete` says that `failed` names every failure of a whole run. */
  tests: z.object({ count, failed: texts, complete: z.boolean() }).optional(),
});

const warning = z.object({
  kind: z.enum([
    "unproven",
    "unnoticed_line",
    "old_test_fails",
    "check_changed",
    "test_weakened",
    "no_tests",
    "proof_skipped",
  ]),
  /** A `path:line`, a path or a check. */
  where: text,
  text,
});

const proof = z.object({
  warnings: z.array(warning),
  /** The tests that fail without the change. */
  failedBefore: z.array(z.object({ name: text, message: text })).optional(),
  /** Each `path:line` in which the tests noticed a fault. */
  noticed: texts.optional(),
  /** How many changed lines could take a fault, but gave no result. */
  untried: count.optional(),
});

const size = z.object({ fileCount: count, files: texts, added: count.optional(), removed: count.optional() });

/** From one commit to another. */
const change = z.object({ before: commit, after: commit });

const changes = size.extend({
  /** What has changed since the human last decided on this piece. */
  sinceSeen: size.optional(),
  /** The work as a branch would hold it, without what the user has not committed. */
  asBranch: change.optional(),
  /** Why the work cannot go on a branch. */
  notAsBranch: text.optional(),
  /** Tests and their settings that were touched. Only format 1 recorded it. */
  tests: z.array(z.object({ path: text, what: text })).optional(),
  unclaimed: texts,
  /** Ignored files, such as `.env`, that differ from the user's and are no part of the work. */
  ignored: texts.optional(),
  /** Where the work adds a secret, or the placeholder for one, as `path:line`. */
  secrets: texts.optional(),
  /** What others changed meanwhile. Only format 1 recorded it. */
  outside: texts.optional(),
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
  reason: z.enum(["rounds", "blocked", "limit", "timeout", "denied", "provider", "silent", "workspace"]),
  detail: text,
});

/** The user's folder as a commit, with their branch, as a full ref, and its commit at that time. */
const base = z.object({ commit, branch: text.optional(), head: commit.optional() });
/** What keeps a file of the job out of the user's folder. */
const obstacle = z.object({ path: text, why: text });
/** By path, to tell in another clone whether the work is there. An empty id stands for a deleted file. */
const blobs = z.record(text, text);
/** What a rejection by /review is about. */
const reviewed = z.object({ target: text, files: texts });
const status = z.enum(["waiting", "writing", "written", "checked", "passed", "approved", "merged"]);
const decisionKind = z.enum(["requirements", "design", "stage", "acceptance", "escalation", "budget"]);
const choice = z.enum([
  ...["approve", "change", "retry", "replan", "overrule", "cancel"],
  ...["in_place", "plan_first", "branch", "pull_request"],
] as const);
/** A request that brings its own plan is a quick job. */
const request = {
  title: text,
  requirements: texts,
  context: text.optional(),
  plan: planSchema.optional(),
  rules: jobSettings,
};
/** `commit` is in the user's repository. */
const delivery = z.object({ branch: text, commit, url: text.optional() });

const tagged = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** What happened. Built on first use: only a journal from elsewhere is validated, and a host waits for this module. */
const eventSchema = z.lazy(() =>
  z.discriminatedUnion("type", [
    // `begun` is the small change that the job takes over.
    tagged("job_opened", { ...request, session: text, begun: change.optional() }),
    tagged("requirements_amended", request),
    // `present` names the stages whose work is in this machine's folder.
    tagged("job_taken_over", { session: text, foreign: z.object({ rules: jobSettings, present: texts }).optional() }),
    tagged("decision_made", {
      kind: decisionKind,
      piece: text.optional(),
      commit: commit.optional(),
      choice,
      text: text.optional(),
      hash: text,
      by: text,
      via: z.enum(["opencode", "cli", "web"]),
    }),
    tagged("note_added", { text }),
    tagged("notice_added", { text }),
    tagged("document_edited", { document: z.enum(["requirements", "design"]), diff: text }),
    tagged("base_taken", { base, commit, applied: change.optional() }),
    tagged("base_moved", { base, commit, conflicts: texts, obstacles: z.array(obstacle).optional() }),
    tagged("baseline_ran", { commit: commit.optional(), results: z.array(checkResult), greenInFolder: texts }),
    tagged("stage_started", { piece: text, workspace: count, from: commit, commit, conflicts: texts }),
    tagged("assignment_started", {
      piece: text,
      task: z.enum(["write", "review"]),
      role: text,
      model: text,
      session: text,
    }),
    tagged("assignment_ended", { session: text, outcome: text }),
    tagged("plan_submitted", { plan: planSchema }),
    tagged("work_reported", {
      piece: text,
      summary: text,
      howToTry: text.optional(),
      forReviewer: text.optional(),
      commit: commit.optional(),
    }),
    // `late` edits came when the piece was ready to be signed or merged.
    tagged("work_saved", { piece: text, commit, byHand: texts.optional(), late: z.boolean().optional() }),
    tagged("work_stalled", { piece: text, stall }),
    tagged("changes_measured", { piece: text, changes, blobs: blobs.optional() }),
    // `fixed` names the files that the checks themselves changed.
    tagged("checks_ran", {
      piece: text,
      commit: commit.optional(),
      results: z.array(checkResult),
      fixed: texts,
      proof: proof.optional(),
    }),
    tagged("verdict_given", { piece: text, commit: commit.optional(), role: text, verdict: verdictSchema }),
    tagged("stage_merged", { piece: text, commit, blobs }),
    tagged("merge_conflicted", { piece: text, from: commit, commit, conflicts: texts }),
    tagged("landing_begun", { applied: change }),
    // `commit` is set where it is the accepted work that has landed.
    tagged("work_applied", { applied: change.optional(), commit: commit.optional() }),
    // `commit` is the job's work that the branch holds.
    tagged("work_delivered", { delivery, commit }),
    tagged("delivery_failed", { text }),
    tagged("work_undone", {}),
    tagged("files_put_back", { files: texts }),
    tagged("command_ran", {
      command: z.enum(["test", "review"]),
      failure: text.optional(),
      about: reviewed.optional(),
    }),
    tagged("cost_added", { spent: z.array(spend) }),
    // A line of format 1 of which only its facts are left.
    tagged("migrated", {}),
  ]),
);

/** What was decided because of an event. Each keeps its meaning for good, whatever becomes of the rules. */
const factSchema = z.lazy(() =>
  z.discriminatedUnion("type", [
    tagged("requirements_moved", { to: z.enum(["signed", "to_amend"]) }),
    tagged("piece_moved", { piece: text, to: status }),
    tagged("round_ended", { piece: text, result: z.enum(["red", "unproven", "rejected", "passed"]) }),
    tagged("piece_stalled", { piece: text, stall }),
    tagged("stall_lifted", { piece: text }),
    tagged("rounds_renewed", { piece: text }),
    tagged("piece_overruled", { piece: text, unmet: texts, problems: texts }),
    tagged("checks_excused", { commands: texts }),
    tagged("holds_lifted", {}),
    tagged("allowance_set", { usd: count }),
    tagged("replan_asked", { reason: text }),
    tagged("quick_ended", {}),
    tagged("plan_adopted", { kept: texts }),
    tagged("baseline_dropped", {}),
    tagged("moved_in_place", {}),
    tagged("job_ended", { outcome: z.enum(["done", "designed", "cancelled"]) }),
  ]),
);

export const entrySchema = z.lazy(() => eventSchema.and(z.object({ at: text, facts: z.array(factSchema).optional() })));

export type Event = z.infer<typeof eventSchema>;
export type Fact = z.infer<typeof factSchema>;
/** One line of a journal. */
export type Entry = Event & { at: string; facts?: Fact[] };
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;
export type EntryOf<Type extends Event["type"]> = Extract<Entry, { type: Type }>;
export type Status = z.infer<typeof status>;
export type Change = z.infer<typeof change>;
export type Base = z.infer<typeof base>;
export type Obstacle = z.infer<typeof obstacle>;
export type Stage = z.infer<typeof stageSchema>;
export type Plan = z.infer<typeof planSchema>;
export type Verdict = z.infer<typeof verdictSchema>;
export type Finding = Verdict["findings"][number];
export type JobSettings = z.infer<typeof jobSettings>;
export type Limits = JobSettings["limits"];
export type CheckResult = z.infer<typeof checkResult>;
export type Warning = z.infer<typeof warning>;
export type Proof = z.infer<typeof proof>;
export type Reviewed = z.infer<typeof reviewed>;
export type Size = z.infer<typeof size>;
export type Delivery = z.infer<typeof delivery>;
export type Changes = z.infer<typeof changes>;
export type Spend = z.infer<typeof spend>;
export type Stall = z.infer<typeof stall>;
export type DecisionKind = z.infer<typeof decisionKind>;
export type Choice = z.infer<typeof choice>;
