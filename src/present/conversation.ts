import type { Saved } from "../agents/conversations.ts";
import { counted } from "../base/text.ts";
import type { AgentView } from "./agents.ts";

/** One entry of a conversation, under the name of whoever it came from. */
export interface SaidView {
  from: Saved["from"];
  author: string;
  text: string;
}

const OWN_BRIEF = /^(Assignment: |You are the teammate ")/;

/** A host files under the user what the squad has told the model, and a command's verdict in the message that ran it. */
export function byAuthor(saved: Saved): Saved[] {
  const { from, text, message } = saved;
  if (from === "notice" || (from === "user" && !message && text.startsWith("[squad] ")))
    return text.split(/\n\n(?=\[squad\] )/).map((part) => ({ from: "notice", text: part }));
  const [, typed, verdict] = (from === "user" && /^(\/(?:test|review)\b.*)\n\n([\s\S]+)/.exec(text)) || [];
  if (!typed || !verdict) return [saved];
  return [
    { from, text: typed },
    { from: "notice", text: verdict },
  ];
}

function authorOf({ name, kind }: AgentView, { from, text }: Saved, isFirst: boolean): string {
  if (from === "summary") return "Compacted: the model goes on from this summary";
  if (from === "notice")
    return /^\[squad\] (Teammate ".*?")/.exec(text)?.[1] ?? (text.startsWith("[squad]") ? "The squad" : "Notice");
  if (from !== "user") return name;
  if (kind === "lead") return "You";
  if (isFirst || OWN_BRIEF.test(text)) return "Brief";
  // A delegation's later message may be its caller's or the user's.
  return kind === "task" ? "Message" : "You";
}

export function conversationView(agent: AgentView, conversation: Saved[]): SaidView[] {
  const first = conversation.find(({ from }) => from === "user");
  return conversation.flatMap((saved): SaidView[] => {
    const parts = byAuthor(saved).map((part) => ({
      from: part.from,
      author: authorOf(agent, part, saved === first),
      text: part.from === "notice" ? part.text.replace(/^\[squad\] /, "") : part.text,
    }));
    if (!saved.omitted) return parts;
    const text = `This copy leaves out ${counted(saved.omitted, "step")} here. Open the session in opencode to read them.`;
    return [...parts, { from: "notice", author: "Left out", text }];
  });
}
