import * as z from "zod";
import english from "zod/v4/locales/en.js";

// zod does this itself, but the bundler drops that line, and every message of every schema is then "Invalid input".
z.config(english());

const model = z.string().regex(/^[^/\s]+\/\S+$/, 'expected "provider/model"');
const whole = z.int().positive();
const amount = z.number().positive();
const mandatory = z
  .literal("mandatory", 'this gate cannot be switched off; write "mandatory" or leave it out')
  .optional();

const provider = z.strictObject({
  baseUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("Required for a provider that opencode does not know."),
  apiKey: z.string().optional().describe("Sent as a bearer token. May be {env:NAME}."),
  type: z.string().optional().describe('"openai" or empty. Any other type is skipped.'),
  model: z.string().optional().describe("The default model where you have picked none."),
  label: z.string().optional().describe("The group's name in the model picker."),
  disabled: z.boolean().optional(),
});

export const settingsSchema = z.strictObject({
  $schema: z.string().optional(),
  _comment: z.unknown().optional(),
  version: z.unknown().optional(),
  permission_mode: z.unknown().optional().describe("OCATeam's. It has no effect."),
  active_agents: z
    .array(z.string().toLowerCase())
    .optional()
    .describe("The roles at work. By default architect, developer, reviewer, explorer and every role you define."),
  models: z
    .record(z.string(), z.union([model, z.array(model).min(1)], 'expected "provider/model" or a list of them'))
    .default({})
    .describe('Role to "provider/model", or to a list that is tried in turn when a provider fails.'),
  gates: z
    .strictObject({
      delivery_stage_approval: z.boolean().default(false).describe("Ask for a signature after each stage too."),
      phase_0_requirements: mandatory,
      phase_1_design: mandatory,
      phase_3_final: mandatory,
    })
    .prefault({}),
  review: z
    .strictObject({ max_iterations: whole.default(3).describe("Failed rounds on one piece before you are asked.") })
    .prefault({}),
  checks: z
    .array(z.string().trim().min(1))
    .optional()
    .describe("Shell commands that always run, beside the plan's. Unset, a small change runs the usual tests."),
  setup: z
    .array(z.string().trim().min(1))
    .default([])
    .describe("Shell commands that install dependencies, run in a workspace when its manifests have changed."),
  isolation: z
    .preprocess((value) => (typeof value === "string" ? value.toLowerCase() : value), z.enum(["workspace", "none"]))
    .default("workspace")
    .describe('Whether a job works in a copy of its own, or with "none" in your folder.'),
  max_parallel: whole.default(4).describe("Agents that work at once. More wait their turn."),
  small_change: z
    .strictObject({ max_files: whole.default(15).describe("Files that one turn may change without a job.") })
    .prefault({}),
  limits: z
    .strictObject({
      job_usd: amount.default(25).describe("What a job may spend before you are asked."),
      assignment_calls: whole.default(200).describe("Tool calls that one assignment may make."),
      idle_minutes: amount.default(10).describe("How long an agent may show no sign of life."),
      check_minutes: amount.default(20).describe("How long one check may run."),
      proof_minutes: z.number().min(0).default(3).describe("How long the proof of one stage may run; 0 for no proof."),
    })
    .prefault({}),
  teammates: z
    .strictObject({
      max_depth: z.int().min(0).default(1).describe("Above 1, teammates spawn their own."),
      agents: z.array(z.string()).default(["orchestrator"]).describe("The agents that may spawn teammates."),
    })
    .prefault({}),
  providers: z.record(z.string(), provider).default({}).describe("OpenAI-compatible endpoints for the model picker."),
});

export type Settings = z.infer<typeof settingsSchema>;
