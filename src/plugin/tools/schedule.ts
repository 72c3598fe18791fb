import { randomBytes } from "node:crypto";
import * as z from "zod";
import { lines, oneLine } from "../../base/text.ts";
import type { Run } from "./tool.ts";

const YEAR_MS = 366 * 24 * 3600_000;
const MAX_NOTE_CHARS = 2000;

function dueTime(delaySeconds?: number, fireAt?: string): number | string {
  if ((delaySeconds === undefined) === !fireAt) return "give exactly one of delaySeconds and fireAt";
  const stamp = fireAt?.toUpperCase().replace(" ", "T");
  if (stamp && !z.iso.datetime({ offset: true }).safeParse(stamp).success)
    return "fireAt must be RFC 3339 with a time zone, such as 2030-01-31T09:00:00Z";
  const now = Date.now();
  const dueAtMs = stamp ? Date.parse(stamp) : now + (delaySeconds ?? 0) * 1000;
  return dueAtMs > now && dueAtMs <= now + YEAR_MS
    ? dueAtMs
    : `the time must lie within the coming year, and it is now ${new Date(now).toISOString()}`;
}

export const schedule: Run<"schedule"> = ({ op, note, delaySeconds, fireAt, id }, { squad: { inbox }, session }) => {
  const pending = inbox.list(session.id).filter(({ kind, handedOver }) => kind === "reminder" && !handedOver);
  const list = lines(
    ...pending.map(
      (one) => `${one.id} at ${new Date(one.dueAtMs).toISOString()}: ${oneLine(one.text.replace(/^.*\n/, ""), 200)}`,
    ),
  );
  if (op === "list") return list || "No reminders.";
  if (op === "cancel") {
    if (!id || !pending.some((one) => one.id === id))
      return `Refused: no pending reminder has the id "${id ?? ""}". Pending:\n${list || "none"}`;
    inbox.drop(session.id, id);
    return `Cancelled ${id}.`;
  }
  if (!note?.trim() || note.length > MAX_NOTE_CHARS)
    return `Refused: give a note of 1 to ${MAX_NOTE_CHARS} characters.`;
  const dueAtMs = dueTime(delaySeconds || undefined, fireAt);
  if (typeof dueAtMs === "string") return `Refused: ${dueAtMs}.`;
  const newId = `r-${randomBytes(3).toString("hex")}`;
  inbox.post(session.id, {
    id: newId,
    kind: "reminder",
    dueAtMs,
    text: `[squad] Reminder ${newId} is due:\n${note}`,
  });
  return `Created ${newId}, due at ${new Date(dueAtMs).toISOString()}.`;
};
