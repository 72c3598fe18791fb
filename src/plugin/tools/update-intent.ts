import { lines, oneLine } from "../../base/text.ts";
import { intentLine } from "../../present/text.ts";
import type { Run } from "./tool.ts";

export const updateIntent: Run<"update_intent"> = ({ steps }, { squad, session }) => {
  const intent = steps.map(({ text, status }) => ({ text: oneLine(text, 120), status }));
  squad.roster.update(session, { intent });
  if (intent.length > 0) squad.host.toast(lines(...intent.map(intentLine)));
  return "Shown.";
};
