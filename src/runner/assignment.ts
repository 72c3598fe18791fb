import type { Ending } from "../agents/children.ts";
import type { Duty, Session } from "../agents/sessions.ts";
import type { Model, Reply } from "../base/host.ts";
import { REDACTED } from "../base/project-dirs.ts";
import { paragraphs } from "../base/text.ts";
import { hideSecrets } from "../store/secrets.ts";
import type { Limits } from "../workflow/events.ts";
import type { Parts } from "./squad.ts";

export interface Assignment {
  /** What follows `Assignment: `. */
  name: string;
  role: string;
  lead: Session;
  /** The session that rework returns to, if the host still has it. */
  resume?: string;
  brief(resumed: boolean): string | Promise<string>;
  duty: Duty;
  /** By default, the duty's tool. */
  owed?(reply: Reply): string | undefined;
  limits: Limits;
  signal: AbortSignal;
  onStart?(session: Session, model?: Model): void;
  onEnd?(session: Session, ending: Ending): void;
}

// An assignment speaks to the human only through its tool, and what it is not offered costs no tokens.
const NOT_OFFERED = ["question", "todowrite", "teammate"];

const ABOUT_HIDDEN = `${REDACTED} stands for a secret. Files hold the real value: never write the placeholder into one.`;

/** Gives one piece of work to a child session, and returns when it has ended. */
export async function assign(
  parts: Parts<"dirs" | "squadConfig" | "children" | "sessions" | "roster">,
  assignment: Assignment,
): Promise<Ending> {
  const { squadConfig, children, sessions, roster } = parts;
  const { name, role, lead, resume, duty, limits, signal } = assignment;
  if (!squadConfig.delegates.includes(role)) {
    const detail = `the job was signed with the role ${role}, which is not active now. Activate it and restart opencode`;
    return { outcome: "failed", text: "", stall: { reason: "provider", detail } };
  }
  const models = squadConfig.models(role, lead.model);
  const heading = `Assignment: ${name}`;
  const tool = duty.submission?.tool;
  const owed = assignment.owed ?? (() => `Nothing is handed in yet: text does not count. Call ${tool} now.`);

  const attempt = async (earlier?: Session): Promise<Ending> => {
    const brief = hideSecrets(parts.dirs, await assignment.brief(earlier !== undefined));
    const text = paragraphs(heading, brief.includes(REDACTED) && ABOUT_HIDDEN, brief);
    const without = tool ? NOT_OFFERED : [...NOT_OFFERED, "squad_verdict"];
    const title = `${name} (@${role} subagent)`;
    const session =
      earlier ??
      (await children.create({
        parent: lead,
        role,
        title,
        model: models[0],
        without,
        folder: duty.copy?.dir,
        row: { kind: "assignment", title: name },
      }));
    const onModel = (model?: Model): void => assignment.onStart?.(session, model);
    const ending = await children.run(session, { role, models, text, heading, owed, duty, limits, signal, onModel });
    roster.update(session, { state: ending.outcome });
    assignment.onEnd?.(session, ending);
    return ending;
  };

  const earlier = resume ? await sessions.get(resume).catch(() => undefined) : undefined;
  // After a takeover the old session hangs under another conversation, where the user would not see its prompts.
  // A headless run answers the prompts only of children that it saw being made.
  const isReachable =
    earlier?.root === lead.root &&
    (lead.info.canAsk || earlier.createdHere) &&
    earlier.info.folder === (duty.copy?.dir ?? lead.info.folder);
  const ending = await attempt(isReachable ? earlier : undefined);
  // A session that outgrew its context starts over once, on the files as they are.
  return ending.overflowed ? attempt() : ending;
}
