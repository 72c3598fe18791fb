import type { Notice } from "../../agents/inbox.ts";
import { descendantsOf, isLive, type Row, sumUsage } from "../../agents/roster.ts";
import { reportOf } from "../../agents/teammates.ts";
import { counted, lines, oneLine, paragraphs } from "../../base/text.ts";
import { judgeSpawn, teammateRole } from "../../guard/spawn.ts";
import { agentStatus } from "../../present/agents.ts";
import { costText } from "../../present/labels.ts";
import type { Run, ToolContext } from "./tool.ts";

const DEFAULT_WAIT_SECONDS = 60;
const MAX_WAIT_SECONDS = 120;

export const teammate: Run<"teammate"> = async ({ op, name, prompt, role, timeoutSeconds }, context) => {
  const { squad, session } = context;
  squad.teammates.recover(session.root.id);
  if (op === "spawn") return spawn(context, name ?? "", prompt ?? "", role);

  const rows = squad.roster.rows(session.root.id);
  const own = descendantsOf(rows, session.id).filter(({ kind }) => kind === "teammate");
  const named = own.find((row) => row.name === name);
  if (!named && (name || op === "stop")) {
    return `Refused: you have no teammate named "${name ?? ""}". Yours are: ${own.map((row) => row.name).join(", ") || "none"}.`;
  }
  if (op === "wait") return wait(context, named ? [named] : own, Boolean(named), timeoutSeconds);
  if (!named)
    return own.length > 0
      ? lines(...own.map((row) => rowText(rows, row)), totalText(rows, session.id))
      : "You have no teammates.";
  if (op === "status")
    return paragraphs(rowText(rows, named), isLive(named) ? await lastReply(context, named) : named.lastMessage);

  const stopped = await squad.teammates.stop(named);
  const slow = stopped.filter(isLive).map((row) => row.name);
  if (slow.length > 0) return `Asked to stop, but still running: ${slow.join(", ")}. Look again with status.`;
  // This answer is their report.
  await squad.inbox.take(session.id, ({ id }) => stopped.some((row) => row.session === id));
  return stopped.length > 0
    ? `Stopped ${stopped.map((row) => row.name).join(", ")}.`
    : `${name} had already ended: ${named.state}.`;
};

async function spawn(context: ToolContext, name: string, prompt: string, wanted?: string): Promise<string> {
  const { squad, session, agent, prompts } = context;
  const role = teammateRole(squad.squadConfig, agent, wanted);
  const refusal = (): string | undefined => judgeSpawn(squad, session, agent, { name, role, prompt })?.refuse;
  prompts.expect(session, `to spawn "${name}" (${role}): ${oneLine(prompt, 300)}`);
  // Judged again after the user's answer, which may have taken a while.
  const refused = refusal() ?? (await context.confirm("teammate", name).then(refusal));
  prompts.expect(session);
  if (refused) return refused;
  const child = await squad.teammates.spawn(session, name, role, prompt);
  const live = squad.teammates.all(session.root.id).filter(isLive).length;
  return `Spawned "${name}" (${role}) in session ${child.id}. ${counted(live, "live agent")}.`;
}

async function wait(
  { squad, session, signal }: ToolContext,
  awaited: Row[],
  named: boolean,
  seconds = DEFAULT_WAIT_SECONDS,
): Promise<string> {
  const { inbox, roster, teammates } = squad;
  const now = (): Row[] => awaited.map((row) => roster.row(row.root, row.session) ?? row);
  const wanted = ({ kind, id }: Notice): boolean => kind === "report" && (!named || id === awaited[0]?.session);
  const ready = (): boolean =>
    inbox.list(session.id).some((notice) => !notice.handedOver && wanted(notice)) || !now().some(isLive);
  const limit = Math.min(Math.max(seconds, 0), MAX_WAIT_SECONDS);
  await teammates.wait(session, ready, limit * 1000, signal);
  if (signal.aborted) return "Interrupted.";

  const reports = (await inbox.take(session.id, wanted)).map(({ text }) => text);
  const live = now()
    .filter(isLive)
    .map((row) => row.name);
  const working =
    live.length > 0 && `Still working${reports.length > 0 ? "" : ` after ${limit} s`}: ${live.join(", ")}.`;
  if (reports.length > 0 || working) return paragraphs(...reports, working);
  return named ? paragraphs(...now().map(reportOf)) : "No teammate is working, and you have had every report.";
}

function usageText(rows: Row[]): string {
  const usage = sumUsage(rows.map((row) => row.usage));
  return `${usage.tokens} tokens, ${costText([usage])}`;
}

function rowText(rows: Row[], row: Row): string {
  const below = descendantsOf(rows, row.session);
  const share = below.length > 0 ? `, of which its teammates ${usageText(below)}` : "";
  const { label, reason } = agentStatus(row);
  // Its reader is a model, who would take "you" for itself.
  return `${row.name}: ${label.replace("you", "the user")}, ${row.role}, ${row.model ?? "default model"}, session ${row.session}, ${usageText([row, ...below])}${share}${reason ? `. ${reason}` : ""}`;
}

function totalText(rows: Row[], session: string): string {
  const below = descendantsOf(rows, session);
  const all = [...rows.filter((row) => row.session === session), ...below];
  return `You in all: ${usageText(all)}, of which teammates ${usageText(below.filter(({ kind }) => kind === "teammate"))}`;
}

async function lastReply({ squad }: ToolContext, row: Row): Promise<string | undefined> {
  return (await squad.host.transcript(row.session)).findLast(({ from }) => from === "assistant")?.text.slice(-2000);
}
