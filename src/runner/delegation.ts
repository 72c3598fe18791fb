/** A child that the host starts for a `task` call has the limits and the fallback models of any other. */
import type { Ending } from "../agents/children.ts";
import type { Session } from "../agents/sessions.ts";
import { paragraphs } from "../base/text.ts";
import { type SmallChangeParts, smallChangeReport } from "./small-change.ts";
import type { Parts } from "./squad.ts";

export type DelegationParts = SmallChangeParts & Parts<"sessions">;

const endings = new WeakMap<Session, Promise<Ending>>();

/** Call it as the child's first message comes in. */
export function superviseDelegation(
  { squadConfig, children, roster, host }: Parts<"squadConfig" | "children" | "roster" | "host">,
  child: Session,
  caller: Session,
): void {
  const { agent: role = "", model } = child;
  const fallbacks = squadConfig.models(role, model).filter((other) => other?.id !== model?.id);
  const work = { role, models: [model, ...fallbacks], owed: () => undefined, duty: {}, signal: caller.turnEnded };
  const ended = children.run(child, { ...work, limits: squadConfig.settings.limits }).then((ending) => {
    roster.update(child, { state: ending.outcome });
    return ending;
  });
  endings.set(child, ended);
  ended.catch((error) => host.log(error.message));
}

/** What the caller is told. The host knows only how the child's first turn ended. */
export async function delegationResult(
  parts: DelegationParts,
  caller: Session,
  role: string,
  { succeeded, output, child }: { succeeded: boolean; output: string; child?: string },
): Promise<string> {
  const ending = child ? await endings.get(await parts.sessions.get(child)) : undefined;
  let told = output;
  if (ending?.stall) {
    told = `The ${role} was stopped: ${ending.stall.detail}. Tell the user, and ask how to go on.`;
    // Another delegation would run into the same limit.
    if (ending.stall.reason === "limit") caller.root.halt(told);
    parts.host.toast(`The ${role} was stopped: ${ending.stall.detail}`, "warning");
  } else if (ending?.prompted && ending.outcome === "finished")
    told = paragraphs(`[squad] The ${role} (${child}) was set going again, and has finished. Its answer:`, ending.text);
  // One that was stopped may have changed files too.
  const hasWorked = ending?.stall || (ending?.prompted ? ending.outcome === "finished" : succeeded);
  if (parts.squadConfig.role(role)?.base !== "developer" || !hasWorked) return told;
  return paragraphs(told, await smallChangeReport(parts, caller, child));
}
