import { basename } from "node:path";
import { type Context, Hono } from "hono";
import { readConversation } from "../agents/conversations.ts";
import { isLive, type Row } from "../agents/roster.ts";
import { requestStop } from "../agents/teammates.ts";
import { parseJson, statOf } from "../base/files.ts";
import { messageOf } from "../base/text.ts";
import { loadSettings } from "../config/settings/load.ts";
import { agentViews, conversationTree } from "../present/agents.ts";
import { conversationView } from "../present/conversation.ts";
import { presented } from "../present/decision.ts";
import { jobDetail } from "../present/job-detail.ts";
import { jobViews } from "../present/jobs.ts";
import { decisionViews } from "../present/signatures.ts";
import { answer, NOT_COUNTED } from "../runner/decide.ts";
import type { Project } from "../runner/project.ts";
import { removeWorkspaces } from "../runner/prune.ts";
import { outputOf } from "../store/check-output.ts";
import type { JobFile } from "../store/job-file.ts";
import { hideSecrets } from "../store/secrets.ts";
import { Repository } from "../workspace/repository.ts";
import { refuse } from "./access-check.ts";
import { type ChangeQuery, changePages, scanForSaves } from "./file-changes.ts";
import { type DiffRequest, fileDiff } from "./review/file-diff.ts";
import { jobReview } from "./review/review.ts";

const DEFAULT_CHANGES = 50;
const MAX_CHANGES = 500;

/** The guards that the board shares with the command line. */
export interface CliGuards {
  /** Throws if the answer could be an agent's. */
  refuseAgents(): Promise<void>;
  spelledOut(text: string): string;
}

/** An empty parameter counts as left out. */
function wholeNumber(context: Context, name: string, max = Number.MAX_SAFE_INTEGER): number | undefined {
  const text = context.req.query(name);
  if (!text) return undefined;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= max) return Number(text);
  return refuse(400, `${name} must be a whole number from 1${max < Number.MAX_SAFE_INTEGER ? ` to ${max}` : " up"}.`);
}

function changeQuery(context: Context): ChangeQuery {
  const [path = "", find = ""] = ["path", "find"].map((name) => context.req.query(name)?.replace(/^\.(\/|$)/, ""));
  if (/^\/|\0|(^|\/)\.\.(\/|$)/.test(path)) refuse(400, "path must be a file or folder, from the top of the worktree.");
  const limit = wholeNumber(context, "limit", MAX_CHANGES) ?? DEFAULT_CHANGES;
  return { path, find, limit, before: wholeNumber(context, "cursor") };
}

function diffRequest(context: Context): DiffRequest {
  const matching = (name: string, pattern: RegExp, what: string): string | undefined => {
    const text = context.req.query(name) || undefined;
    return !text || pattern.test(text) ? text : refuse(400, `${name} must be ${what}.`);
  };
  const [before, after] = ["before", "after"].map((name) => matching(name, /^[0-9a-f]{40,64}$/, "a blob's id"));
  const ranges = matching("open", /^\d+-\d+(,\d+-\d+)*$/, "ranges of lines, such as 1-9,20-24")?.split(",") ?? [];
  const open = ranges.map((range) => range.split("-").map(Number));
  const limit = wholeNumber(context, "limit") ?? Number.POSITIVE_INFINITY;
  return { path: context.req.query("path") ?? "", before, after, open, limit };
}

async function bodyOf(context: Context): Promise<{ hash: string; text: string }> {
  const body = parseJson<Record<string, unknown> | null>(await context.req.text());
  const field = (name: string): string => {
    const value = body?.[name];
    return typeof value === "string" ? value : refuse(400, `${name} must be a string in a JSON body.`);
  };
  return { hash: field("hash"), text: field("answer") };
}

export function api(project: Project, { refuseAgents, spelledOut }: CliGuards): Hono {
  const { dirs, jobs, roster } = project;
  const changePage = changePages(project.changes.ledger.history);
  const shown = (text: string): string => spelledOut(hideSecrets(dirs, text));
  const send = (context: Context, value: unknown): Response => {
    // Each time, since a key may have been added while the board runs.
    loadSettings(dirs);
    const replace = (_: string, field: unknown): unknown => (typeof field === "string" ? shown(field) : field);
    return context.body(JSON.stringify(value, replace), 200, { "content-type": "application/json" });
  };
  const jobFile = (id: string): JobFile => jobs.find(id) ?? refuse(404, `There is no job "${id}" here.`);
  const agentRow = (session: string): Row =>
    roster.rows().find((row) => row.session === session) ?? refuse(404, "There is no agent with that session here.");

  return new Hono()
    .get("/project", (context) => send(context, { name: basename(dirs.dir) }))
    .get("/jobs", (context) => send(context, jobViews(jobs)))
    .get("/jobs/:id", (context) => send(context, jobDetail(jobs.load(jobFile(context.req.param("id"))))))
    .get("/jobs/:id/output/:log", (context) => {
      const { id, log } = context.req.param();
      const results = jobFile(id).entries.flatMap((entry) => ("results" in entry ? entry.results : []));
      const result = results.find((one) => one.log === log) ?? refuse(404, "The job ran no check with that log.");
      return send(context, { output: outputOf(dirs, result) });
    })
    .get("/jobs/:id/review", async (context) =>
      send(context, (await jobReview(jobFile(context.req.param("id")))) ?? null),
    )
    .get("/jobs/:id/diff", async (context) => {
      const repository = new Repository(dirs, jobFile(context.req.param("id")).id);
      if (!statOf(repository.path())) refuse(404, "The job has no work on this machine.");
      loadSettings(dirs);
      return context.json(await fileDiff(repository, diffRequest(context), shown));
    })
    .get("/jobs/:id/decision", (context) =>
      send(context, presented(jobFile(context.req.param("id"))) ?? refuse(404, "No decision is due now.")),
    )
    .post("/jobs/:id/decision", async (context) => {
      const file = jobFile(context.req.param("id"));
      const body = await bodyOf(context);
      loadSettings(dirs);
      try {
        await refuseAgents();
      } catch (error) {
        refuse(409, messageOf(error));
      }
      const result = await answer(project, file, { ...body, via: "web" });
      if (result === "stale" || result === "edited") refuse(409, NOT_COUNTED[result]);
      if (file.job.outcome) void removeWorkspaces(file).catch(() => {});
      if (result === "not_offered") refuse(400, "answer is not among the choices here. Nothing was decided.");
      return send(context, {
        decided: result === "made",
        recorded: decisionViews(file.job).findLast(({ hash }) => hash === body.hash),
      });
    })
    .get("/board/roster", (context) => send(context, agentViews(project, wholeNumber(context, "limit"))))
    .get("/agents/:session", (context) => {
      const { root, session } = agentRow(context.req.param("session"));
      const agent = conversationTree(project, roster.rows(root)).find((view) => view.session === session);
      return send(context, { agent, conversation: agent && conversationView(agent, readConversation(dirs, session)) });
    })
    .post("/agents/:session/stop", (context) => {
      const row = agentRow(context.req.param("session"));
      if (row.kind !== "teammate") refuse(409, "Only a teammate can be stopped here. Esc in opencode pauses a job.");
      if (!isLive(row)) refuse(409, `That teammate has already ended: ${row.state}.`);
      return send(context, { stopping: requestStop(dirs, roster, row, "user").map(({ name }) => name) });
    })
    .get("/file-changes", (context) => send(context, changePage(changeQuery(context))))
    .post("/file-changes/scan", async (context) => {
      loadSettings(dirs);
      await scanForSaves(project);
      return context.json({});
    });
}
